/* lift-complex.cc: values as lists of parts.  A complex number is two reals. */
#include "plugin/lifter.h"

namespace c2cuda
{

bool is_complex(tree value)
{
    const gcall *call = TREE_CODE(value) == SSA_NAME && TREE_CODE(TREE_TYPE(value)) == COMPLEX_TYPE
                            ? safe_dyn_cast<gcall *>(SSA_NAME_DEF_STMT(value))
                            : nullptr;
    return COMPLEX_FLOAT_TYPE_P(TREE_TYPE(value)) || (call && gimple_call_internal_p(call));
}

tree part_type(tree value)
{
    if (is_wide(value))
        return uint64_type_node;
    return is_complex(value) ? TREE_TYPE(TREE_TYPE(value)) : TREE_TYPE(value);
}

/* The value of any operand that is not an aggregate. */
parts lifter::load_parts(tree operand)
{
    if (!is_complex(operand) && !is_wide(operand))
        return {load(operand)};
    if (TREE_CODE(operand) == COMPLEX_CST)
        return {value(TREE_REALPART(operand)), value(TREE_IMAGPART(operand))};
    if (TREE_CODE(operand) == INTEGER_CST)
        return {value(word_of(operand, 0)), value(word_of(operand, 1))};
    if (TREE_CODE(operand) != SSA_NAME)
        return {read(place_of_part(operand, 0), part_type(operand)),
                read(place_of_part(operand, 1), part_type(operand))};
    if (!is_inside(operand))
        return {outside_part(operand, 0), outside_part(operand, 1)};
    return {expr_var(r, local(operand, 0)), expr_var(r, local(operand, 1))};
}

place lifter::place_of_part(tree reference, int index)
{
    return part_of(place_of(reference), index * int_size_in_bytes(part_type(reference)), NULL_TREE);
}

/* TARGET is in memory, or an SSA name that is set in the region.  The parts are assigned in turn,
   so the second must not read the first of TARGET. */
void lifter::assign_parts(tree target, const parts &values)
{
    if (is_bit_field(target))
        return store_bit_field(target, values[0]);
    for (int i = 0; i < static_cast<int>(values.size()); i++)
        if (TREE_CODE(target) == SSA_NAME)
            emit(expr_var(r, local(target, i)), values[i]);
        else
            write(place_of_part(target, i), part_type(target), values[i]);
}

parts lifter::zero_parts(tree like)
{
    parts zeroes(is_complex(like) || is_wide(like) ? 2 : 1, zero(type_of(part_type(like))));
    return zeroes;
}

parts lifter::complex_operation(const gassign *stmt)
{
    const tree_code code = gimple_assign_rhs_code(stmt);
    tree target = gimple_assign_lhs(stmt), type = part_type(target);
    parts left = load_parts(gimple_assign_rhs1(stmt));
    if (gimple_assign_single_p(stmt))
        return left;
    const parts right = gimple_num_ops(stmt) > 2 ? load_parts(gimple_assign_rhs2(stmt)) : left;
    const auto on_part = [&](int i) { return operation(code, type, {left[i], right[i]}); };
    /* Elsewhere the support library is built with fused operations. */
    if ((code == MULT_EXPR || code == RDIV_EXPR) && has_full_complex_range() && !r->options.is_x86)
        unsupported("complex multiplication or division on this processor");
    if (r->refusal)
        return zero_parts(target);

    switch (code) {
    case COMPLEX_EXPR:
        return {left[0], right[0]};
    case CONJ_EXPR:
        return {left[0], negation(type, left[1])};
    case MULT_EXPR:
        return complex_product({r, block, where}, left, right);
    case RDIV_EXPR:
        return complex_quotient({r, block, where}, left, right);
    case PLUS_EXPR:
    case MINUS_EXPR:
    case NEGATE_EXPR:
    case PAREN_EXPR:
    case NOP_EXPR:
    case CONVERT_EXPR:
        return {on_part(0), on_part(1)};
    default:
        unsupported("an operation on complex numbers that is not known to c2cuda");
        return zero_parts(target);
    }
}

ir::expr *lifter::operands_compared(tree_code code, tree left, tree right)
{
    if (is_wide(left))
        return wide_comparison(code, left, right);
    const parts first = load_parts(left), second = load_parts(right);
    if (first.size() == 1)
        return comparison(code, first[0], second[0]);
    return expr_binary(r, code == EQ_EXPR ? ir::OP_AND : ir::OP_OR,
                       comparison(code, first[0], second[0]),
                       comparison(code, first[1], second[1]));
}

} // namespace c2cuda
