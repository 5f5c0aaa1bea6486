#include "plugin/small-calls.h"

#include <gimplify.h>

namespace c2cuda
{
namespace
{

/* An automatic region leaves out small calls with loops no longer than this, whatever the limit.
   So its test vanishes where GCC inlines a call with such constants. */
constexpr int longest_tiny_loop = 16;

/* Pointers count as unsigned. */
tree integer_type(ir::type type, bool is_unsigned)
{
    return build_nonstandard_integer_type(type_bits(type), is_unsigned || !type_is_signed(type));
}

/* It is volatile, lest GCC look into an object that may not be set yet, and warn of that. */
tree load(tree type, tree address)
{
    tree any_alias = build_pointer_type(char_type_node);
    tree value =
        build2(MEM_REF, type, fold_convert(any_alias, address), build_int_cst(any_alias, 0));
    TREE_THIS_VOLATILE(value) = 1;
    suppress_warning(value);
    return value;
}

tree value_of(const lifted_piece &lifted, const ir::expr *e);

tree value_of(const lifted_piece &lifted, const ir::var *var)
{
    if (var->definition)
        return value_of(lifted, var->definition);
    const auto input = std::find_if(lifted.inputs.begin(), lifted.inputs.end(),
                                    [&](const binding &b) { return b.var == var; });
    return input->as_input();
}

tree_code code_of(ir::op op)
{
    static const std::map<ir::op, tree_code> codes = {{ir::OP_ADD, PLUS_EXPR},
                                                      {ir::OP_SUBTRACT, MINUS_EXPR},
                                                      {ir::OP_MULTIPLY, MULT_EXPR},
                                                      {ir::OP_SHIFT_LEFT, LSHIFT_EXPR},
                                                      {ir::OP_DIVIDE, TRUNC_DIV_EXPR},
                                                      {ir::OP_FLOOR_DIVIDE, FLOOR_DIV_EXPR},
                                                      {ir::OP_SHIFT_RIGHT, RSHIFT_EXPR},
                                                      {ir::OP_MIN, MIN_EXPR},
                                                      {ir::OP_MAX, MAX_EXPR}};
    return codes.at(op);
}

/* The original may never compute it, so what could overflow must wrap. */
tree operation(const lifted_piece &lifted, const ir::expr *e)
{
    const bool wraps = e->op == ir::OP_ADD || e->op == ir::OP_SUBTRACT ||
                       e->op == ir::OP_MULTIPLY || e->op == ir::OP_SHIFT_LEFT ||
                       e->op == ir::OP_NEGATE;
    tree type = integer_type(e->type, wraps);
    tree first = fold_convert(type, value_of(lifted, e->args[0]));
    if (e->arity == 1)
        return e->op == ir::OP_NEGATE ? fold_build1(NEGATE_EXPR, type, first) : first;
    return fold_build2(code_of(e->op), type, first,
                       fold_convert(type, value_of(lifted, e->args[1])));
}

tree value_of(const lifted_piece &lifted, const ir::expr *e)
{
    tree type = integer_type(e->type, false);
    if (e->op == ir::OP_INTEGER)
        return build_int_cst(type, e->integer);
    if (e->op == ir::OP_LOAD)
        return load(type, value_of(lifted, e->args[0]));
    return fold_convert(type, e->var ? value_of(lifted, e->var) : operation(lifted, e));
}

tree declare_limit(const ir::region &r)
{
    tree decl = build_decl(UNKNOWN_LOCATION, VAR_DECL,
                           get_identifier((std::string(r.symbol) + "_limit").c_str()),
                           long_unsigned_type_node);
    DECL_EXTERNAL(decl) = TREE_PUBLIC(decl) = DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = 1;
    DECL_VISIBILITY(decl) = VISIBILITY_HIDDEN;
    DECL_VISIBILITY_SPECIFIED(decl) = 1;
    varpool_node::get_create(decl);
    return decl;
}

} // namespace

/* A negative length is a large number here, and so is a stay's pointer to what it holds. */
tree small_call_test(const lifted_piece &lifted, tree stay)
{
    const ir::appraisal &appraisal = lifted.region->appraisal;
    if (!appraisal.least_length)
        return NULL_TREE;
    tree type = long_unsigned_type_node;
    tree largest = stay ? load(type, build_fold_addr_expr(stay)) : build_zero_cst(type);
    for (int i = 0; i < appraisal.lengths.count; i++) {
        tree length = value_of(lifted, static_cast<const ir::expr *>(appraisal.lengths.items[i]));
        largest = fold_build2(MAX_EXPR, type, largest, fold_convert(type, length));
    }
    tree test = build2(LT_EXPR, boolean_type_node, largest, declare_limit(*lifted.region));
    if (!lifted.region->options.is_automatic)
        return test;
    tree floor = build_int_cst(type, std::min(appraisal.least_length, longest_tiny_loop + 1));
    return build2(TRUTH_OR_EXPR, boolean_type_node,
                  build2(LT_EXPR, boolean_type_node, unshare_expr(largest), floor), test);
}

} // namespace c2cuda
