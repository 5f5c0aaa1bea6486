/* lift-memory.cc: assignments, and the objects and addresses that they reach. */
#include "plugin/lifter.h"

#include <gimple-fold.h>
#include <gimple-walk.h>

#include "plugin/layout.h"
#include "plugin/omp-fork.h"

namespace c2cuda
{
namespace
{

/* Up to this size an aggregate is copied with one statement for each scalar in it. */
constexpr HOST_WIDE_INT largest_copy = 512;

bool is_large(tree object)
{
    return AGGREGATE_TYPE_P(TREE_TYPE(object)) &&
           int_size_in_bytes(TREE_TYPE(object)) > largest_copy;
}

/* The size of the loads and stores that a scalar of SIZE bytes at AT takes. */
int unit_of(const place &at, int size)
{
    return static_cast<int>(std::min<unsigned HOST_WIDE_INT>(at.alignment, size));
}

std::string member_spelling(const std::string &base, const char *separator, tree field)
{
    return DECL_NAME(field) ? base + separator + IDENTIFIER_POINTER(DECL_NAME(field)) : base;
}

std::vector<tree> fields_of(tree type)
{
    std::vector<tree> fields;
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL && int_size_in_bytes(TREE_TYPE(field)) > 0)
            fields.push_back(field);
    return fields;
}

bool has_separate_fields(tree type)
{
    if (TREE_CODE(type) != RECORD_TYPE || TYPE_REVERSE_STORAGE_ORDER(type))
        return false;
    const std::vector<tree> fields = fields_of(type);
    return std::none_of(fields.begin(), fields.end(), [](tree field) {
        return DECL_BIT_FIELD_TYPE(field) || DECL_PACKED(field);
    });
}

/* An external structure may end in a flexible array that its type leaves out, and a weak
   object may not be there at all. */
int64_t object_size(tree object)
{
    if (TREE_CODE(object) == STRING_CST)
        return TREE_STRING_LENGTH(object);
    if (!tree_fits_shwi_p(DECL_SIZE_UNIT(object)) ||
        (DECL_EXTERNAL(object) && (RECORD_OR_UNION_TYPE_P(TREE_TYPE(object)) || DECL_WEAK(object))))
        return 0;
    return tree_to_shwi(DECL_SIZE_UNIT(object));
}

void describe_object(ir::var *var, tree object)
{
    var->is_object = true;
    var->object_size = object_size(object);
    var->wants_shared = DECL_P(object) && var->kind == ir::VAR_INPUT &&
                        lookup_attribute("c2cuda shared", DECL_ATTRIBUTES(object));
}

/* Two names for one object must not look like two objects. */
tree without_alias(tree object)
{
    if (!VAR_P(object) || !is_global_var(object))
        return object;
    varpool_node *node = varpool_node::get(object);
    const varpool_node *target = node ? node->ultimate_alias_target() : nullptr;
    return target ? target->decl : object;
}

bool add_mention(gimple *, tree operand, tree, void *mentioned)
{
    static_cast<std::set<tree> *>(mentioned)->insert(get_base_address(operand));
    return false;
}

/* An object's whole life is in PART if its scope ends there, or if it is a temporary of one
   expression. */
own_objects find_own_objects(const piece &part)
{
    std::set<tree> inside, outside, ended;
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, cfun) {
        std::set<tree> *mentioned = part.contains(bb) ? &inside : &outside;
        for (gphi_iterator at = gsi_start_phis(bb); !gsi_end_p(at); gsi_next(&at))
            walk_stmt_load_store_addr_ops(at.phi(), mentioned, nullptr, nullptr, add_mention);
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(bb); !gsi_end_p(at);
             gsi_next_nondebug(&at)) {
            gimple *stmt = gsi_stmt(at);
            if (!gimple_clobber_p(stmt))
                walk_stmt_load_store_addr_ops(stmt, mentioned, add_mention, add_mention,
                                              add_mention);
            else if (part.contains(bb))
                ended.insert(gimple_assign_lhs(stmt));
        }
    }

    own_objects found;
    for (tree object : inside)
        if (object && VAR_P(object) && !is_global_var(object) && !outside.count(object))
            found[object] =
                ended.count(object) || (!DECL_NAME(object) && !TREE_ADDRESSABLE(object));
    return found;
}

/* The assignment that computes VALUE, seen through copies, or null. */
const gassign *computation_of(tree value)
{
    const gassign *assignment =
        TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value)) : nullptr;
    return assignment && gimple_assign_rhs_code(assignment) == SSA_NAME
               ? computation_of(gimple_assign_rhs1(assignment))
               : assignment;
}

/* The constant that ASSIGNMENT applies by the operation CODE, or else 0. */
unsigned HOST_WIDE_INT constant_applied(const gassign *assignment, tree_code code)
{
    if (!assignment || gimple_assign_rhs_code(assignment) != code)
        return 0;
    tree operand = gimple_assign_rhs2(assignment);
    return tree_fits_uhwi_p(operand) ? tree_to_uhwi(operand) : 0;
}

/* If QUOTIENT comes from a division by UNIT, a power of two, that leaves no remainder, return the
   dividend.  Newer versions of GCC write that division as a shift. */
tree exact_dividend(tree quotient, unsigned unit)
{
    if (TREE_CODE(quotient) != SSA_NAME)
        return NULL_TREE;
    const gassign *division = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(quotient));
    if (constant_applied(division, EXACT_DIV_EXPR) == unit)
        return gimple_assign_rhs1(division);
    if (unit <= 1 || constant_applied(division, RSHIFT_EXPR) != unsigned(exact_log2(unit)))
        return NULL_TREE;
    tree dividend = gimple_assign_rhs1(division);
    const unsigned HOST_WIDE_INT factor = constant_applied(computation_of(dividend), MULT_EXPR);
    return factor && factor % unit == 0 ? dividend : NULL_TREE;
}

} // namespace

std::string spelling(tree reference)
{
    if (const char *name = user_name(reference))
        return name;
    if (TREE_CODE(reference) == SSA_NAME) {
        const gimple *definition = SSA_NAME_DEF_STMT(reference);
        const std::string text =
            gimple_assign_load_p(definition) ? spelling(gimple_assign_rhs1(definition)) : "";
        return text[0] == '.' || text[0] == '-' ? "" : text;
    }
    if (TREE_CODE(reference) != COMPONENT_REF)
        return "";

    tree base = TREE_OPERAND(reference, 0), field = TREE_OPERAND(reference, 1);
    while (TREE_CODE(base) == COMPONENT_REF && !DECL_NAME(TREE_OPERAND(base, 1)))
        base = TREE_OPERAND(base, 0);
    if (TREE_CODE(base) != MEM_REF)
        return member_spelling(spelling(base), ".", field);
    const bool is_plain = integer_zerop(TREE_OPERAND(base, 1));
    return member_spelling(is_plain ? spelling(TREE_OPERAND(base, 0)) : "", "->", field);
}

ir::expr *signed_size(ir::region *r, ir::expr *e)
{
    if (e->type == ir::TYPE_U64 && e->op == ir::OP_CONVERT && !type_is_float(e->args[0]->type))
        return signed_size(r, e->args[0]);
    if (e->type == ir::TYPE_U64 &&
        (e->op == ir::OP_ADD || e->op == ir::OP_SUBTRACT || e->op == ir::OP_MULTIPLY))
        return expr_binary(r, e->op, signed_size(r, e->args[0]), signed_size(r, e->args[1]));
    return expr_convert(r, ir::TYPE_I64, e);
}

tree constant_at(tree reference)
{
    tree base = get_base_address(reference);
    if (!base || !VAR_P(base) || !TREE_READONLY(base) || !is_global_var(base) ||
        TREE_THIS_VOLATILE(reference))
        return NULL_TREE;
    tree constant = fold_const_aggregate_ref(reference);
    if (!constant || !useless_type_conversion_p(TREE_TYPE(reference), TREE_TYPE(constant)))
        return NULL_TREE;
    return TREE_CODE(constant) == INTEGER_CST || TREE_CODE(constant) == REAL_CST ||
                   is_function_address(constant)
               ? constant
               : NULL_TREE;
}

void lifter::lift_assignment(gassign *stmt)
{
    tree target = gimple_assign_lhs(stmt), source = gimple_assign_rhs1(stmt);
    if (here->caller && VAR_P(target) && is_global_var(target) && user_name(target))
        lifted.hidden_state[user_name(target)] = function_name(here->fun->decl);
    if (gimple_clobber_p(stmt)) {
        if (DECL_P(target) && is_private(target) && !TREE_THIS_VOLATILE(target))
            forget(storage_for(target));
    } else if (TREE_TYPE(target) == bitsizetype) {
        /* GCC computes the size in bits of each variable-length type, and never uses it. */
    } else if (TREE_CODE(source) == CONSTRUCTOR && CONSTRUCTOR_NELTS(source) == 0) {
        clear(target);
    } else if (is_large(target)) {
        lift_large_assignment(target, source);
    } else if (AGGREGATE_TYPE_P(TREE_TYPE(target))) {
        const place from = place_of(source);
        copy(place_of(target), from, TREE_TYPE(target));
    } else if (is_complex(target)) {
        assign_parts(target, complex_operation(stmt));
    } else if (const tree_code code = gimple_assign_rhs_code(stmt);
               (is_complex(source) || is_wide(source)) && TREE_CODE_CLASS(code) == tcc_comparison) {
        assign_parts(target, {operands_compared(code, source, gimple_assign_rhs2(stmt))});
    } else if (is_wide(target) || is_wide(source)) {
        assign_parts(target, wide_operation(stmt));
    } else if (gimple_assign_single_p(stmt)) {
        assign_parts(target, {load(source)});
    } else {
        std::vector<ir::expr *> operands;
        for (unsigned i = 1; i < gimple_num_ops(stmt); i++)
            operands.push_back(load(gimple_op(stmt, i)));
        assign_parts(target, {operation(code, TREE_TYPE(target), operands)});
    }
}

void lifter::clear(tree target)
{
    if (is_large(target))
        lift_large_assignment(target, NULL_TREE);
    else if (AGGREGATE_TYPE_P(TREE_TYPE(target)))
        copy(place_of(target), std::nullopt, TREE_TYPE(target));
    else
        assign_parts(target, zero_parts(target));
}

/* The value of any scalar operand, in memory or not. */
ir::expr *lifter::load(tree reference)
{
    const tree_code code = TREE_CODE(reference);
    if (COMPARISON_CLASS_P(reference)) /* Before GCC 13, the first operand of a COND_EXPR. */
        return operands_compared(code, TREE_OPERAND(reference, 0), TREE_OPERAND(reference, 1));
    if ((code == REALPART_EXPR || code == IMAGPART_EXPR) && is_complex(TREE_OPERAND(reference, 0)))
        return load_parts(TREE_OPERAND(reference, 0))[code == IMAGPART_EXPR];
    if (!DECL_P(reference) && !REFERENCE_CLASS_P(reference))
        return value(reference);
    if (tree constant = constant_at(reference))
        return value(constant);
    if (ir::expr *table = loaded_character_table(reference))
        return table;
    if (is_bit_field(reference))
        return load_bit_field(reference);
    tree base = get_base_address(reference);
    if (base &&
        (TREE_CODE(base) == SSA_NAME || (CONSTANT_CLASS_P(base) && TREE_CODE(base) != STRING_CST)))
        return reinterpreted(reference);
    return read(place_of(reference), TREE_TYPE(reference));
}

/* CONVERSION reads all or some of the bits of a value that is not in memory. */
ir::expr *lifter::reinterpreted(tree conversion)
{
    ir::expr *bits = value(get_base_address(conversion));
    const ir::type type = type_of(TREE_TYPE(conversion));
    if (TREE_CODE(conversion) != VIEW_CONVERT_EXPR || type_size(type) != type_size(bits->type) ||
        type == ir::TYPE_LONG_DOUBLE || type == ir::TYPE_BOOL)
        return unsupported("some of the bits of a variable as a value of another type");
    return expr_bitcast(r, type, bits);
}

/* A scalar that may be misaligned is put together from the units that are not. */
ir::expr *lifter::read(const place &at, tree type)
{
    const ir::type scalar = type_of(type);
    const int size = type_size(scalar), unit = unit_of(at, size);
    if (unit == size) {
        ir::expr *load = expr_load(r, scalar, at.address);
        if (POINTER_TYPE_P(type) && RECORD_OR_UNION_TYPE_P(TREE_TYPE(type)))
            load->layout = layout_of(r, TREE_TYPE(type), true);
        return load;
    }
    if (scalar == ir::TYPE_LONG_DOUBLE || BYTES_BIG_ENDIAN)
        return unsupported("packed or misaligned data of this type");

    const cursor end = {r, block, where};
    const auto piece = [&](int offset) {
        const term bits = {
            &end, expr_load(r, ir::type_integer(unit, false), offset_by(at.address, offset))};
        return bits.as(ir::type_integer(size, false)) << (offset * BITS_PER_UNIT);
    };
    term whole = piece(0);
    for (int offset = unit; offset < size; offset += unit)
        whole = whole | piece(offset);
    return expr_bitcast(r, scalar, whole.e);
}

void lifter::write(const place &at, tree type, ir::expr *value)
{
    ir::expr *const target = read(at, type);
    const int size = type_size(target->type), unit = unit_of(at, size);
    if (unit == size || r->refusal)
        return emit(target, value);

    const cursor end = {r, block, where};
    const term whole = {&end, held(expr_bitcast(r, ir::type_integer(size, false),
                                                expr_convert(r, target->type, value)))};
    for (int offset = 0; offset < size; offset += unit)
        emit(expr_load(r, ir::type_integer(unit, false), offset_by(at.address, offset)),
             (whole >> (offset * BITS_PER_UNIT)).e);
}

place lifter::place_of(tree reference)
{
    const std::string text = spelling(reference);
    if (TREE_THIS_VOLATILE(reference)) {
        const std::string name = text.empty() ? spelling(get_base_address(reference)) : text;
        give_up(ir::WHY_VOLATILE, name.empty() ? "it accesses volatile memory"
                                               : "it accesses '" + name + "', which is volatile");
    }
    if (reverse_storage_order_for_component_p(reference))
        unsupported("data in the reverse byte order");
    ir::expr *start = address(reference);
    return {start, r->refusal ? 1 : get_object_alignment(reference) / BITS_PER_UNIT, text};
}

ir::expr *lifter::address(tree reference)
{
    if (!ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference))))
        return unsupported("another address space");
    switch (TREE_CODE(reference)) {
    case VAR_DECL:
    case PARM_DECL:
    case RESULT_DECL:
    case STRING_CST:
        return object_address(reference);
    case MEM_REF:
        return offset_by(value(TREE_OPERAND(reference, 0)),
                         static_cast<HOST_WIDE_INT>(TREE_INT_CST_LOW(TREE_OPERAND(reference, 1))));
    case ARRAY_REF:
        return element_address(reference);
    case COMPONENT_REF:
        return member_address(reference);
    case VIEW_CONVERT_EXPR:
        return address(TREE_OPERAND(reference, 0));
    case BIT_FIELD_REF: { /* When optimising, GCC merges tests of neighbouring members. */
        const HOST_WIDE_INT first = tree_to_shwi(TREE_OPERAND(reference, 2));
        if (first % BITS_PER_UNIT != 0)
            return unsupported("a bit-field");
        return offset_by(address(TREE_OPERAND(reference, 0)), first / BITS_PER_UNIT);
    }
    case REALPART_EXPR:
        return address(TREE_OPERAND(reference, 0));
    case IMAGPART_EXPR:
        return offset_by(address(TREE_OPERAND(reference, 0)),
                         int_size_in_bytes(TREE_TYPE(reference)));
    case FUNCTION_DECL:
        return function_address(reference);
    case LABEL_DECL:
        return unsupported("the address of a label");
    default:
        return unsupported("a kind of memory reference that is not known to c2cuda");
    }
}

ir::expr *lifter::element_address(tree reference)
{
    ir::expr *base = address(TREE_OPERAND(reference, 0));
    ir::expr *index = expr_convert(r, ir::TYPE_I64, value(TREE_OPERAND(reference, 1)));
    ir::expr *size = signed_size(r, element_size(reference));
    return expr_binary(r, ir::OP_ADD, base, expr_binary(r, ir::OP_MULTIPLY, index, size));
}

/* A size that varies is an operand of the reference, in units of the element's alignment. */
ir::expr *lifter::element_size(tree reference)
{
    tree element = TREE_TYPE(TREE_TYPE(TREE_OPERAND(reference, 0)));
    tree units = TREE_OPERAND(reference, 3);
    if (!units)
        return value(TYPE_SIZE_UNIT(element));

    const unsigned unit = TYPE_ALIGN_UNIT(element);
    if (tree bytes = exact_dividend(units, unit); bytes && is_inside(units))
        return value(bytes);
    ir::expr *count = value(units);
    return expr_binary(r, ir::OP_MULTIPLY, count, expr_integer(r, count->type, unit));
}

ir::expr *lifter::member_address(tree reference)
{
    tree field = TREE_OPERAND(reference, 1);
    if (!tree_fits_shwi_p(DECL_FIELD_OFFSET(field)))
        return unsupported("a structure of variable size");
    ir::expr *start = offset_by(address(TREE_OPERAND(reference, 0)), int_byte_position(field));
    return DECL_NAME(field) ? expr_member(r, start, spelling(reference).c_str()) : start;
}

ir::expr *lifter::offset_by(ir::expr *base, HOST_WIDE_INT bytes)
{
    return expr_binary(r, ir::OP_ADD, base, expr_index(r, bytes));
}

ir::expr *lifter::object_address(tree object)
{
    if (VAR_P(object) && DECL_HARD_REGISTER(object))
        return unsupported(quoted_name(object) + ", which is tied to a register");
    if (is_private(object))
        return expr_var(r, storage_for(object));

    tree target = without_alias(object);
    ir::expr *&known = outside_values[target];
    if (!known) {
        const char *name = user_name(object);
        known = expr_var(r, new_input(target, ir::TYPE_POINTER, name ? name : "literal"));
        describe_object(known->var, target);
        known->var->is_unshared = own && own->count(target);
        known->var->is_stand_in = is_stand_in(target, part);
    }
    note_regrouping(object, known->var);
    return known;
}

bool lifter::is_private(tree decl)
{
    if (!DECL_P(decl) || is_global_var(decl))
        return false;
    if (here->caller)
        return true;
    if (!own)
        own = find_own_objects(part);
    return own->count(decl) && own->at(decl);
}

ir::var *lifter::storage_for(tree decl)
{
    for (const binding &known : here->storage)
        if (known.value == decl)
            return known.var;
    if (!tree_fits_shwi_p(DECL_SIZE_UNIT(decl)))
        unsupported("a local object of variable size");

    const char *name = user_name(decl);
    ir::var *var = var_new(r, ir::VAR_STORAGE, ir::TYPE_POINTER, name ? name : "temporary");
    describe_object(var, decl);
    here->storage.push_back({decl, var});
    all_storage.push_back({decl, var});
    return var;
}

void lifter::forget(ir::var *storage)
{
    ir::stmt *stmt = stmt_new(r, ir::STMT_FORGET, where);
    stmt->var = storage;
    block_append(block, stmt);
}

/* Copy an object of TYPE scalar by scalar, or without FROM fill it with zeroes. */
void lifter::copy(const place &to, const std::optional<place> &from, tree type)
{
    const auto copy_part = [&](HOST_WIDE_INT offset, tree part_type, tree field) {
        copy(part_of(to, offset, field),
             from ? std::optional(part_of(*from, offset, field)) : std::nullopt, part_type);
    };
    const HOST_WIDE_INT size = int_size_in_bytes(type);
    if (size < 0 || (size > largest_copy && !from)) {
        unsupported("an array or structure of variable size as a whole");
    } else if (size > largest_copy) {
        lift_large_copy(to, *from, type);
    } else if (!AGGREGATE_TYPE_P(type) && !COMPLEX_FLOAT_TYPE_P(type)) {
        write(to, type, from ? read(*from, type) : zero(type_of(type)));
    } else if (has_separate_fields(type)) {
        for (tree field : fields_of(type))
            copy_part(int_byte_position(field), TREE_TYPE(field), field);
    } else {
        /* A union or the like has no one division into scalars, so it moves as integers. */
        tree element = !RECORD_OR_UNION_TYPE_P(type)
                           ? TREE_TYPE(type)
                           : build_nonstandard_integer_type(std::min(TYPE_ALIGN(type), 64U), 1);
        for (HOST_WIDE_INT offset = 0; offset < size; offset += int_size_in_bytes(element))
            copy_part(offset, element, NULL_TREE);
    }
}

/* The member FIELD of WHOLE, or without one an element. */
place lifter::part_of(const place &whole, HOST_WIDE_INT offset, tree field)
{
    place inner = {offset_by(whole.address, offset), least_bit_hwi(whole.alignment | offset), ""};
    if (field && DECL_NAME(field)) {
        inner.spelling = member_spelling(whole.spelling, ".", field);
        inner.address = expr_member(r, inner.address, inner.spelling.c_str());
    }
    return inner;
}

} // namespace c2cuda
