/* parser.c: rule files, by recursive descent.  After an error each function still returns a node of
   the right shape, and sees only the end of the file. */
#include <string.h>
#include <strings.h>

#include "passes/ir/print.h"
#include "passes/rules/lexer.h"
#include "passes/rules/syntax.h"

/* These bound the recursion of all that walks a rule. */
enum {
    DEEPEST = 100,
    MOST_NODES = 2000,
    LARGEST_NUMBER = 1000000
};

struct parser {
    struct lexer *in;
    struct rulebook *book;
    int depth, nodes;
    bool is_in_conditions, is_in_result;
};

static const struct predicate {
    const char *name;
    enum test test;
    bool takes_code; /* Its first argument may be statements. */
    int arity;
} predicates[] = {
    {"has_no_unsafe_jumps", TEST_NO_UNSAFE_JUMPS, true, 1},
    {"has_no_side_effects", TEST_NO_SIDE_EFFECTS, true, 1},
    {"has_no_calls", TEST_NO_CALLS, true, 1},
    {"has_no_loops", TEST_NO_LOOPS, true, 1},
    {"uses", TEST_USES, true, 2},
    {"is_constant", TEST_CONSTANT, false, 1},
    {"is_invariant", TEST_INVARIANT, false, 1},
    {"is_integer", TEST_INTEGER, false, 1},
    {"is_floating", TEST_FLOATING, false, 1},
    {"has_type", TEST_TYPE, false, 2},
    {"type_is", TEST_TYPE, false, 2},
    {"same_type", TEST_TYPE, false, 2},
    {"equal", TEST_EQUAL, false, 2},
    {"distinct", TEST_DISTINCT, false, 2},
};

static const struct {
    const char *name;
    enum type type;
} type_words[] = {
    {"int", TYPE_I32},       {"signed", TYPE_I32},  {"unsigned", TYPE_I32}, {"const", TYPE_I32},
    {"char", TYPE_I8},       {"short", TYPE_I16},   {"long", TYPE_I64},     {"float", TYPE_F32},
    {"double", TYPE_F64},    {"_Bool", TYPE_BOOL},  {"bool", TYPE_BOOL},    {"size_t", TYPE_U64},
    {"ptrdiff_t", TYPE_I64}, {"int8_t", TYPE_I8},   {"uint8_t", TYPE_U8},   {"int16_t", TYPE_I16},
    {"uint16_t", TYPE_U16},  {"int32_t", TYPE_I32}, {"uint32_t", TYPE_U32}, {"int64_t", TYPE_I64},
    {"uint64_t", TYPE_U64},
};

static const char *const reserved[] = {"RULE",   "PATTERN",  "CONDITIONS", "RESULT", "VAR",
                                       "STRIDE", "for",      "if",         "else",   "do",
                                       "while",  "switch",   "goto",       "return", "break",
                                       "const",  "continue", "typeof",     "sizeof"};

static struct node *node_new(struct parser *p, enum node_kind kind)
{
    struct node *node = NEW(p->book->arena, struct node);
    *node = (struct node){
        .kind = kind, .line = p->in->token.line, .column = p->in->token.column, .name = ""};
    if (++p->nodes > MOST_NODES)
        lexer_expected(p->in, "the end of a rule that has 2000 parts");
    return node;
}

static struct node *with_kid(struct parser *p, struct node *node, const struct node *last)
{
    list_add(p->book->arena, &node->kids, (void *)last);
    return node;
}

/* A node of KIND that starts with its first kid. */
static struct node *around(struct parser *p, enum node_kind kind, const struct node *first)
{
    struct node *node = with_kid(p, node_new(p, kind), first);
    node->line = first->line;
    node->column = first->column;
    return node;
}

static struct node *binary(struct parser *p, enum op op, const struct node *left,
                           const struct node *right)
{
    struct node *node = with_kid(p, around(p, NODE_BINARY, left), right);
    node->op = op;
    return node;
}

static struct node *integer(struct parser *p, int64_t value)
{
    struct node *node = node_new(p, NODE_INTEGER);
    node->type = TYPE_I32;
    node->integer = value;
    return node;
}

static void reject(struct parser *p, const struct node *node, const char *text)
{
    lexer_fail(p->in, node->line, node->column, text);
}

static void descend(struct parser *p)
{
    if (++p->depth > DEEPEST)
        lexer_expected(p->in, "at most 100 levels of nesting");
}

/* The kind of the placeholder whose keyword is next, or NODE_NAME. */
static enum node_kind placeholder_ahead(const struct parser *p)
{
    for (enum node_kind kind = NODE_EXPR; kind <= NODE_PROCCALL; kind++)
        if (placeholder_word(kind) && lexer_sees(p->in, placeholder_word(kind)))
            return kind;
    return NODE_NAME;
}

static int type_word_ahead(const struct parser *p)
{
    for (size_t i = 0; i < COUNT(type_words); i++)
        if (lexer_sees(p->in, type_words[i].name))
            return (int)i;
    return -1;
}

static bool sees_type(const struct parser *p)
{
    return type_word_ahead(p) >= 0 || lexer_sees(p->in, "typeof");
}

static bool sees_name(const struct parser *p)
{
    for (size_t i = 0; i < COUNT(reserved); i++)
        if (lexer_sees(p->in, reserved[i]))
            return false;
    return p->in->token.kind == TOKEN_NAME && !sees_type(p) && placeholder_ahead(p) == NODE_NAME;
}

static const char *parse_name(struct parser *p)
{
    if (!sees_name(p))
        lexer_expected(p->in, "a name");
    return lexer_take(p->in).text;
}

/* A name that may be the program's. */
static const char *parse_outside_name(struct parser *p)
{
    const char *name = parse_name(p);
    list_add(p->book->arena, &p->book->names, (void *)name);
    return name;
}

static int parse_number(struct parser *p)
{
    const struct token *token = &p->in->token;
    if (token->kind != TOKEN_INTEGER || token->integer < 0 || token->integer > LARGEST_NUMBER)
        lexer_expected(p->in, "a whole number of at most 1000000");
    return (int)lexer_take(p->in).integer;
}

static int parse_signed_number(struct parser *p)
{
    return lexer_accept(p->in, "-") ? -parse_number(p) : parse_number(p);
}

static const struct node *parse_expression(struct parser *p);

static const struct node *parse_enclosed(struct parser *p, const char *open, const char *close)
{
    lexer_expect(p->in, open);
    const struct node *node = parse_expression(p);
    lexer_expect(p->in, close);
    return node;
}

/* The type that the word for NEXT makes of those before it, which have given TYPE. */
static enum type joined_type(struct parser *p, enum type type, enum type next)
{
    if (next == TYPE_I32 || type == TYPE_I32 || (type == TYPE_I64 && next == TYPE_I64))
        return next == TYPE_I32 ? type : next;
    if (!(type == TYPE_I64 && next == TYPE_F64) && !(type == TYPE_F64 && next == TYPE_I64))
        lexer_expected(p->in, "the end of the type");
    return TYPE_LONG_DOUBLE;
}

/* Reject a SYMBOL that would make an array or a pointer. */
static void forbid(struct parser *p, const char *symbol)
{
    if (lexer_sees(p->in, symbol))
        lexer_fail(p->in, p->in->token.line, p->in->token.column,
                   "expected a number: a rule can neither declare nor cast to an array or a "
                   "pointer, and reaches the pattern's arrays as 'a[i]' or '&a[i]'");
}

static const struct node *parse_type(struct parser *p)
{
    struct node *node = node_new(p, NODE_TYPE);
    lexer_accept(p->in, "const");
    if (lexer_accept(p->in, "typeof"))
        return with_kid(p, node, parse_enclosed(p, "(", ")"));
    bool is_unsigned = false;
    node->type = TYPE_I32;
    for (int i; (i = type_word_ahead(p)) >= 0; lexer_take(p->in)) {
        is_unsigned |= lexer_sees(p->in, "unsigned");
        node->type = joined_type(p, node->type, type_words[i].type);
    }
    forbid(p, "*");
    if (is_unsigned && type_is_float(node->type))
        reject(p, node, "expected an integer type with 'unsigned'");
    if (is_unsigned && type_is_signed(node->type))
        node->type = type_integer(type_size(node->type), false);
    return node;
}

/* Take its keyword, its parenthesis and its number. */
static struct node *open_placeholder(struct parser *p)
{
    struct node *node = node_new(p, placeholder_ahead(p));
    lexer_take(p->in);
    lexer_expect(p->in, "(");
    node->number = parse_number(p);
    return node;
}

static struct node *parse_code_placeholder(struct parser *p)
{
    struct node *node = open_placeholder(p);
    if (node->kind == NODE_PROCCALL && lexer_accept(p->in, ",")) {
        node->is_quoted = lexer_accept(p->in, "\"");
        node->name = parse_outside_name(p);
        if (node->is_quoted)
            lexer_expect(p->in, "\"");
    }
    lexer_expect(p->in, ")");
    return node;
}

static bool sees_code_placeholder(const struct parser *p)
{
    return placeholder_ahead(p) >= NODE_STMT;
}

/* If WORD is a placeholder's keyword in any case and then END, return its kind, or else NODE_NAME.
 */
static enum node_kind kind_of_prefix(const char *word, char end)
{
    static const enum node_kind kinds[] = {NODE_EXPR, NODE_STMT, NODE_STMTLIST, NODE_PROCCALL};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        const char *keyword = placeholder_word(kinds[i]);
        if (strncasecmp(word, keyword, strlen(keyword)) == 0 && word[strlen(keyword)] == end)
            return kinds[i];
    }
    return NODE_NAME;
}

/* "stmtlist 1", or "STMTLIST(1)". */
static const struct node *parse_dependence_end(struct parser *p)
{
    struct node *node = node_new(p, kind_of_prefix(p->in->token.text, '\0'));
    if (!node_is_code(node))
        lexer_expected(p->in, "'stmtlist', 'stmt' or 'proccall'");
    lexer_take(p->in);
    const bool is_enclosed = lexer_accept(p->in, "(");
    node->number = parse_number(p);
    if (is_enclosed)
        lexer_expect(p->in, ")");
    return node;
}

/* "<" says that the source comes first, so the sink's iteration is the greater. */
static const struct node *parse_direction(struct parser *p)
{
    struct node *node = node_new(p, NODE_DIRECTION);
    node->op = OP_EQUAL;
    for (enum op op = OP_LESS; op <= OP_NOT_EQUAL; op++) {
        if (lexer_accept(p->in, op_symbol(op))) {
            node->op = op_mirrored(op);
            return node;
        }
    }
    if (lexer_accept(p->in, "*"))
        node->op = ANY_DIRECTION;
    else if (p->in->token.kind == TOKEN_INTEGER || lexer_sees(p->in, "-"))
        node->integer = parse_signed_number(p);
    else if (!lexer_accept(p->in, "="))
        lexer_expected(p->in, "a direction: '<', '=', '>', '<=', '>=', '!=', '*' or a distance");
    return node;
}

static int parse_dependence_kinds(struct parser *p)
{
    int kinds = 0;
    do {
        if (lexer_accept(p->in, "flow") || lexer_accept(p->in, "true"))
            kinds |= DEPENDENCE_FLOW;
        else if (lexer_accept(p->in, "anti"))
            kinds |= DEPENDENCE_ANTI;
        else if (lexer_accept(p->in, "output"))
            kinds |= DEPENDENCE_OUTPUT;
        else if (lexer_accept(p->in, "*") || lexer_accept(p->in, "any") ||
                 lexer_sees(p->in, "direction") || lexer_sees(p->in, "between"))
            kinds |= DEPENDENCE_ANY;
        else
            lexer_expected(p->in, "'*', 'flow', 'anti' or 'output'");
    } while (lexer_accept(p->in, "|"));
    return kinds;
}

static void parse_dependence(struct parser *p, struct node *node)
{
    struct list directions = {0};
    const bool is_quoted = lexer_accept(p->in, "\"");
    node->kind = NODE_DEPENDENCE;
    node->number = parse_dependence_kinds(p);
    if (lexer_accept(p->in, "direction") || lexer_accept(p->in, "distance")) {
        lexer_expect(p->in, "=");
        lexer_expect(p->in, "(");
        do
            list_add(p->book->arena, &directions, (void *)parse_direction(p));
        while (lexer_accept(p->in, ","));
        lexer_expect(p->in, ")");
    }
    lexer_expect(p->in, "between");
    with_kid(p, node, parse_dependence_end(p));
    lexer_expect(p->in, "and");
    with_kid(p, node, parse_dependence_end(p));
    FOR_EACH_ITEM (struct node, direction, directions)
        with_kid(p, node, direction);
    if (is_quoted)
        lexer_expect(p->in, "\"");
}

static const struct predicate *find_predicate(struct parser *p, const struct node *node)
{
    const bool has_prefix = kind_of_prefix(node->name, '_') != NODE_NAME;
    const char *name = has_prefix ? strchr(node->name, '_') + 1 : node->name, *all = "";
    for (size_t i = 0; i < COUNT(predicates); i++) {
        if (strcmp(predicates[i].name, name) == 0)
            return &predicates[i];
        all = arena_printf(p->book->arena, "%s, %s", all, predicates[i].name);
    }
    reject(p, node,
           arena_printf(p->book->arena, "expected a condition, but found '%s'; there are dep%s",
                        node->name, all));
    return predicates;
}

/* After a prefix such as "stmtlist_", a number stands for that placeholder. */
static void parse_predicate(struct parser *p, struct node *node)
{
    const struct predicate *predicate = find_predicate(p, node);
    const enum node_kind kind = kind_of_prefix(node->name, '_');
    node->kind = NODE_TEST;
    node->test = predicate->test;
    if (kind != NODE_NAME && !sees_name(p) && placeholder_ahead(p) == NODE_NAME) {
        struct node *subject = node_new(p, kind);
        subject->number = parse_number(p);
        with_kid(p, node, subject);
    } else {
        with_kid(p, node,
                 sees_code_placeholder(p) ? parse_code_placeholder(p) : parse_expression(p));
    }
    const bool is_code = node_is_code(kid(node, 0));
    if (is_code ? !predicate->takes_code
                : node->test == TEST_NO_UNSAFE_JUMPS || node->test == TEST_NO_LOOPS)
        reject(p, kid(node, 0),
               is_code ? "expected an expression for this condition"
                       : "expected 'STMTLIST(n)', 'STMT(n)' or 'PROCCALL(n)' for this condition");
    if (predicate->arity == 1)
        return;
    lexer_expect(p->in, ",");
    with_kid(p, node,
             node->test == TEST_TYPE && sees_type(p) ? parse_type(p) : parse_expression(p));
}

/* Make the call NODE the operator OP on its arguments. */
static const struct node *as_operator(struct parser *p, struct node *node, enum op op)
{
    const int least = op == OP_ABS ? 1 : 2;
    if (node->kids.count < least || (op == OP_ABS && node->kids.count > 1)) {
        reject(p, node, op == OP_ABS ? "expected one argument" : "expected at least two arguments");
        return node;
    }
    if (op == OP_ABS) {
        node->kind = NODE_UNARY;
        node->op = op;
        node->type = strcmp(node->name, "fabs") == 0    ? TYPE_F64
                     : strcmp(node->name, "fabsf") == 0 ? TYPE_F32
                                                        : TYPE_I32;
        return node;
    }
    const struct node *whole = kid(node, 0);
    for (int i = 1; i < node->kids.count; i++)
        whole = binary(p, op, whole, kid(node, i));
    return whole;
}

/* The operation that is written as a call of NAME, or OP_CALL. */
static enum op operator_named(const char *name)
{
    static const char *const names[] = {
        [OP_ABS] = "abs", [OP_MIN] = "min", [OP_MAX] = "max", [OP_AND] = "and", [OP_OR] = "or"};
    for (size_t op = 0; op < COUNT(names); op++)
        if (names[op] && strcmp(names[op], name) == 0)
            return (enum op)op;
    return strcmp(name, "fabs") == 0 || strcmp(name, "fabsf") == 0 ? OP_ABS : OP_CALL;
}

/* NODE has the name, and the parenthesis is taken. */
static const struct node *parse_call(struct parser *p, struct node *node)
{
    const enum op op = operator_named(node->name);
    node->kind = NODE_CALL;
    if (op == OP_CALL && !p->is_in_conditions)
        list_add(p->book->arena, &p->book->callees, (void *)node->name);
    if (p->is_in_conditions && strcmp(node->name, "dep") == 0)
        parse_dependence(p, node);
    else if (p->is_in_conditions && op == OP_CALL)
        parse_predicate(p, node);
    else if (!lexer_sees(p->in, ")"))
        do
            with_kid(p, node, parse_expression(p));
        while (lexer_accept(p->in, ","));
    lexer_expect(p->in, ")");
    return op == OP_CALL ? node : as_operator(p, node, op);
}

static const struct node *parse_named(struct parser *p)
{
    struct node *node = node_new(p, NODE_NAME);
    node->name = parse_outside_name(p);
    if (lexer_accept(p->in, "("))
        return parse_call(p, node);
    while (lexer_sees(p->in, "[")) {
        node->kind = NODE_ELEMENT;
        with_kid(p, node, parse_enclosed(p, "[", "]"));
    }
    return node;
}

static const struct node *parse_stride(struct parser *p)
{
    struct node *node = node_new(p, NODE_STRIDE);
    lexer_take(p->in);
    lexer_expect(p->in, "(");
    node->name = parse_name(p);
    node->number = lexer_accept(p->in, ",") ? parse_number(p) : 1;
    lexer_expect(p->in, ")");
    return node;
}

static const struct node *parse_size(struct parser *p)
{
    struct node *node = node_new(p, NODE_SIZE);
    lexer_take(p->in);
    lexer_expect(p->in, "(");
    with_kid(p, node, sees_type(p) ? parse_type(p) : parse_expression(p));
    lexer_expect(p->in, ")");
    return node;
}

static const struct node *parse_primary(struct parser *p)
{
    const enum node_kind kind = placeholder_ahead(p);
    if (kind == NODE_EXPR || kind == NODE_BOUND || kind == NODE_LAST) {
        struct node *node = open_placeholder(p);
        if (kind == NODE_BOUND) {
            lexer_expect(p->in, ",");
            with_kid(p, node, parse_expression(p));
        }
        lexer_expect(p->in, ")");
        return node;
    }
    if (lexer_sees(p->in, "STRIDE"))
        return parse_stride(p);
    if (lexer_sees(p->in, "sizeof"))
        return parse_size(p);
    if (sees_name(p))
        return parse_named(p);

    const struct token token = p->in->token;
    struct node *node = node_new(p, token.kind == TOKEN_REAL ? NODE_REAL : NODE_INTEGER);
    if (token.kind != TOKEN_INTEGER && token.kind != TOKEN_REAL)
        lexer_expected(p->in, p->is_in_conditions ? "a condition" : "an expression");
    lexer_take(p->in);
    node->type = token.type;
    node->integer = token.integer;
    node->real = token.real;
    return node;
}

static const struct node *parse_unary(struct parser *p);

/* The parenthesis is taken. */
static const struct node *parse_cast_or_group(struct parser *p)
{
    const bool is_cast = sees_type(p);
    const struct node *node = is_cast ? parse_type(p) : parse_expression(p);
    lexer_expect(p->in, ")");
    return is_cast ? with_kid(p, around(p, NODE_CAST, node), parse_unary(p)) : node;
}

static const struct node *parse_prefixed(struct parser *p, enum op op)
{
    struct node *node = node_new(p, op == OP_ADDRESS ? NODE_ADDRESS : NODE_UNARY);
    lexer_take(p->in);
    node->op = op;
    with_kid(p, node, parse_unary(p));
    if (op == OP_ADDRESS && kid(node, 0)->kind != NODE_ELEMENT)
        reject(p, kid(node, 0), "expected an element of an array after '&'");
    return node;
}

static const struct node *parse_unary(struct parser *p)
{
    descend(p);
    lexer_accept(p->in, "+");
    const struct node *node = lexer_sees(p->in, "-")   ? parse_prefixed(p, OP_NEGATE)
                              : lexer_sees(p->in, "~") ? parse_prefixed(p, OP_COMPLEMENT)
                              : lexer_sees(p->in, "&") ? parse_prefixed(p, OP_ADDRESS)
                              : lexer_sees(p->in, "!") || lexer_sees(p->in, "not")
                                  ? parse_prefixed(p, OP_NOT)
                              : lexer_accept(p->in, "(") ? parse_cast_or_group(p)
                                                         : parse_primary(p);
    p->depth--;
    return node;
}

/* The binary operator that, with SUFFIX, is the next token; or OP_CALL. */
static enum op operator_ahead(const struct parser *p, const char *suffix)
{
    const char *text = p->in->token.text;
    for (enum op op = OP_ADD; op <= (*suffix ? OP_SHIFT_RIGHT : OP_OR); op++) {
        const char *symbol = op_symbol(op);
        if (symbol && strncmp(text, symbol, strlen(symbol)) == 0 &&
            strcmp(text + strlen(symbol), suffix) == 0)
            return op;
    }
    const enum op named = operator_named(text);
    return !*suffix && (named == OP_AND || named == OP_OR) ? named : OP_CALL;
}

static const struct node *parse_operations(struct parser *p, int least_precedence)
{
    const struct node *left = parse_unary(p);
    for (enum op op; op_precedence(op = operator_ahead(p, "")) >= least_precedence;) {
        lexer_take(p->in);
        left = binary(p, op, left, parse_operations(p, op_precedence(op) + 1));
    }
    return left;
}

static const struct node *parse_expression(struct parser *p)
{
    const struct node *node = parse_operations(p, op_precedence(OP_OR));
    if (!lexer_sees(p->in, "?"))
        return node;
    descend(p);
    struct node *select = with_kid(p, around(p, NODE_SELECT, node), parse_enclosed(p, "?", ":"));
    with_kid(p, select, parse_expression(p));
    p->depth--;
    return select;
}

/* 1 after "++", -1 after "--", and otherwise 0. */
static int accept_increment(struct parser *p)
{
    return lexer_accept(p->in, "++") ? 1 : lexer_accept(p->in, "--") ? -1 : 0;
}

/* An assignment, whose operator is spelt out as in "x = x + y", or a call. */
static const struct node *parse_simple_statement(struct parser *p)
{
    int increment = accept_increment(p);
    if (!sees_name(p) && placeholder_ahead(p) != NODE_EXPR)
        lexer_expected(p->in, "a statement");
    const struct node *target = parse_primary(p);
    if (target->kind == NODE_CALL && !increment)
        return around(p, NODE_EVALUATE, target);
    if (target->kind != NODE_NAME && target->kind != NODE_ELEMENT && target->kind != NODE_EXPR)
        reject(p, target, "expected a variable or an element to assign to");

    struct node *node = around(p, NODE_ASSIGN, target);
    increment = increment ? increment : accept_increment(p);
    if (increment)
        return with_kid(p, node,
                        binary(p, increment > 0 ? OP_ADD : OP_SUBTRACT, target, integer(p, 1)));
    const enum op op = operator_ahead(p, "=");
    if (op == OP_CALL && !lexer_sees(p->in, "="))
        lexer_expected(p->in, "'=' or another assignment");
    lexer_take(p->in);
    const struct node *value = parse_expression(p);
    return with_kid(p, node, op == OP_CALL ? value : binary(p, op, target, value));
}

static const struct node *parse_step(struct parser *p, const char *counter)
{
    if (placeholder_ahead(p) == NODE_STEP_EXPR) {
        const struct node *node = open_placeholder(p);
        lexer_expect(p->in, ",");
        lexer_expect(p->in, counter);
        lexer_expect(p->in, ")");
        return node;
    }
    struct node *step = integer(p, accept_increment(p));
    if (!lexer_accept(p->in, counter))
        lexer_expected(p->in,
                       arena_printf(p->book->arena, "'STEP_EXPR(n, %s)' or a step such as '%s++'",
                                    counter, counter));
    if (step->integer || (step->integer = accept_increment(p)))
        return step;
    const bool is_spelt_out = lexer_accept(p->in, "=");
    if (is_spelt_out)
        lexer_expect(p->in, counter);
    const bool falls = lexer_accept(p->in, is_spelt_out ? "-" : "-=");
    if (!falls)
        lexer_expect(p->in, is_spelt_out ? "+" : "+=");
    step->integer = falls ? -parse_number(p) : parse_number(p);
    if (!step->integer)
        reject(p, step, "expected a step other than 0");
    return step;
}

static void parse_statement(struct parser *p, struct node *block);

static const struct node *parse_block(struct parser *p)
{
    struct node *block = node_new(p, NODE_BLOCK);
    lexer_expect(p->in, "{");
    while (!lexer_sees(p->in, "}") && p->in->token.kind != TOKEN_END)
        parse_statement(p, block);
    lexer_expect(p->in, "}");
    return block;
}

static const struct node *parse_body(struct parser *p)
{
    if (lexer_sees(p->in, "{"))
        return parse_block(p);
    struct node *block = node_new(p, NODE_BLOCK);
    parse_statement(p, block);
    return block;
}

/* A counter's own type is ignored. */
static const struct node *parse_for(struct parser *p)
{
    struct node *node = node_new(p, NODE_FOR);
    lexer_take(p->in);
    lexer_expect(p->in, "(");
    if (!lexer_accept(p->in, "VAR") && sees_type(p))
        parse_type(p);
    node->name = parse_name(p);
    with_kid(p, node, parse_enclosed(p, "=", ";"));
    with_kid(p, node, parse_expression(p));
    lexer_expect(p->in, ";");
    with_kid(p, node, parse_step(p, node->name));
    lexer_expect(p->in, ")");
    return with_kid(p, node, parse_body(p));
}

static const struct node *parse_if(struct parser *p)
{
    struct node *node = node_new(p, NODE_IF);
    lexer_take(p->in);
    with_kid(p, node, parse_enclosed(p, "(", ")"));
    with_kid(p, node, parse_body(p));
    return with_kid(p, node, lexer_accept(p->in, "else") ? parse_body(p) : node_new(p, NODE_BLOCK));
}

static void parse_declaration(struct parser *p, struct node *block)
{
    lexer_accept(p->in, "VAR");
    const struct node *type = sees_type(p) ? parse_type(p) : NULL;
    do {
        struct node *node = node_new(p, NODE_DECLARE), *target = node_new(p, NODE_NAME);
        forbid(p, "*");
        node->name = target->name = parse_name(p);
        forbid(p, "[");
        with_kid(p, block, type ? with_kid(p, node, type) : node);
        if (lexer_accept(p->in, "="))
            with_kid(p, block, with_kid(p, around(p, NODE_ASSIGN, target), parse_expression(p)));
    } while (lexer_accept(p->in, ","));
    lexer_expect(p->in, ";");
}

/* Braces of their own only group statements, so BLOCK gets what is in them, unless they are the
   scope of a temporary. */
static void parse_group(struct parser *p, struct node *block)
{
    const struct node *group = parse_block(p);
    bool is_scope = false;
    FOR_EACH_KID (inner, group)
        is_scope |= p->is_in_result && inner->kind == NODE_DECLARE;
    if (is_scope)
        with_kid(p, block, group);
    else
        FOR_EACH_KID (inner, group)
            with_kid(p, block, inner);
}

static void parse_statement(struct parser *p, struct node *block)
{
    descend(p);
    if (lexer_sees(p->in, "{")) {
        parse_group(p, block);
    } else if (lexer_sees(p->in, "VAR") || sees_type(p)) {
        parse_declaration(p, block);
    } else if (lexer_sees(p->in, "for") || lexer_sees(p->in, "if")) {
        with_kid(p, block, lexer_sees(p->in, "for") ? parse_for(p) : parse_if(p));
    } else if (sees_code_placeholder(p)) {
        struct node *node = parse_code_placeholder(p);
        if (node->kind == NODE_PROCCALL && lexer_sees(p->in, "{"))
            with_kid(p, node, parse_block(p));
        else
            lexer_expect(p->in, ";");
        with_kid(p, block, node);
    } else if (!lexer_accept(p->in, ";")) {
        with_kid(p, block, parse_simple_statement(p));
        lexer_expect(p->in, ";");
    }
    p->depth--;
}

static const struct node *parse_conditions(struct parser *p)
{
    struct node *block = node_new(p, NODE_BLOCK);
    if (!lexer_accept(p->in, "CONDITIONS"))
        return block;
    p->is_in_conditions = true;
    lexer_expect(p->in, "{");
    while (!lexer_sees(p->in, "}") && p->in->token.kind != TOKEN_END) {
        p->in->taken = "";
        struct node *condition = (struct node *)parse_expression(p);
        condition->text = p->in->taken;
        p->in->taken = NULL;
        with_kid(p, block, condition);
        lexer_expect(p->in, ";");
    }
    lexer_expect(p->in, "}");
    p->is_in_conditions = false;
    return block;
}

static void parse_heading(struct parser *p, struct rule *rule, struct rule_source *source)
{
    if (!lexer_accept(p->in, "RULE"))
        return;
    source->name = parse_name(p);
    for (;; lexer_take(p->in)) {
        if (lexer_sees(p->in, "REPEATS"))
            rule->repeats = true;
        else if (lexer_sees(p->in, "REGROUPS"))
            rule->regroups = true;
        else
            return;
    }
}

static void add_rule(struct parser *p, const struct rule *rule)
{
    const char *why = NULL;
    const struct node *culprit = p->in->error->text ? NULL : rule_check(p->book->arena, rule, &why);
    if (culprit)
        reject(p, culprit, why);
    if (p->in->error->text)
        return;
    struct rule *copy = NEW(p->book->arena, struct rule);
    *copy = *rule;
    list_add(p->book->arena, &p->book->rules, copy);
}

static void parse_rule(struct parser *p, const char *file)
{
    struct rule_source *source = NEW(p->book->arena, struct rule_source);
    *source = (struct rule_source){.file = file, .line = p->in->token.line};
    struct rule rule = {.source = source};
    struct list patterns = {0};
    p->nodes = 0;
    parse_heading(p, &rule, source);
    const char *name = source->name ? arena_printf(p->book->arena, " '%s'", source->name) : "";
    source->title = arena_printf(p->book->arena, "rule%s at %s:%d", name, file, source->line);
    do {
        lexer_expect(p->in, "PATTERN");
        list_add(p->book->arena, &patterns, (void *)parse_block(p));
    } while (lexer_sees(p->in, "PATTERN"));
    if (!lexer_sees(p->in, "CONDITIONS") && !lexer_sees(p->in, "RESULT"))
        lexer_expected(p->in, "'CONDITIONS' or 'RESULT'");
    rule.conditions = parse_conditions(p);
    lexer_expect(p->in, "RESULT");
    p->is_in_result = true;
    rule.result = parse_block(p);
    p->is_in_result = false;
    lexer_accept(p->in, ";");
    FOR_EACH_ITEM (struct node, pattern, patterns) {
        rule.pattern = pattern;
        add_rule(p, &rule);
    }
}

bool read_rules(struct rulebook *book, const char *file, const char *text, size_t size,
                struct rule_error *error)
{
    if (!book->arena)
        book->arena = arena_new();
    struct lexer in;
    struct parser p = {.in = &in, .book = book};
    lexer_open(&in, book->arena, text, size, error);
    file = arena_printf(book->arena, "%s", file);
    do
        parse_rule(&p, file);
    while (in.token.kind != TOKEN_END);
    return !error->text;
}
