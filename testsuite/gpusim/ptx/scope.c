/* scope.c: what names mean while a kernel is decoded, and the storage that they get. */
#include "testsuite/gpusim/ptx/scope.h"

#include <stdlib.h>

uint32_t scope_new_rows(struct scope *scope, uint32_t count)
{
    scope->kernel->row_count += count;
    return scope->kernel->row_count - count;
}

uint32_t scope_constant_row(struct scope *scope, uint64_t value)
{
    struct kernel *kernel = scope->kernel;

    for (size_t i = 0; i < kernel->constants.count; i++)
        if (kernel->constants.items[i].value == value)
            return kernel->constants.items[i].row;
    uint32_t row = scope_new_rows(scope, 1);
    PUSH(kernel->constants) = (struct constant){row, value};
    return row;
}

void scope_declare_registers(struct scope *scope, cursor *at)
{
    struct type type;

    if (!parse_type(take(at) + 1, &type))
        unsupported(*at - 1, "type");
    do {
        struct symbol symbol = {.name = take(at), .is_register = true};
        if (take_if(at, "<")) {
            symbol.family_size = (uint32_t)take_number(at);
            expect(at, ">");
        }
        symbol.row = scope_new_rows(scope, symbol.family_size ? symbol.family_size : 1);
        PUSH(scope->symbols) = symbol;
    } while (take_if(at, ","));
}

static struct symbol shared_symbol(struct scope *scope, struct declaration declaration)
{
    struct kernel *kernel = scope->kernel;
    struct symbol symbol = {
        .name = declaration.name, .space = SPACE_SHARED, .address = slot_address(0)};

    if (declaration.size == 0)
        return symbol;
    for (size_t i = 0; i < scope->shared.count; i++)
        if (scope->shared.items[i].name == declaration.name) /* The very same token. */
            return scope->shared.items[i];
    symbol.address = slot_address(kernel->shared.count);
    PUSH(kernel->shared) = shared_buffer_new(symbol.address, declaration.size);
    kernel->static_shared_size =
        round_up(kernel->static_shared_size, declaration.alignment) + declaration.size;
    PUSH(scope->shared) = symbol;
    return symbol;
}

static struct symbol local_symbol(struct kernel *kernel, struct declaration declaration,
                                  bool is_argument)
{
    uint64_t address = slot_address(kernel->locals.count);

    PUSH(kernel->locals) = (struct field){kernel->frame_size, declaration.size, is_argument};
    kernel->frame_size += declaration.size;
    return (struct symbol){.name = declaration.name, .space = SPACE_LOCAL, .address = address};
}

void scope_declare_variable(struct scope *scope, enum space space, struct declaration declaration)
{
    struct symbol symbol = space == SPACE_SHARED
                               ? shared_symbol(scope, declaration)
                               : local_symbol(scope->kernel, declaration, space == SPACE_PARAMETER);

    PUSH(scope->symbols) = symbol;
}

void scope_declare_kernel_parameter(struct scope *scope, struct declaration declaration)
{
    struct kernel *kernel = scope->kernel;
    uint64_t offset = round_up(kernel->parameter_size, declaration.alignment);

    PUSH(kernel->parameters) = (struct field){.offset = offset, .size = declaration.size};
    kernel->parameter_size = offset + declaration.size;
    PUSH(scope->symbols) =
        (struct symbol){.name = declaration.name, .space = SPACE_PARAMETER, .address = offset};
}

/* Return the number that NAME has in the family SYMBOL, 0 if it names a lone SYMBOL, or -1. */
static long member_number(const struct symbol *symbol, const char *name)
{
    size_t length = strlen(symbol->name);
    char *end;

    if (!symbol->family_size)
        return same(symbol->name, name) ? 0 : -1;
    if (strncmp(symbol->name, name, length) != 0 || !name[length])
        return -1;
    long number = strtol(name + length, &end, 10);
    return !*end && number < symbol->family_size ? number : -1;
}

/* Return the row of the predefined register NAME, or NO_ROW. */
static uint32_t predefined_row(struct scope *scope, const char *name)
{
    static const char *const names[SPECIAL_COUNT] = {
        "%tid.x",       "%tid.y",       "%tid.z",       "%ntid.x",      "%ntid.y",
        "%ntid.z",      "%ctaid.x",     "%ctaid.y",     "%ctaid.z",     "%nctaid.x",
        "%nctaid.y",    "%nctaid.z",    "%laneid",      "%warpid",      "%lanemask_eq",
        "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge", "%dynamic_smem_size"};
    int special = find_word(name, names, SPECIAL_COUNT);

    if (same(name, "_"))
        return scope_new_rows(scope, 1);
    if (same(name, "WARP_SZ"))
        return scope_constant_row(scope, WARP_SIZE);
    if (special < 0)
        return NO_ROW;
    if (scope->kernel->special_rows[special] == NO_ROW)
        scope->kernel->special_rows[special] = scope_new_rows(scope, 1);
    return scope->kernel->special_rows[special];
}

struct symbol scope_look_up(struct scope *scope, cursor at)
{
    for (size_t i = scope->symbols.count; i > 0; i--) {
        struct symbol symbol = scope->symbols.items[i - 1];
        long number = member_number(&symbol, at->text);
        if (number >= 0) {
            symbol.row += (uint32_t)number;
            return symbol;
        }
    }
    uint32_t row = predefined_row(scope, at->text);
    if (row != NO_ROW)
        return (struct symbol){.name = at->text, .is_register = true, .row = row};
    const struct variable *variable = module_variable(scope->module, at->text);
    if (!variable)
        unsupported(at, "operand");
    if (!variable->buffer)
        return shared_symbol(scope, variable->declaration);
    return (struct symbol){
        .name = at->text, .space = variable->space, .address = variable->buffer->base};
}
