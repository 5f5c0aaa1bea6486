#include "plugin/omp-reduction.h"

#include "plugin/lifter.h"

namespace ir
{
extern "C" {
#include "passes/ir/loop.h"
}
} // namespace ir

namespace c2cuda
{
namespace
{

/* Follows the values that come from the variable of a reduction.  If all that is done with it is
   "element = element OP x", the threads' copies can be left out. */
class update_tracker
{
  public:
    explicit update_tracker(tree clause)
        : op(OMP_CLAUSE_REDUCTION_CODE(clause)),
          scalar(is_array_reduction(clause) ? NULL_TREE : variable_of(clause))
    {
        (scalar ? elements : addresses).insert(variable_of(clause));
    }

    /* Statements must come in their order. */
    bool admits(gimple *stmt);

  private:
    const tree_code op;
    const_tree scalar;
    variables addresses, elements, updated;

    bool is_update(const gimple *stmt) const;
    int count_operands(gimple *stmt, const variables &among) const;
};

int update_tracker::count_operands(gimple *stmt, const variables &among) const
{
    int count = 0;
    visit_operands(stmt, [&](tree node) { count += DECL_P(node) && among.count(node); });
    tree target = gimple_get_lhs(stmt);
    return count - (target && DECL_P(target) && (DECL_ARTIFICIAL(target) || target == scalar) &&
                    among.count(target));
}

bool update_tracker::is_update(const gimple *stmt) const
{
    const tree_code code = gimple_assign_rhs_code(stmt);
    if (op != PLUS_EXPR && op != MINUS_EXPR)
        return code == op;
    tree first = gimple_assign_rhs1(stmt);
    return code == PLUS_EXPR ||
           (code == MINUS_EXPR && DECL_P(first) && (elements.count(first) || updated.count(first)));
}

bool update_tracker::admits(gimple *stmt)
{
    const int places = count_operands(stmt, addresses), olds = count_operands(stmt, elements),
              news = count_operands(stmt, updated);
    tree target = gimple_get_lhs(stmt);
    const bool is_stored = scalar && target == scalar;
    if ((places + olds + news == 0 && !is_stored) || is_gimple_omp(stmt))
        return true;
    if (!is_gimple_assign(stmt))
        return false;
    const bool is_copy = gimple_assign_single_p(stmt) && DECL_P(gimple_assign_rhs1(stmt));
    const bool keeps_value = is_copy || CONVERT_EXPR_CODE_P(gimple_assign_rhs_code(stmt));
    if (is_stored)
        return olds + news == 1 && (keeps_value || is_update(stmt));
    if (!DECL_P(target))
        return places == 1 && news == 1 && olds == 0 && is_copy &&
               updated.count(gimple_assign_rhs1(stmt));
    if (!DECL_ARTIFICIAL(target) || places + olds + news > 1)
        return false;
    if (places)
        (POINTER_TYPE_P(TREE_TYPE(target)) ? addresses : elements).insert(target);
    else if (keeps_value)
        (olds ? elements : updated).insert(target);
    else if (is_update(stmt))
        updated.insert(target);
    else
        return false;
    return true;
}

/* Does LOOP only set the variable of CLAUSE to one constant, which counts once however many threads
   set it? */
bool only_raises_flag(gimple *loop, tree clause)
{
    const tree_code op = OMP_CLAUSE_REDUCTION_CODE(clause);
    if (op == PLUS_EXPR || op == MINUS_EXPR || op == MULT_EXPR || op == BIT_XOR_EXPR)
        return false;
    tree var = variable_of(clause), constant = NULL_TREE;
    for (gimple *stmt : all_statements(gimple_omp_body(loop))) {
        if (is_gimple_omp(stmt) || !usage({stmt}).mentioned.count(var))
            continue;
        tree value = gimple_assign_single_p(stmt) ? gimple_assign_rhs1(stmt) : NULL_TREE;
        if (!value || gimple_assign_lhs(stmt) != var || !CONSTANT_CLASS_P(value) ||
            (constant && !operand_equal_p(constant, value, 0)))
            return false;
        constant = value;
    }
    return true;
}

/* The operator of a clause that does what REDUCTION does to its first variable, or ERROR_MARK. */
tree_code operator_of(const ir::reduction &reduction)
{
    static const std::map<ir::op, tree_code> codes = {
        {ir::OP_ADD, PLUS_EXPR},        {ir::OP_MULTIPLY, MULT_EXPR},
        {ir::OP_BIT_AND, BIT_AND_EXPR}, {ir::OP_AND, BIT_AND_EXPR},
        {ir::OP_BIT_OR, BIT_IOR_EXPR},  {ir::OP_OR, BIT_IOR_EXPR},
        {ir::OP_BIT_XOR, BIT_XOR_EXPR}, {ir::OP_MIN, MIN_EXPR},
        {ir::OP_MAX, MAX_EXPR}};
    if (reduction.op == ir::OP_CALL)
        return strcmp(reduction.function->name, "fmin") == 0 ? MIN_EXPR : MAX_EXPR;
    if (reduction.op == ir::OP_SELECT && reduction.has_key) {
        const bool is_less = reduction.test == ir::OP_LESS || reduction.test == ir::OP_LESS_EQUAL;
        return is_less != reduction.forgets ? MIN_EXPR : MAX_EXPR;
    }
    const auto found = codes.find(reduction.op);
    return found == codes.end() ? ERROR_MARK : found->second;
}

/* Truth values combine alike by the logical and the bitwise operators. */
tree_code canonical(tree_code op)
{
    return op == MINUS_EXPR         ? PLUS_EXPR
           : op == TRUTH_ANDIF_EXPR ? BIT_AND_EXPR
           : op == TRUTH_ORIF_EXPR  ? BIT_IOR_EXPR
                                    : op;
}

} // namespace

bool only_updates(gimple *construct, tree clause)
{
    update_tracker tracker(clause);
    const statement_list body = all_statements(gimple_omp_body(construct));
    return std::all_of(body.begin(), body.end(), [&](gimple *s) { return tracker.admits(s); });
}

std::vector<reduction_claim> claims_on(gimple *loop, const gimple *owner)
{
    std::vector<reduction_claim> claims;
    for (tree clause : clauses_of(owner))
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && !is_array_reduction(clause) &&
            !only_updates(loop, clause) && !only_raises_flag(loop, clause))
            claims.push_back({quoted_name(variable_of(clause)), OMP_CLAUSE_REDUCTION_CODE(clause)});
    return claims;
}

bool bears_out(const ir::loop &loop, const reduction_claim &claim)
{
    for (int i = 0; i < loop.reductions.count; i++) {
        const auto &reduction = *static_cast<ir::reduction *>(loop.reductions.items[i]);
        const char *const name = static_cast<ir::var *>(reduction.vars.items[0])->name;
        if (name && claim.name == std::string("'") + name + "'")
            return operator_of(reduction) == canonical(claim.op);
    }
    return false;
}

std::string misuse_of(const std::string &name)
{
    return "it does more with " + name + " than its 'reduction' clause says";
}

} // namespace c2cuda
