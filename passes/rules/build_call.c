/* build_call.c: the calls in a result, to libm or to a function that the program declares. */
#include <string.h>

#include "passes/ir/print.h"
#include "passes/rules/builder.h"
#include "passes/rules/stand_in.h"

/* If NAME is a version of a function in libm.def, return that and store the version's TYPE. */
static const struct math_function *library_function(struct region *r, const char *name,
                                                    enum type *type)
{
    const struct math_function *function = math_function_find(name);
    const int stem = (int)strlen(name) - 1;
    *type = function ? TYPE_F64 : name[stem] == 'f' ? TYPE_F32 : TYPE_LONG_DOUBLE;
    if (function || !strchr("fl", name[stem]))
        return function;
    return math_function_find(arena_printf(r->arena, "%.*s", stem, name));
}

static struct expr *give_up_on_count(struct builder *b, const struct node *call, int count)
{
    return give_up(b, "'%s' takes %d argument%s, not %d", call->name, count, count == 1 ? "" : "s",
                   call->kids.count);
}

static struct expr *build_pointer(struct builder *b, const struct node *call, int i,
                                  struct expr *pointer, const struct parameter *parameter)
{
    const struct binding *array = array_of_node(b, kid(call, i));
    if (array && parameter->has_pointee && parameter->pointee != array->element)
        return give_up(b, "argument %d of '%s' points to '%s', not '%s'", i + 1, call->name,
                       type_name(parameter->pointee), type_name(array->element));
    if (array && array->is_table)
        return give_up(b, "argument %d of '%s' is in a table of pointers, not in one array", i + 1,
                       call->name);
    if (!array_pointed_into(b->r, pointer))
        return give_up(b, "argument %d of '%s' is not in an array that lives outside the region",
                       i + 1, call->name);
    return pointer;
}

static struct expr *build_argument(struct builder *b, const struct node *call, int i,
                                   const struct declaration *function)
{
    struct expr *value = build_value(b, kid(call, i));
    const enum type promoted =
        value->type == TYPE_F32 ? TYPE_F64 : common_type(value->type, TYPE_I32);
    const struct parameter parameter =
        i < function->count ? function->parameters[i] : (struct parameter){.type = promoted};
    if (parameter.type == TYPE_POINTER && expr_is_integer(value, 0))
        return expr_zero(b->r, TYPE_POINTER);
    if ((parameter.type == TYPE_POINTER) != (value->type == TYPE_POINTER))
        return give_up(b, "argument %d of '%s' must be a %s", i + 1, call->name,
                       parameter.type == TYPE_POINTER ? "pointer" : "number");
    return value->type == TYPE_POINTER ? build_pointer(b, call, i, value, &parameter)
                                       : converted(b, parameter.type, value);
}

/* It gets a slot only once the rule is applied, so that the program need not link it otherwise. */
static struct var *address_of(struct region *r, const char *name)
{
    FOR_EACH_ITEM (struct var, var, r->rule_functions)
        if (strcmp(var->name, name) == 0)
            return var;
    struct var *var = var_new(r, VAR_INPUT, TYPE_POINTER, name);
    list_add(r->arena, &r->rule_functions, var);
    return var;
}

static struct expr *build_invocation(struct builder *b, const struct node *call,
                                     const struct declaration *function)
{
    const int count = call->kids.count;
    struct expr **arguments = NEW_ARRAY(b->r->arena, struct expr *, count);
    struct callee callee = {CALLEE_PURE, call->name, function->is_variadic ? function->count : -1,
                            !function->is_const, function->is_void};
    for (int i = 0; i < count; i++) {
        arguments[i] = build_argument(b, call, i, function);
        callee.acts |= arguments[i]->type == TYPE_POINTER;
    }
    b->acts |= callee.acts;
    return expr_invoke(b->r, function->is_void ? TYPE_I32 : function->result, &callee,
                       expr_var(b->r, address_of(b->r, call->name)), arguments, count);
}

struct expr *build_call(struct builder *b, const struct node *call, bool is_used)
{
    enum type type;
    const struct math_function *math = library_function(b->r, call->name, &type);
    const int count = call->kids.count;
    struct declaration function;
    if (math && count != math->arity)
        return give_up_on_count(b, call, math->arity);
    if (math) {
        struct expr **arguments = NEW_ARRAY(b->r->arena, struct expr *, count);
        for (int i = 0; i < count; i++)
            arguments[i] = converted(b, type, build_number(b, kid(call, i)));
        return expr_call(b->r, math, arguments);
    }
    if (!b->r->options.rules->find(call->name, &function) || !function.is_function)
        return give_up(b, "the program does not declare the function '%s'", call->name);
    if (function.obstacle)
        return give_up(b, "'%s' %s", call->name, function.obstacle);
    if (count < function.count || (count > function.count && !function.is_variadic))
        return give_up_on_count(b, call, function.count);
    if (is_used && function.is_void)
        return give_up(b, "'%s' gives no result", call->name);
    return build_invocation(b, call, &function);
}
