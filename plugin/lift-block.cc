/* lift-block.cc: memset, memcpy and large assignments, as loops over elements. */
#include "plugin/lifter.h"

namespace c2cuda
{
namespace
{

/* A structure with more scalars than this moves byte by byte. */
constexpr size_t most_scalars = 16;
/* Up to this constant size, memmove and memcmp need no loop. */
constexpr HOST_WIDE_INT most_unrolled_bytes = 64;

/* The scalars of an element, which follow each other with no gap. */
using layout = std::vector<tree>;

HOST_WIDE_INT size_of(const layout &scalars)
{
    HOST_WIDE_INT size = 0;
    for (tree scalar : scalars)
        size += int_size_in_bytes(scalar);
    return size;
}

/* Is every pattern of its bytes a value that a load and a store keep? */
bool keeps_bits(tree type)
{
    const HOST_WIDE_INT size = int_size_in_bytes(type);
    if (POINTER_TYPE_P(type) || INTEGRAL_TYPE_P(type))
        return size <= 8 && TYPE_PRECISION(type) == size * BITS_PER_UNIT;
    return TYPE_MAIN_VARIANT(type) == float_type_node ||
           TYPE_MAIN_VARIANT(type) == double_type_node;
}

/* Append the scalars of TYPE.  Return false unless they are few, aligned, and all of it. */
bool add_scalars(layout &scalars, tree type)
{
    const HOST_WIDE_INT start = size_of(scalars), size = int_size_in_bytes(type);
    if (size <= 0 || scalars.size() == most_scalars)
        return false;
    if (TREE_CODE(type) == RECORD_TYPE) {
        for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
            if (TREE_CODE(field) == FIELD_DECL &&
                (DECL_BIT_FIELD_TYPE(field) || DECL_PACKED(field) ||
                 !add_scalars(scalars, TREE_TYPE(field))))
                return false;
    } else if (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(type) == COMPLEX_TYPE) {
        while (size_of(scalars) < start + size)
            if (!add_scalars(scalars, TREE_TYPE(type)))
                return false;
    } else if (keeps_bits(type) && start % size == 0) {
        scalars.push_back(TYPE_MAIN_VARIANT(type));
    }
    return size_of(scalars) == start + size;
}

/* The layout of what POINTER points to, or none. */
layout pointee_layout(tree pointer)
{
    tree type = strip_array_types(TREE_TYPE(TREE_TYPE(pointer)));
    layout scalars;
    if (!add_scalars(scalars, type))
        return {};

    const gimple *definition =
        TREE_CODE(pointer) == SSA_NAME ? SSA_NAME_DEF_STMT(pointer) : nullptr;
    tree source =
        definition && gimple_assign_single_p(definition) ? gimple_assign_rhs1(definition) : pointer;
    const HOST_WIDE_INT alignment =
        TREE_CODE(source) == ADDR_EXPR
            ? get_object_alignment(TREE_OPERAND(source, 0)) / BITS_PER_UNIT
            : TYPE_ALIGN_UNIT(type);
    const auto fits = [&](tree scalar) { return int_size_in_bytes(scalar) <= alignment; };
    return std::all_of(scalars.begin(), scalars.end(), fits) ? scalars : layout();
}

/* Is SIZE evidently a multiple of UNIT?  DEPTH limits the search. */
bool is_multiple(tree size, HOST_WIDE_INT unit, int depth)
{
    if (tree_fits_uhwi_p(size))
        return tree_to_uhwi(size) % unit == 0;
    const gassign *stmt =
        TREE_CODE(size) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(size)) : nullptr;
    if (!stmt || depth == 0 || TYPE_PRECISION(TREE_TYPE(size)) != 64)
        return false;
    const tree_code code = gimple_assign_rhs_code(stmt);
    if (code == MULT_EXPR && is_multiple(gimple_assign_rhs2(stmt), unit, depth - 1))
        return true;
    return (code == MULT_EXPR || code == SSA_NAME || CONVERT_EXPR_CODE_P(code)) &&
           INTEGRAL_TYPE_P(TREE_TYPE(gimple_assign_rhs1(stmt))) &&
           is_multiple(gimple_assign_rhs1(stmt), unit, depth - 1);
}

/* FROM is null for a fill. */
layout element_of(tree to, tree from, tree size)
{
    constexpr int deepest_factor = 6;
    layout scalars = pointee_layout(to);
    const HOST_WIDE_INT unit = size_of(scalars);
    if (unit == 0 || (from && scalars != pointee_layout(from)) ||
        !is_multiple(size, unit, deepest_factor))
        return {unsigned_char_type_node};
    return scalars;
}

bool is_small(tree size)
{
    return tree_fits_shwi_p(size) && tree_to_shwi(size) <= most_unrolled_bytes;
}

/* GCC turns some calls to memcpy into assignments of characters, which hide the real type. */
tree pointer_to(tree object)
{
    if (TREE_CODE(object) == MEM_REF && integer_zerop(TREE_OPERAND(object, 1)) &&
        int_size_in_bytes(strip_array_types(TREE_TYPE(object))) == 1)
        return TREE_OPERAND(object, 0);
    return build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(object)), object);
}

/* The value of TYPE whose every byte is BYTE. */
ir::expr *filled_with(ir::region *r, ir::type type, ir::expr *byte)
{
    const ir::type word = ir::type_integer(type_size(type), false);
    ir::expr *bits =
        expr_binary(r, ir::OP_MULTIPLY, expr_convert(r, word, expr_convert(r, ir::TYPE_U8, byte)),
                    expr_integer(r, word, 0x0101010101010101));
    if (!type_is_float(type))
        return expr_convert(r, type, bits);
    return expr_is_integer(bits, 0) ? expr_real(r, type, 0) : expr_bitcast(r, type, bits);
}

} // namespace

/* OPERAND of CALL, as the product that it is if that was computed just before.  Nothing has then
   changed the variables of its factors. */
ir::expr *lifter::size_argument(gcall *call, tree operand)
{
    gimple *product = is_inside(operand) ? SSA_NAME_DEF_STMT(operand) : nullptr;
    if (!product || !is_gimple_assign(product) || gimple_assign_rhs_code(product) != MULT_EXPR)
        return value(operand);
    for (gimple_stmt_iterator at = gsi_for_stmt(product); !gsi_end_p(at); gsi_next_nondebug(&at)) {
        if (gsi_stmt(at) == call) {
            ir::expr *left = value(gimple_assign_rhs1(product));
            return expr_binary(r, ir::OP_MULTIPLY, left, value(gimple_assign_rhs2(product)));
        }
        tree set = gimple_get_lhs(gsi_stmt(at));
        if (set && TREE_CODE(set) == SSA_NAME && SSA_NAME_VAR(set))
            break;
    }
    return value(operand);
}

void lifter::lift_block_call(gcall *call, bool is_copy)
{
    tree to = gimple_call_arg(call, 0), source = gimple_call_arg(call, 1);
    tree size = gimple_call_arg(call, 2);
    const block_move move = {is_copy ? "'memcpy'" : "'memset'", is_copy, value(to), value(source),
                             size_argument(call, size)};
    lift_block_move(move, element_of(to, is_copy ? source : NULL_TREE, size));
    if (tree result = gimple_call_lhs(call))
        assign_parts(result, {move.to});
}

/* A few scalars are all loaded first.  Otherwise the copy starts at the end that is safe. */
void lifter::lift_memmove(gcall *call)
{
    tree to = gimple_call_arg(call, 0), from = gimple_call_arg(call, 1);
    tree size = gimple_call_arg(call, 2);
    block_move move = {"'memmove'", true, value(to), value(from), size_argument(call, size)};
    const layout scalars = element_of(to, from, size);
    if (is_small(size)) {
        std::vector<std::pair<ir::expr *, ir::expr *>> moves;
        for (HOST_WIDE_INT offset = 0; offset < tree_to_shwi(size);) {
            const ir::type type = type_of(scalars[moves.size() % scalars.size()]);
            moves.emplace_back(expr_load(r, type, offset_by(move.to, offset)),
                               held(expr_load(r, type, offset_by(move.source, offset))));
            offset += type_size(type);
        }
        for (const auto &[target, loaded] : moves)
            emit(target, loaded);
    } else {
        const cursor at = {r, block, where};
        const term goes_up = {&at, held(expr_binary(r, ir::OP_LESS, move.source, move.to))};
        only_if(!goes_up, [&] { lift_block_move(move, scalars); });
        move.is_backwards = true;
        only_if(goes_up, [&] { lift_block_move(move, scalars); });
    }
    if (tree result = gimple_call_lhs(call))
        assign_parts(result, {move.to});
}

/* The difference of the first bytes that differ, in a call to memcmp.  Null if there are many. */
ir::expr *lifter::compared_bytes(const gcall *call)
{
    tree size = gimple_call_arg(call, 2);
    if (!is_small(size))
        return nullptr;
    ir::expr *order = held(zero(ir::TYPE_I32));
    for (HOST_WIDE_INT offset = 0; offset < tree_to_shwi(size); offset++) {
        const auto byte = [&](unsigned i) {
            ir::expr *at = offset_by(value(gimple_call_arg(call, i)), offset);
            return expr_convert(r, ir::TYPE_I32, expr_load(r, ir::TYPE_U8, at));
        };
        ir::expr *left = byte(0),
                 *difference = held(expr_binary(r, ir::OP_SUBTRACT, left, byte(1)));
        order =
            held(expr_select(r, comparison(NE_EXPR, order, zero(ir::TYPE_I32)), order, difference));
    }
    return order;
}

/* Without SOURCE, TARGET is filled with zeroes. */
void lifter::lift_large_assignment(tree target, tree source)
{
    tree size = TYPE_SIZE_UNIT(TREE_TYPE(target));
    const block_move move = {source ? "the copy" : "the initialisation", source != NULL_TREE,
                             place_of(target).address,
                             source ? place_of(source).address : zero(ir::TYPE_U8), value(size)};
    if (!r->refusal)
        lift_block_move(
            move, element_of(pointer_to(target), source ? pointer_to(source) : NULL_TREE, size));
}

/* An argument or a result of TYPE. */
void lifter::lift_large_copy(const place &to, const place &from, tree type)
{
    layout scalars = {};
    tree element = type;
    while (TREE_CODE(element) == RECORD_TYPE && TYPE_FIELDS(element) &&
           !DECL_CHAIN(TYPE_FIELDS(element)))
        element = strip_array_types(TREE_TYPE(TYPE_FIELDS(element)));
    if (!add_scalars(scalars, element) || int_size_in_bytes(type) % size_of(scalars) != 0 ||
        std::min(to.alignment, from.alignment) < TYPE_ALIGN_UNIT(element))
        scalars = {unsigned_char_type_node};
    lift_block_move({"the copy", true, to.address, from.address, value(TYPE_SIZE_UNIT(type))},
                    scalars);
}

/* Clear SIZE bytes at POINTER.  FACTOR divides SIZE. */
void lifter::lift_clearing(tree pointer, ir::expr *size, tree factor)
{
    lift_block_move({"'calloc'", false, value(pointer), zero(ir::TYPE_U8), size},
                    element_of(named_copy(pointer), NULL_TREE, factor));
}

void lifter::lift_block_move(const block_move &move, const std::vector<tree> &scalars)
{
    const HOST_WIDE_INT unit = size_of(scalars);
    if (r->refusal)
        return;
    ir::expr *count =
        signed_size(r, exact_quotient(move.size, expr_integer(r, move.size->type, unit)));
    ir::expr *counter = expr_var(r, var_new(r, ir::VAR_LOCAL, ir::TYPE_I64, nullptr));
    lifted.implied_loops[static_cast<location_t>(where.handle)] = move.title;

    emit(counter, expr_index(r, 0));
    ir::block *const test = block_new(r), *const body = block_new(r), *const rest = block_new(r);
    block->next[0] = body->next[0] = test;
    block = test;
    branch(expr_binary(r, ir::OP_LESS, counter, count), body, rest);

    block = body;
    ir::expr *index = move.is_backwards
                          ? expr_binary(r, ir::OP_SUBTRACT, offset_by(count, -1), counter)
                          : counter;
    ir::expr *offset = expr_binary(r, ir::OP_MULTIPLY, index, expr_index(r, unit));
    std::vector<std::pair<ir::expr *, ir::expr *>> moves;
    for (tree scalar : scalars) {
        const ir::type type = type_of(scalar);
        const auto in = [&](ir::expr *base) {
            return expr_load(r, type, expr_binary(r, ir::OP_ADD, base, offset));
        };
        moves.emplace(move.is_backwards ? moves.begin() : moves.end(), in(move.to),
                      move.is_copy ? in(move.source) : filled_with(r, type, move.source));
        offset = offset_by(offset, type_size(type));
    }
    for (const auto &[target, source] : moves)
        emit(target, source);
    emit(counter, offset_by(counter, 1));
    block = rest;
}

} // namespace c2cuda
