/* decode.c: turning the statements of a kernel, and of what it calls, into instructions. */
#include "testsuite/gpusim/ptx/opcode.h"
#include "testsuite/gpusim/ptx/scope.h"

#include <stdio.h>
#include <stdlib.h>

/* Where a label stands, or the branch that wants it. */
struct label {
    const char *name;
    uint32_t pc;
    cursor at;
};

/* A function that is being decoded, within its caller. */
struct frame {
    const struct function *function;
    const struct frame *caller;
};

struct decoder {
    struct scope scope;
    struct kernel *kernel;
    const struct frame *frame;
    cursor at;
    VECTOR(struct label) labels;
    VECTOR(struct label) branches; /* Those without a target yet. */
};

/* The label after an inlined function.  No token is spelt like it. */
static const char return_label[] = "<return>";

static void decode_block(struct decoder *decoder);

static uint32_t next_pc(const struct decoder *decoder)
{
    return (uint32_t)decoder->kernel->code.count;
}

static void emit(struct decoder *decoder, struct instruction in, const char *name)
{
    if (!opcode_bind(&in, name))
        fault("PTX line %d: unsupported instruction '%s' in kernel '%s'", in.line, in.opcode,
              decoder->kernel->name);
    decoder->kernel->has_barrier |= in.flow == FLOW_BARRIER;
    PUSH(decoder->kernel->code) = in;
}

/* Emit OPCODE on A and B, which may be NO_ROW, and return the new row that holds its result. */
static uint32_t emit_step(struct decoder *decoder, const char *opcode, uint32_t a, uint32_t b)
{
    struct instruction in = {.opcode = opcode,
                             .line = decoder->at->line,
                             .operand_count = b == NO_ROW ? 2 : 3,
                             .operands = {scope_new_rows(&decoder->scope, 1), a, b}};
    char name[OPCODE_SIZE];

    opcode_split(opcode, &in.mode, name);
    emit(decoder, in, name);
    return in.operands[0];
}

static void emit_branch(struct decoder *decoder, struct instruction in, const char *label)
{
    PUSH(decoder->branches) = (struct label){label, next_pc(decoder), decoder->at - 1};
    emit(decoder, in, "bra");
}

static struct symbol take_symbol(struct decoder *decoder)
{
    take(&decoder->at);
    return scope_look_up(&decoder->scope, decoder->at - 1);
}

static uint64_t take_offset(struct decoder *decoder)
{
    return take_if(&decoder->at, "+") || at_number(decoder->at) ? take_number(&decoder->at) : 0;
}

static uint32_t take_value(struct decoder *decoder)
{
    if (at_number(decoder->at))
        return scope_constant_row(&decoder->scope, take_number(&decoder->at));
    bool negated = take_if(&decoder->at, "!");
    struct symbol symbol = take_symbol(decoder);
    if (!symbol.is_register)
        return scope_constant_row(&decoder->scope, symbol.address + take_offset(decoder));
    return negated ? emit_step(decoder, "not.pred", symbol.row, NO_ROW) : symbol.row;
}

/* Read what stands between brackets into IN, and return the row of its base. */
static uint32_t take_address(struct decoder *decoder, struct instruction *in)
{
    struct symbol base = {.is_register = true, .row = NO_ROW};

    if (!at_number(decoder->at))
        base = take_symbol(decoder);
    in->offset = base.address + take_offset(decoder);
    expect(&decoder->at, "]");
    if (base.is_register)
        return base.row;
    in->mode.space = base.space;
    return NO_ROW;
}

static void add_operand(struct decoder *decoder, struct instruction *in, uint32_t row)
{
    if (in->operand_count == MAX_OPERANDS)
        unsupported(decoder->at - 1, "operand");
    in->operands[in->operand_count++] = row;
}

static void take_operands(struct decoder *decoder, struct instruction *in)
{
    if (same(decoder->at->text, ";"))
        return;
    do {
        take_if(&decoder->at, "{");
        add_operand(decoder, in,
                    take_if(&decoder->at, "[") ? take_address(decoder, in) : take_value(decoder));
        if (take_if(&decoder->at, "|"))
            in->second_result = take_value(decoder);
        take_if(&decoder->at, "}");
    } while (take_if(&decoder->at, ","));
}

static const struct label *find_label(const struct decoder *decoder, size_t first, const char *name)
{
    for (size_t i = first; i < decoder->labels.count; i++)
        if (same(decoder->labels.items[i].name, name))
            return &decoder->labels.items[i];
    return NULL;
}

/* Give the branches from FIRST_BRANCH on the labels from FIRST_LABEL on, which then vanish. */
static void resolve_branches(struct decoder *decoder, size_t first_branch, size_t first_label)
{
    size_t kept = first_branch;

    for (size_t i = first_branch; i < decoder->branches.count; i++) {
        struct label branch = decoder->branches.items[i];
        const struct label *label = find_label(decoder, first_label, branch.name);
        if (label)
            decoder->kernel->code.items[branch.pc].target = label->pc;
        else
            decoder->branches.items[kept++] = branch;
    }
    decoder->branches.count = kept;
    decoder->labels.count = first_label;
}

/* 'brx.idx' becomes a chain of tests. */
static void decode_switch(struct decoder *decoder, struct instruction in)
{
    uint32_t index = take_value(decoder);
    uint64_t number = 0;

    expect(&decoder->at, ",");
    const struct label *table = find_label(decoder, 0, take(&decoder->at));
    if (!table || in.guard != NO_ROW)
        unsupported(decoder->at - 1, "branch table");
    cursor at = table->at;
    expect(&at, ".branchtargets");
    do {
        uint32_t value = scope_constant_row(&decoder->scope, number++);
        in.guard = emit_step(decoder, "setp.eq.u32", index, value);
        emit_branch(decoder, in, take(&at));
    } while (take_if(&at, ","));
    in.guard = NO_ROW;
    emit(decoder, in, "trap");
}

/* Make the names in the list FORMALS stand for the variables in the list ACTUALS. */
static void bind_arguments(struct decoder *decoder, cursor formals, cursor actuals)
{
    if (!formals || !actuals)
        return;
    for (formals++; take_if(&formals, ".param"); take_if(&formals, ",")) {
        take(&actuals);
        struct symbol symbol = scope_look_up(&decoder->scope, actuals);
        if (symbol.is_register)
            unsupported(actuals, "argument");
        take(&actuals);
        symbol.name = take_declaration(&formals).name;
        PUSH(decoder->scope.symbols) = symbol;
    }
    expect(&formals, ")");
}

/* Decode the body of FUNCTION.  If GUARD is not null, it is a branch around it. */
static void decode_function(struct decoder *decoder, const struct function *function,
                            const struct instruction *guard)
{
    struct frame frame = {function, decoder->frame};
    size_t first_branch = decoder->branches.count, first_label = decoder->labels.count;
    cursor resume = decoder->at;

    if (guard)
        emit_branch(decoder, *guard, return_label);
    decoder->frame = &frame;
    decoder->at = function->body + 1;
    decode_block(decoder);
    PUSH(decoder->labels) = (struct label){return_label, next_pc(decoder), decoder->at};
    resolve_branches(decoder, first_branch, first_label);
    if (decoder->branches.count > first_branch)
        unsupported(decoder->branches.items[first_branch].at, "branch target");
    decoder->frame = frame.caller;
    decoder->at = resume;
}

static const struct function *take_callee(struct decoder *decoder)
{
    const struct function *callee = module_function(decoder->scope.module, take(&decoder->at));

    if (!callee)
        unsupported(decoder->at - 1, "call of");
    for (const struct frame *frame = decoder->frame; frame; frame = frame->caller)
        if (frame->function == callee)
            unsupported(decoder->at - 1, "recursive call of");
    return callee;
}

static void decode_call(struct decoder *decoder, struct instruction in)
{
    size_t symbol_count = decoder->scope.symbols.count;
    cursor results = NULL, arguments = NULL;

    if (take_if(&decoder->at, "(")) {
        results = decoder->at - 1;
        skip_past(&decoder->at, ")");
        expect(&decoder->at, ",");
    }
    const struct function *callee = take_callee(decoder);
    if (take_if(&decoder->at, ",")) {
        arguments = decoder->at;
        skip_past(&decoder->at, ")");
    }
    bind_arguments(decoder, callee->results, results);
    bind_arguments(decoder, callee->parameters, arguments);
    in.guard_negated = !in.guard_negated;
    decode_function(decoder, callee, in.guard == NO_ROW ? NULL : &in);
    decoder->scope.symbols.count = symbol_count;
}

/* 'red' is 'atom' without a result. */
static void decode_reduction(struct decoder *decoder, struct instruction in, const char *operation)
{
    char name[OPCODE_SIZE + 1];

    snprintf(name, sizeof name, "atom%s", operation);
    add_operand(decoder, &in, scope_new_rows(&decoder->scope, 1));
    take_operands(decoder, &in);
    emit(decoder, in, name);
}

/* 'set' is 'setp' and a choice between true and false in the result's type. */
static void decode_set(struct decoder *decoder, struct instruction in)
{
    const uint32_t float_one = 0x3f800000;
    struct scope *scope = &decoder->scope;
    struct instruction choice = in;

    take_operands(decoder, &in);
    choice.operand_count = 4;
    choice.operands[0] = in.operands[0];
    choice.operands[1] =
        scope_constant_row(scope, in.mode.type.kind == TYPE_FLOAT ? float_one : UINT32_MAX);
    choice.operands[3] = in.operands[0] = scope_new_rows(scope, 1);
    in.mode.type = in.mode.source;
    emit(decoder, in, "setp");
    emit(decoder, choice, "selp");
}

/* 'slct' is a test of its last operand's sign, and 'selp'. */
static void decode_sign_choice(struct decoder *decoder, struct instruction in)
{
    const char *test = in.mode.flush ? "setp.ge.ftz.f32" : "setp.ge.f32";

    take_operands(decoder, &in);
    in.operands[3] = emit_step(decoder, in.mode.source.kind == TYPE_FLOAT ? test : "setp.ge.s32",
                               in.operands[3], scope_constant_row(&decoder->scope, 0));
    emit(decoder, in, "selp");
}

static void decode_operation(struct decoder *decoder, struct instruction in, const char *name)
{
    bool unpacks = same(name, "mov") && same(decoder->at->text, "{");

    take_operands(decoder, &in);
    emit(decoder, in, unpacks ? "mov.unpack" : name);
}

static void decode_instruction(struct decoder *decoder)
{
    struct instruction in = {.line = decoder->at->line};
    char name[OPCODE_SIZE];

    if (take_if(&decoder->at, "@")) {
        in.guard_negated = take_if(&decoder->at, "!");
        in.guard = take_value(decoder);
    }
    in.opcode = take(&decoder->at);
    opcode_split(in.opcode, &in.mode, name);
    if (same(name, "bra"))
        emit_branch(decoder, in, take(&decoder->at));
    else if (same(name, "ret"))
        emit_branch(decoder, in, return_label);
    else if (same(name, "brx.idx"))
        decode_switch(decoder, in);
    else if (same(name, "call"))
        decode_call(decoder, in);
    else if (same(name, "set"))
        decode_set(decoder, in);
    else if (same(name, "slct"))
        decode_sign_choice(decoder, in);
    else if (strncmp(name, "red.", 4) == 0)
        decode_reduction(decoder, in, name + 3);
    else
        decode_operation(decoder, in, name);
    expect(&decoder->at, ";");
}

static void decode_directive(struct decoder *decoder)
{
    static const char *const spaces[] = {
        [SPACE_SHARED] = ".shared", [SPACE_LOCAL] = ".local", [SPACE_PARAMETER] = ".param"};
    cursor *at = &decoder->at;
    int space = find_word((*at)->text, spaces, COUNT(spaces));

    if (space >= 0) {
        take(at);
        scope_declare_variable(&decoder->scope, space, take_declaration(at));
        expect(at, ";");
    } else if (take_if(at, ".reg")) {
        scope_declare_registers(&decoder->scope, at);
        expect(at, ";");
    } else if (take_if(at, ".pragma") || take_if(at, ".branchtargets")) {
        skip_past(at, ";");
    } else if (same((*at)->text, ".loc")) {
        skip_line(at);
    } else {
        unsupported(*at, "directive");
    }
}

/* Decode what follows an opening brace, and its closing one. */
static void decode_block(struct decoder *decoder)
{
    size_t first_branch = decoder->branches.count, first_label = decoder->labels.count;
    size_t symbol_count = decoder->scope.symbols.count;

    while (!take_if(&decoder->at, "}")) {
        cursor at = decoder->at;
        if (take_if(&decoder->at, "{")) {
            decode_block(decoder);
        } else if (at->text[0] == '.') {
            decode_directive(decoder);
        } else if (at->text[0] && same(at[1].text, ":")) {
            decoder->at += 2;
            PUSH(decoder->labels) = (struct label){at->text, next_pc(decoder), decoder->at};
        } else {
            decode_instruction(decoder);
        }
    }
    resolve_branches(decoder, first_branch, first_label);
    decoder->scope.symbols.count = symbol_count;
}

/* Read up to three extents into SHAPE, and return their product. */
static unsigned take_shape(cursor *at, unsigned shape[3])
{
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = axis == 0 || take_if(at, ",") ? (unsigned)take_number(at) : 1;
    return shape[0] * shape[1] * shape[2];
}

static void decode_heading(struct decoder *decoder, const struct function *entry)
{
    struct kernel *kernel = decoder->kernel;
    unsigned shape[3];

    if (entry->parameters)
        for (cursor at = entry->parameters + 1; take_if(&at, ".param"); take_if(&at, ","))
            scope_declare_kernel_parameter(&decoder->scope, take_declaration(&at));
    kernel->max_threads = MAX_BLOCK_THREADS;
    for (cursor at = entry->directives; at < entry->body;) {
        const char *directive = take(&at);
        if (same(directive, ".maxntid"))
            kernel->max_threads = take_shape(&at, shape);
        else if (same(directive, ".reqntid"))
            kernel->max_threads = take_shape(&at, kernel->required_block);
    }
}

struct kernel *decode_kernel(const struct module *module, const struct function *entry)
{
    struct kernel *kernel = allocate(1, sizeof *kernel);
    struct decoder decoder = {.scope = {.module = module, .kernel = kernel}, .kernel = kernel};

    kernel->name = entry->name;
    kernel->row_count = NO_ROW + 1;
    PUSH(kernel->shared) = NULL;
    decode_heading(&decoder, entry);
    decode_function(&decoder, entry, NULL);
    PUSH(kernel->code) = (struct instruction){.flow = FLOW_EXIT, .opcode = "exit"};
    free(decoder.scope.symbols.items);
    free(decoder.scope.shared.items);
    free(decoder.labels.items);
    free(decoder.branches.items);
    return kernel;
}
