#include "plugin/omp-body.h"

#include <gimple-walk.h>

namespace c2cuda
{
namespace
{

bool is_variable(tree node)
{
    return node && (VAR_P(node) || TREE_CODE(node) == PARM_DECL);
}

tree add_statement(gimple_stmt_iterator *at, bool *, walk_stmt_info *walk)
{
    statement_list &found = *static_cast<statement_list *>(walk->info);
    found.push_back(gsi_stmt(*at));
    for (tree clause : clauses_of(gsi_stmt(*at))) {
        gimple_seq steps = nullptr; /* What gives a counter its last value. */
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LASTPRIVATE)
            steps = OMP_CLAUSE_LASTPRIVATE_GIMPLE_SEQ(clause);
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LINEAR)
            steps = OMP_CLAUSE_LINEAR_GIMPLE_SEQ(clause);
        for (gimple *step : all_statements(steps))
            found.push_back(step);
    }
    return NULL_TREE;
}

/* Call VISIT for each statement that is in no construct.  It may put a block in its place. */
void walk_own(gimple_seq *body, std::function<bool(gimple_stmt_iterator *)> visit)
{
    const auto step = [](gimple_stmt_iterator *at, bool *skips_inside, walk_stmt_info *walk) {
        const bool is_construct = is_gimple_omp(gsi_stmt(*at));
        *skips_inside = (*static_cast<decltype(visit) *>(walk->info))(at) || is_construct;
        return NULL_TREE;
    };
    walk_stmt_info walk = {};
    walk.info = &visit;
    walk_gimple_seq_mod(body, step, nullptr, &walk);
}

} // namespace

statement_list all_statements(gimple_seq body)
{
    statement_list found;
    walk_stmt_info walk = {};
    walk.info = &found;
    walk_gimple_seq(body, add_statement, nullptr, &walk);
    return found;
}

statement_list all_statements_of(gimple *stmt)
{
    statement_list found;
    walk_stmt_info walk = {};
    walk.info = &found;
    gimple_stmt_iterator at = gsi_start(stmt);
    walk_gimple_stmt(&at, add_statement, nullptr, &walk);
    return found;
}

statement_list own_statements(gimple_seq body)
{
    statement_list found;
    walk_own(&body, [&](gimple_stmt_iterator *at) {
        found.push_back(gsi_stmt(*at));
        return false;
    });
    return found;
}

void replace_statements(gimple_seq *body, bool (*test)(const gimple *),
                        const std::function<gimple_seq(gimple *)> &replace)
{
    walk_own(body, [&](gimple_stmt_iterator *at) {
        gimple *const stmt = gsi_stmt(*at);
        if (!test(stmt))
            return false;
        gbind *block = gimple_build_bind(NULL_TREE, nullptr, NULL_TREE);
        gsi_insert_after(at, block, GSI_SAME_STMT);
        gsi_remove(at, false);
        stmt->next = nullptr; /* It is a sequence of its own now. */
        stmt->prev = stmt;
        gimple_bind_set_body(block, replace(stmt));
        return true;
    });
}

void visit_operands(gimple *stmt, const std::function<void(tree &)> &visit)
{
    const auto step = [](tree *operand, int *goes_inside, void *data) {
        *goes_inside = !IS_TYPE_OR_DECL_P(*operand);
        (*static_cast<const std::function<void(tree &)> *>(
            static_cast<walk_stmt_info *>(data)->info))(*operand);
        return NULL_TREE;
    };
    walk_stmt_info walk = {};
    walk.info = const_cast<std::function<void(tree &)> *>(&visit);
    walk_gimple_op(stmt, step, &walk);
}

usage::usage(const statement_list &statements)
{
    for (gimple *stmt : statements) {
        if (const gbind *block = dyn_cast<gbind *>(stmt))
            for (tree var = gimple_bind_vars(block); var; var = DECL_CHAIN(var))
                if (VAR_P(var) && !is_global_var(var))
                    declared.insert(var);
        if (const gomp_for *loop = dyn_cast<gomp_for *>(stmt))
            for (size_t depth = 0; depth < gimple_omp_for_collapse(loop); depth++)
                assigned.insert(gimple_omp_for_index(loop, depth));
        if (gimple_clobber_p(stmt))
            continue;
        if (tree target = gimple_get_lhs(stmt); target && is_variable(get_base_address(target)))
            assigned.insert(get_base_address(target));
        visit_operands(stmt, [&](tree node) {
            if (is_variable(node))
                mentioned.insert(node);
            else if (TREE_CODE(node) == ADDR_EXPR &&
                     is_variable(get_base_address(TREE_OPERAND(node, 0))))
                addressed.insert(get_base_address(TREE_OPERAND(node, 0)));
        });
    }
}

/* A complex number or a vector in memory may be assigned part by part. */
bool usage::is_scalar(tree var) const
{
    tree type = TREE_TYPE(var);
    return is_gimple_reg(var) ||
           (!declared.count(var) && !addressed.count(var) &&
            (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type)));
}

void rename(const statement_list &statements, const renaming &names)
{
    for (gimple *stmt : statements) {
        visit_operands(stmt, [&](tree &node) {
            if (const auto found = names.find(node); found != names.end())
                node = found->second;
        });
        visit_operands(stmt, [](tree node) {
            if (TREE_CODE(node) == ADDR_EXPR)
                recompute_tree_invariant_for_addr_expr(node);
        });
    }
}

std::vector<tree> clauses_of(const gimple *stmt)
{
    tree clause = NULL_TREE;
    if (gimple_code(stmt) == GIMPLE_OMP_PARALLEL)
        clause = gimple_omp_parallel_clauses(stmt);
    else if (gimple_code(stmt) == GIMPLE_OMP_FOR)
        clause = gimple_omp_for_clauses(stmt);
    else if (gimple_code(stmt) == GIMPLE_OMP_SINGLE)
        clause = gimple_omp_single_clauses(stmt);
    std::vector<tree> found;
    for (; clause; clause = OMP_CLAUSE_CHAIN(clause))
        found.push_back(clause);
    return found;
}

tree variable_of(tree clause)
{
    switch (OMP_CLAUSE_CODE(clause)) {
    case OMP_CLAUSE_PRIVATE:
        /* This one only names a shared array of variable length, for the debugger. */
        return OMP_CLAUSE_PRIVATE_DEBUG(clause) ? NULL_TREE : OMP_CLAUSE_DECL(clause);
    case OMP_CLAUSE_FIRSTPRIVATE:
    case OMP_CLAUSE_LASTPRIVATE:
    case OMP_CLAUSE_LINEAR:
    case OMP_CLAUSE_REDUCTION:
        break;
    default:
        return NULL_TREE;
    }
    tree var = OMP_CLAUSE_DECL(clause);
    while (EXPR_P(var))
        var = TREE_OPERAND(var, 0);
    tree place =
        is_array_reduction(clause) && DECL_HAS_VALUE_EXPR_P(var) ? DECL_VALUE_EXPR(var) : var;
    /* Statements reach an array of variable length through a pointer. */
    return INDIRECT_REF_P(place) && DECL_P(TREE_OPERAND(place, 0)) ? TREE_OPERAND(place, 0) : var;
}

bool is_array_reduction(tree clause)
{
    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && !DECL_P(OMP_CLAUSE_DECL(clause));
}

bool is_shared_loop(const gimple *stmt)
{
    return gimple_code(stmt) == GIMPLE_OMP_FOR && gimple_omp_for_kind(stmt) == GF_OMP_FOR_KIND_FOR;
}

bool is_barrier(const gimple *stmt)
{
    return gimple_call_builtin_p(stmt, BUILT_IN_GOMP_BARRIER);
}

gomp_for *nest_of(gimple *loop)
{
    if (gimple_omp_for_combined_p(loop))
        for (gimple *stmt : own_statements(gimple_omp_body(loop)))
            if (gimple_code(stmt) == GIMPLE_OMP_FOR)
                return nest_of(stmt);
    return as_a<gomp_for *>(loop);
}

/* Where that is in memory, GCC counts in a temporary, and the body starts by copying it. */
tree counter_of(gomp_for *nest, size_t depth)
{
    tree index = gimple_omp_for_index(nest, depth);
    if (DECL_ARTIFICIAL(index))
        for (gimple *stmt : own_statements(gimple_omp_body(nest)))
            if (gimple_assign_single_p(stmt) && gimple_assign_rhs1(stmt) == index)
                return gimple_assign_lhs(stmt);
    return index;
}

} // namespace c2cuda
