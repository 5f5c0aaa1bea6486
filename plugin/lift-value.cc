/* lift-value.cc: types, constants and SSA names. */
#include "plugin/lifter.h"

#include <calls.h>

#include "plugin/layout.h"

#include "plugin/flags.h"

namespace c2cuda
{
namespace
{

/* How far the definitions of a value from outside are followed. */
constexpr int deepest_definition = 32;

std::optional<ir::type> integer_type(tree type)
{
    const unsigned bits = TYPE_PRECISION(type);
    const HOST_WIDE_INT bytes = int_size_in_bytes(type);
    if (bits == 1 && bytes == 1 && TYPE_UNSIGNED(type))
        return ir::TYPE_BOOL;
    if (bits > 64 || bits != bytes * BITS_PER_UNIT)
        return std::nullopt;
    return ir::type_integer(static_cast<int>(bytes), !TYPE_UNSIGNED(type));
}

std::optional<ir::type> floating_type(tree type)
{
    const machine_mode mode = TYPE_MODE(type);
    if (mode == TYPE_MODE(float_type_node))
        return ir::TYPE_F32;
    if (mode == TYPE_MODE(double_type_node))
        return ir::TYPE_F64;
    /* The child compiler has this target's default format, as the plugin does. */
    if (mode == TYPE_MODE(long_double_type_node) && REAL_MODE_FORMAT(mode)->p == LDBL_MANT_DIG)
        return ir::TYPE_LONG_DOUBLE;
    return std::nullopt;
}

std::string describe_type(tree type)
{
    if (POINTER_TYPE_P(type))
        return "a pointer to another address space";
    if (TREE_CODE(type) == COMPLEX_TYPE)
        return COMPLEX_FLOAT_TYPE_P(type) ? "the bits of a complex number as another type"
                                          : "complex integers";
    if (VECTOR_TYPE_P(type))
        return "a vector type";
    if (DECIMAL_FLOAT_TYPE_P(type))
        return "decimal floating point";
    if (INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) < 64)
        return "a variable that has the type of a bit-field";
    if (!INTEGRAL_TYPE_P(type) && !SCALAR_FLOAT_TYPE_P(type))
        return "a type that is neither a number nor a pointer";
    return "a " + std::to_string(TYPE_PRECISION(type)) + "-bit " +
           (INTEGRAL_TYPE_P(type) ? "integer" : "floating-point") + " type";
}

/* Can OPERAND stand in a piece for the name that is computed from it? */
bool is_movable(tree operand)
{
    if (!scalar_type(TREE_TYPE(operand)))
        return false;
    if (TREE_CODE(operand) == SSA_NAME)
        return !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(operand);
    if (TREE_CODE(operand) == ADDR_EXPR)
        return VAR_P(get_base_address(TREE_OPERAND(operand, 0))) &&
               is_gimple_min_invariant(operand);
    return TREE_CODE(operand) == INTEGER_CST ||
           (TREE_CODE(operand) == REAL_CST && !real_isnan(TREE_REAL_CST_PTR(operand)));
}

bool is_copy(const gassign *stmt)
{
    tree source = gimple_assign_rhs1(stmt);
    return (gimple_assign_single_p(stmt) || CONVERT_EXPR_CODE_P(gimple_assign_rhs_code(stmt))) &&
           scalar_type(TREE_TYPE(source)) == scalar_type(TREE_TYPE(gimple_assign_lhs(stmt)));
}

/* Is it the kind of arithmetic that GCC computes the sizes of variable-length arrays with? */
bool is_size_arithmetic(const gassign *stmt)
{
    if (user_name(gimple_assign_lhs(stmt)) ||
        !INTEGRAL_TYPE_P(TREE_TYPE(gimple_assign_lhs(stmt))) ||
        !INTEGRAL_TYPE_P(TREE_TYPE(gimple_assign_rhs1(stmt))))
        return false;
    const tree_code code = gimple_assign_rhs_code(stmt);
    return CONVERT_EXPR_CODE_P(code) || code == PLUS_EXPR || code == MINUS_EXPR ||
           code == MULT_EXPR ||
           (code == EXACT_DIV_EXPR && TREE_CODE(gimple_assign_rhs2(stmt)) == INTEGER_CST);
}

/* Is it like the "i = j + 1" that starts a loop of PART, which uses that "j" too? */
bool is_first_value(const gassign *stmt, const piece &part)
{
    const tree_code code = gimple_assign_rhs_code(stmt);
    tree base = gimple_assign_rhs1(stmt);
    use_operand_p use = nullptr;
    gimple *user = nullptr;
    return (code == PLUS_EXPR || code == MINUS_EXPR) && TREE_CODE(base) == SSA_NAME &&
           TREE_CODE(gimple_assign_rhs2(stmt)) == INTEGER_CST &&
           single_imm_use(gimple_assign_lhs(stmt), &use, &user) && is_a<gphi *>(user) &&
           part.contains(user) && is_used_inside(base, part);
}

} // namespace

std::optional<ir::type> scalar_type(tree type)
{
    if (POINTER_TYPE_P(type) && ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(type))))
        return ir::TYPE_POINTER;
    if (INTEGRAL_TYPE_P(type))
        return integer_type(type);
    return SCALAR_FLOAT_TYPE_P(type) ? floating_type(type) : std::nullopt;
}

bool is_undefined(tree name)
{
    return SSA_NAME_IS_DEFAULT_DEF(name) &&
           (!SSA_NAME_VAR(name) || TREE_CODE(SSA_NAME_VAR(name)) != PARM_DECL);
}

/* GCC calls the address of a variable-length array, or a loaded copy of a global, "name.N". */
std::string input_name(tree name)
{
    if (!SSA_NAME_IDENTIFIER(name))
        return "";
    const char *full = IDENTIFIER_POINTER(SSA_NAME_IDENTIFIER(name));
    const std::string stem(full, strcspn(full, "."));
    return stem == "iftmp" ? "" : stem;
}

std::string quoted_name(tree value)
{
    const char *name = user_name(value);
    return name ? std::string("'") + name + "'" : "a value";
}

ir::type lifter::type_of(tree type)
{
    const std::optional<ir::type> found = scalar_type(type);
    if (!found)
        return unsupported(describe_type(type))->type;
    if (const char *obstacle = type_is_float(*found) ? floating_point_obstacle() : nullptr)
        give_up(ir::WHY_FLAGS, obstacle);
    return *found;
}

ir::expr *lifter::zero(ir::type type)
{
    return type_is_float(type) ? expr_real(r, type, 0) : expr_integer(r, type, 0);
}

/* OPERAND is a constant, an SSA name or an address. */
ir::expr *lifter::value(tree operand)
{
    const ir::type type = holder_of(TREE_TYPE(operand));
    if (r->refusal)
        return zero(type);
    switch (TREE_CODE(operand)) {
    case INTEGER_CST:
        return expr_integer(r, type, static_cast<int64_t>(TREE_INT_CST_LOW(operand)));
    case REAL_CST:
        return real_constant(operand);
    case ADDR_EXPR:
        return address(TREE_OPERAND(operand, 0));
    case SSA_NAME:
        return is_inside(operand) ? expr_var(r, local(operand)) : outside_value(operand, 0);
    default:
        return unsupported("an operand that is not known to c2cuda");
    }
}

ir::expr *lifter::real_constant(tree constant)
{
    const REAL_VALUE_TYPE *real = TREE_REAL_CST_PTR(constant);
    if (real_isnan(real) && (!real->canonical || real->signalling))
        return unsupported("a NaN with a payload");
    char text[128]; /* Holds all of the digits, and "+Inf" or "-NaN" in a form that C reads. */
    real_to_hexadecimal(text, real, sizeof text, 0, 1);
    const long double nan = real_isneg(real) ? -__builtin_nanl("") : __builtin_nanl("");
    return expr_real(r, type_of(TREE_TYPE(constant)),
                     real_isnan(real) ? nan : strtold(text, nullptr));
}

/* Is NAME an SSA name that gets its value in the region? */
bool lifter::is_inside(tree name) const
{
    if (TREE_CODE(name) != SSA_NAME || is_undefined(name))
        return false;
    return here->caller || part.contains(SSA_NAME_DEF_STMT(name));
}

tree lifter::web_of(tree name)
{
    std::map<tree, tree> &parents = here->web_parent;
    tree root = name;
    for (auto up = parents.find(root); up != parents.end(); up = parents.find(root))
        root = up->second;
    if (root != name)
        parents[name] = root;
    return root;
}

void lifter::join_webs(basic_block bb)
{
    for (gphi_iterator at = gsi_start_phis(bb); !gsi_end_p(at); gsi_next(&at)) {
        tree result = gimple_phi_result(at.phi());
        for (unsigned i = 0; !virtual_operand_p(result) && i < gimple_phi_num_args(at.phi()); i++) {
            tree argument = gimple_phi_arg_def(at.phi(), i);
            if (!is_inside(argument))
                continue;
            tree root = web_of(result), other = web_of(argument);
            if (root != other)
                here->web_parent[other] = root;
        }
    }
}

/* INDEX is 1 for the imaginary part of a complex NAME. */
ir::var *lifter::local(tree name, int index)
{
    ir::var *&var = here->locals[{web_of(name), index}];
    if (!var)
        var = var_new(r, ir::VAR_LOCAL, holder_of(part_type(name)), user_name(name));
    note_regrouping(SSA_NAME_VAR(name), var);
    return var;
}

void lifter::note_regrouping(tree decl, ir::var *var)
{
    if (decl && DECL_P(decl) && given.regrouped.count(DECL_UID(decl)))
        list_add_once(r->arena, &r->regrouped, var);
}

ir::expr *lifter::outside_value(tree name, int depth)
{
    if (const auto known = outside_values.find(name); known != outside_values.end())
        return known->second;
    const ir::type type = type_of(TREE_TYPE(name));
    if (is_undefined(name))
        return zero(type);

    const int older_vars = r->vars.count;
    ir::expr *e = depth < deepest_definition ? recomputed(name, depth) : nullptr;
    if (!e) {
        const std::string called = input_name(name).empty() ? spelling(name) : input_name(name);
        e = expr_var(r, new_input(name, type, called.empty() ? nullptr : called.c_str()));
    }

    /* Of the variables that hold one value, a verdict should name the one that the piece uses. */
    if (e->op == ir::OP_VAR && !e->var->is_object && e->var->id >= older_vars && user_name(name))
        e->var->name = user_name(name);
    if (e->op == ir::OP_VAR && type == ir::TYPE_POINTER)
        note_regrouping(SSA_NAME_VAR(name), e->var);
    return outside_values[name] = e;
}

ir::expr *lifter::outside_part(tree name, int index)
{
    const ir::type type = type_of(part_type(name));
    if (is_undefined(name))
        return zero(type);
    ir::expr *&known = outside_parts[{name, index}];
    if (!known) {
        tree source = is_wide(name)
                          ? word_of(name, index)
                          : build1(index ? IMAGPART_EXPR : REALPART_EXPR, part_type(name), name);
        known = expr_var(r, new_input(source, type, user_name(name)));
    }
    return known;
}

/* Return NAME, from outside the piece, in terms of what it was computed from, or null.  Values that
   exist only inside a piece that may be bypassed are out of reach. */
ir::expr *lifter::recomputed(tree name, int depth)
{
    const gassign *stmt = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(name));
    const auto holds_it = [&](const lifted_piece &other) { return other.part.contains(stmt); };
    if (!stmt || !(is_copy(stmt) || is_size_arithmetic(stmt) || is_first_value(stmt, part)) ||
        std::any_of(earlier.begin(), earlier.end(), holds_it))
        return nullptr;
    if (tree constant =
            gimple_assign_load_p(stmt) ? constant_at(gimple_assign_rhs1(stmt)) : nullptr)
        return value(constant);
    for (unsigned i = 1; i < gimple_num_ops(stmt); i++)
        if (!is_movable(gimple_op(stmt, i)))
            return nullptr;

    std::vector<ir::expr *> operands;
    for (unsigned i = 1; i < gimple_num_ops(stmt); i++) {
        tree operand = gimple_op(stmt, i);
        operands.push_back(TREE_CODE(operand) == SSA_NAME ? outside_value(operand, depth + 1)
                                                          : value(operand));
    }
    return is_copy(stmt) ? operands[0]
                         : operation(gimple_assign_rhs_code(stmt), TREE_TYPE(name), operands);
}

ir::var *lifter::new_input(tree source, ir::type type, const char *name)
{
    ir::var *var = var_new(r, ir::VAR_INPUT, type, name);
    region_add_slot(r, var);
    lifted.inputs.push_back({source, var});
    if (TREE_CODE(source) != SSA_NAME)
        var->layout = DECL_P(source) ? layout_of(r, TREE_TYPE(source), false) : nullptr;
    else if (POINTER_TYPE_P(TREE_TYPE(source))) /* To the user, a variable-length array is none. */
        var->layout = layout_of(r, TREE_TYPE(TREE_TYPE(source)),
                                !gimple_alloca_call_p(SSA_NAME_DEF_STMT(source)));
    return var;
}

} // namespace c2cuda
