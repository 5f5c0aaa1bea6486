#include "passes/analysis/from_isl.h"

#include "passes/analysis/affine.h"

static bool binary_op(enum isl_ast_expr_op_type type, enum op *op)
{
    static const struct {
        enum isl_ast_expr_op_type type;
        enum op op;
    } table[] = {
        {isl_ast_expr_op_and, OP_AND},
        {isl_ast_expr_op_and_then, OP_AND},
        {isl_ast_expr_op_or, OP_OR},
        {isl_ast_expr_op_or_else, OP_OR},
        {isl_ast_expr_op_max, OP_MAX},
        {isl_ast_expr_op_min, OP_MIN},
        {isl_ast_expr_op_add, OP_ADD},
        {isl_ast_expr_op_sub, OP_SUBTRACT},
        {isl_ast_expr_op_mul, OP_MULTIPLY},
        {isl_ast_expr_op_div, OP_DIVIDE},
        {isl_ast_expr_op_pdiv_q, OP_FLOOR_DIVIDE},
        {isl_ast_expr_op_fdiv_q, OP_FLOOR_DIVIDE},
        {isl_ast_expr_op_pdiv_r, OP_REMAINDER},
        {isl_ast_expr_op_zdiv_r, OP_REMAINDER},
        {isl_ast_expr_op_eq, OP_EQUAL},
        {isl_ast_expr_op_le, OP_LESS_EQUAL},
        {isl_ast_expr_op_lt, OP_LESS},
        {isl_ast_expr_op_ge, OP_GREATER_EQUAL},
        {isl_ast_expr_op_gt, OP_GREATER},
    };
    for (size_t i = 0; i < COUNT(table); i++) {
        if (table[i].type == type) {
            *op = table[i].op;
            return true;
        }
    }
    return false;
}

static struct expr *operand(struct region *r, isl_ast_expr *ast, int position, enum type type)
{
    return expr_convert(r, type, expr_from_ast(r, isl_ast_expr_op_get_arg(ast, position)));
}

static struct expr *untranslatable(struct region *r)
{
    isl_ctx_set_error(r->analysis->ctx, isl_error_unsupported);
    return expr_index(r, 0);
}

static struct expr *from_operation(struct region *r, isl_ast_expr *ast)
{
    const enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(ast);
    if (type == isl_ast_expr_op_minus)
        return expr_unary(r, OP_NEGATE, operand(r, ast, 0, TYPE_I64));
    if (type == isl_ast_expr_op_cond || type == isl_ast_expr_op_select)
        return expr_select(r, operand(r, ast, 0, TYPE_BOOL), operand(r, ast, 1, TYPE_I64),
                           operand(r, ast, 2, TYPE_I64));

    enum op op;
    if (!binary_op(type, &op))
        return untranslatable(r);
    const enum type operands = op == OP_AND || op == OP_OR ? TYPE_BOOL : TYPE_I64;
    struct expr *e = operand(r, ast, 0, operands);
    for (int i = 1; i < isl_ast_expr_op_get_n_arg(ast); i++)
        e = expr_binary(r, op, e, operand(r, ast, i, operands));
    return e;
}

static struct expr *from_integer(struct region *r, isl_val *value)
{
    const bool fits = value && isl_val_cmp_si(value, INT64_MAX / 2) < 0 &&
                      isl_val_cmp_si(value, INT64_MIN / 2) > 0;
    struct expr *e = fits ? expr_index(r, isl_val_get_num_si(value)) : untranslatable(r);
    isl_val_free(value);
    return e;
}

static struct expr *from_identifier(struct region *r, isl_id *id)
{
    struct var *var = isl_id_get_user(id);
    isl_id_free(id);
    return var ? expr_convert(r, TYPE_I64, expr_var(r, var)) : untranslatable(r);
}

struct expr *expr_from_ast(struct region *r, isl_ast_expr *ast)
{
    struct expr *e;
    switch (isl_ast_expr_get_type(ast)) {
    case isl_ast_expr_int:
        e = from_integer(r, isl_ast_expr_int_get_val(ast));
        break;
    case isl_ast_expr_id:
        e = from_identifier(r, isl_ast_expr_id_get_id(ast));
        break;
    case isl_ast_expr_op:
        e = from_operation(r, ast);
        break;
    default:
        e = untranslatable(r);
    }
    isl_ast_expr_free(ast);
    return e;
}

struct expr *expr_from_set(struct region *r, isl_set *set, isl_set *context)
{
    isl_set *known = isl_set_universe(isl_set_get_space(set));
    if (context)
        known = isl_set_intersect(known, isl_set_copy(context));
    set = isl_set_align_params(set, isl_set_get_space(known));
    isl_ast_build *build = isl_ast_build_from_context(known);
    isl_ast_expr *ast = build ? isl_ast_build_expr_from_set(build, isl_set_copy(set)) : NULL;
    isl_ast_build_free(build);
    isl_set_free(set);
    return expr_convert(r, TYPE_BOOL, expr_from_ast(r, ast));
}

struct expr *expr_from_function(struct region *r, isl_pw_aff *function)
{
    function = isl_pw_aff_coalesce(function);
    if (isl_pw_aff_n_piece(function) <= 0) {
        isl_pw_aff_free(function);
        return expr_index(r, 0);
    }
    isl_ast_build *build = isl_ast_build_from_context(
        isl_set_coalesce(isl_set_params(isl_pw_aff_domain(isl_pw_aff_copy(function)))));
    isl_ast_expr *ast =
        build ? isl_ast_build_expr_from_pw_aff(build, isl_pw_aff_copy(function)) : NULL;
    isl_ast_build_free(build);
    isl_pw_aff_free(function);
    return expr_convert(r, TYPE_I64, expr_from_ast(r, ast));
}

isl_set *set_bind_dimensions(struct region *r, isl_set *set, struct var *const *vars, int count)
{
    const isl_size parameters = isl_set_dim(set, isl_dim_param);
    if (parameters < 0)
        return isl_set_free(set);
    set = isl_set_move_dims(set, isl_dim_param, (unsigned)parameters, isl_dim_set, 0,
                            (unsigned)count);
    for (int i = 0; i < count; i++)
        set =
            isl_set_set_dim_id(set, isl_dim_param, (unsigned)(parameters + i), var_id(r, vars[i]));
    return set;
}
