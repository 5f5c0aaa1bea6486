#include "plugin/small-calls.h"

#include <gimplify.h>

namespace ir
{
extern "C" {
#include "passes/ir/access.h"
}
} // namespace ir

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

const ir::cell *cell_of(const ir::region &r, const ir::var *var)
{
    for (int i = 0; i < r.cells.count; i++)
        if (const auto *cell = static_cast<ir::cell *>(r.cells.items[i]); cell->initial == var)
            return cell;
    return nullptr;
}

bool is_derived(const ir::expr *e)
{
    return e->var ? e->var->kind != ir::VAR_INPUT
                  : std::any_of(e->args, e->args + e->arity, is_derived);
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
                                                      {ir::OP_MAX, MAX_EXPR},
                                                      {ir::OP_NEGATE, NEGATE_EXPR},
                                                      {ir::OP_NOT, BIT_NOT_EXPR},
                                                      {ir::OP_AND, BIT_AND_EXPR},
                                                      {ir::OP_LESS, LT_EXPR},
                                                      {ir::OP_LESS_EQUAL, LE_EXPR},
                                                      {ir::OP_GREATER, GT_EXPR},
                                                      {ir::OP_GREATER_EQUAL, GE_EXPR},
                                                      {ir::OP_EQUAL, EQ_EXPR},
                                                      {ir::OP_NOT_EQUAL, NE_EXPR}};
    return codes.at(op);
}

/* Finds the largest of a call's lengths, without branches.  A negative one is a large number. */
class measure
{
  public:
    measure(const lifted_piece &lifted, tree limit) : lifted(lifted), limit(limit)
    {
    }

    tree largest = build_zero_cst(long_unsigned_type_node);
    /* All ones if the original might not read some cell, and otherwise 0. */
    tree doubt = build_zero_cst(long_unsigned_type_node);
    bool follows_memory = false; /* What it loads decides where it loads. */

    void add(tree length)
    {
        largest = fold_build2(MAX_EXPR, word, largest, fold_convert(word, length));
    }
    tree value_of(const ir::expr *e);

  private:
    tree word = long_unsigned_type_node;
    const lifted_piece &lifted;
    tree limit;
    std::map<const ir::cell *, tree> loaded;

    tree value_of(const ir::var *var);
    tree value_of(const ir::cell &cell);
    tree operation(const ir::expr *e);
};

/* Once there is doubt, the limit is read in the place of each cell. */
tree measure::value_of(const ir::cell &cell)
{
    if (const auto known = loaded.find(&cell); known != loaded.end())
        return known->second;
    const ir::expr *place = cell.initial->definition->args[0];
    follows_memory |= !cell.is_mapped || is_derived(place);
    tree address = fold_convert(word, value_of(place));
    if (!cell.is_mapped) {
        tree is_read = fold_convert(word, value_of(cell.read_if));
        doubt = save_expr(fold_build2(BIT_IOR_EXPR, word, doubt,
                                      fold_build2(MINUS_EXPR, word, is_read, build_one_cst(word))));
    }
    if (!integer_zerop(doubt)) {
        mark_addressable(limit);
        tree change = fold_build2(BIT_XOR_EXPR, word, address,
                                  fold_convert(word, build_fold_addr_expr(limit)));
        address = fold_build2(BIT_XOR_EXPR, word, address,
                              fold_build2(BIT_AND_EXPR, word, change, doubt));
    }
    return loaded[&cell] = save_expr(load(integer_type(cell.initial->type, false), address));
}

tree measure::value_of(const ir::var *var)
{
    if (const ir::cell *cell = cell_of(*lifted.region, var))
        return value_of(*cell);
    if (var->definition)
        return value_of(var->definition);
    const auto input = std::find_if(lifted.inputs.begin(), lifted.inputs.end(),
                                    [&](const binding &b) { return b.var == var; });
    return input->as_input();
}

/* The original may never compute it, so what could overflow must wrap. */
tree measure::operation(const ir::expr *e)
{
    if (e->op == ir::OP_CONVERT || e->op == ir::OP_MEMBER)
        return value_of(e->args[0]);
    const bool wraps = e->op == ir::OP_ADD || e->op == ir::OP_SUBTRACT ||
                       e->op == ir::OP_MULTIPLY || e->op == ir::OP_SHIFT_LEFT ||
                       e->op == ir::OP_NEGATE;
    tree type = integer_type(op_compares(e->op) ? e->args[0]->type : e->type, wraps);
    tree first = fold_convert(type, value_of(e->args[0]));
    if (e->arity == 1)
        return fold_build1(code_of(e->op), type, first);
    return fold_build2(code_of(e->op), op_compares(e->op) ? boolean_type_node : type, first,
                       fold_convert(type, value_of(e->args[1])));
}

tree measure::value_of(const ir::expr *e)
{
    tree type = integer_type(e->type, false);
    if (e->op == ir::OP_INTEGER)
        return build_int_cst(type, e->integer);
    return fold_convert(type, e->var ? value_of(e->var) : operation(e));
}

} // namespace

/* A stay's pointer to what it holds counts as a length.  In a stay, memory may be out of date. */
tree small_call_test(const lifted_piece &lifted, tree stay)
{
    const ir::appraisal &appraisal = lifted.region->appraisal;
    if (!appraisal.least_length)
        return NULL_TREE;
    tree type = long_unsigned_type_node, limit = declare_limit(*lifted.region);
    measure lengths(lifted, limit);
    if (stay)
        lengths.add(load(type, build_fold_addr_expr(stay)));
    for (int i = 0; i < appraisal.lengths.count; i++)
        lengths.add(lengths.value_of(static_cast<const ir::expr *>(appraisal.lengths.items[i])));
    if (stay && lengths.follows_memory)
        return NULL_TREE;
    lengths.add(lengths.doubt);

    if (lifted.region->options.is_automatic) {
        const int floor = std::min(appraisal.least_length, longest_tiny_loop + 1);
        limit = build2(MAX_EXPR, type, limit, build_int_cst(type, floor));
    }
    return build2(LT_EXPR, boolean_type_node, lengths.largest, limit);
}

} // namespace c2cuda
