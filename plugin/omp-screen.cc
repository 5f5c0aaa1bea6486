/* Code that every thread repeats may only compute private values.  The loops, "single" and "master"
   share out the rest, and must not pass anything on in a thread's own memory. */
#include "plugin/omp-screen.h"

#include "plugin/c-library.h"
#include "plugin/lifter.h"
#include "plugin/omp-reduction.h"
#include "plugin/pragma.h"

namespace c2cuda
{
namespace
{

/* A twin's private arrays are on the stack beside those of OpenMP's first thread. */
constexpr HOST_WIDE_INT largest_private = HOST_WIDE_INT{256} * 1024;

std::string construct_name(const gimple *stmt)
{
    static const std::map<enum gimple_code, const char *> names = {
        {GIMPLE_OMP_ATOMIC_LOAD, "an 'atomic' construct"},
        {GIMPLE_OMP_CRITICAL, "a 'critical' construct"},
        {GIMPLE_OMP_ORDERED, "an 'ordered' construct"},
        {GIMPLE_OMP_SECTIONS, "a 'sections' construct"},
        {GIMPLE_OMP_PARALLEL, "a nested 'parallel' construct"},
        {GIMPLE_OMP_TASK, "a 'task' construct"},
        {GIMPLE_OMP_TARGET, "a 'target' construct"}};
    const auto found = names.find(gimple_code(stmt));
    return found == names.end() ? "a construct that only OpenMP can honour" : found->second;
}

bool is_simd(const gimple *stmt)
{
    return gimple_code(stmt) == GIMPLE_OMP_FOR && gimple_omp_for_kind(stmt) == GF_OMP_FOR_KIND_SIMD;
}

bool is_worksharing(const gimple *stmt)
{
    return is_shared_loop(stmt) || gimple_code(stmt) == GIMPLE_OMP_SINGLE ||
           gimple_code(stmt) == GIMPLE_OMP_MASTER;
}

bool counts_with(gimple *construct, tree var)
{
    if (gimple_code(construct) != GIMPLE_OMP_FOR)
        return false;
    gomp_for *nest = nest_of(construct);
    for (size_t depth = 0; depth < gimple_omp_for_collapse(nest); depth++)
        if (counter_of(nest, depth) == var)
            return true;
    return false;
}

bool is_understood(gimple *construct, tree clause)
{
    switch (OMP_CLAUSE_CODE(clause)) {
    case OMP_CLAUSE_REDUCTION:
        return !OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause) && !OMP_CLAUSE_REDUCTION_INSCAN(clause) &&
               !OMP_CLAUSE_REDUCTION_TASK(clause);
    case OMP_CLAUSE_LINEAR:
        return counts_with(construct, OMP_CLAUSE_DECL(clause));
    case OMP_CLAUSE_PRIVATE:
    case OMP_CLAUSE_FIRSTPRIVATE:
    case OMP_CLAUSE_LASTPRIVATE:
    case OMP_CLAUSE_COPYPRIVATE:
    case OMP_CLAUSE_SHARED:
    case OMP_CLAUSE_DEFAULT:
    case OMP_CLAUSE_COLLAPSE:
    case OMP_CLAUSE_SCHEDULE:
    case OMP_CLAUSE_ORDER:
    case OMP_CLAUSE_NOWAIT:
    case OMP_CLAUSE_IF:
    case OMP_CLAUSE_NUM_THREADS:
    case OMP_CLAUSE_PROC_BIND:
    case OMP_CLAUSE_SAFELEN:
    case OMP_CLAUSE_SIMDLEN:
    case OMP_CLAUSE_ALIGNED:
    case OMP_CLAUSE_NONTEMPORAL:
        return true;
    default:
        return false;
    }
}

class screen
{
  public:
    explicit screen(gomp_parallel *parallel);

    screening result;

  private:
    const usage whole;
    variables privates;    /* What each thread has for the whole construct. */
    variables initialised; /* Those of them that may have a value before a loop starts. */
    variables reduced;

    void object(const std::string &obstacle)
    {
        if (result.obstacle.empty())
            result.obstacle = obstacle;
    }

    void check_statement(gimple *stmt, bool is_in_its_place);
    void check_clause(gimple *construct, tree clause);
    void check_private(tree var);
    void check_repeated(gimple *stmt);
    void check_repeated_call(const gcall *call);
    void check_worksharing(gimple *construct);
    void check_private_memory(gimple *construct, const usage &inside);
    void check_not_reduced(const usage &used);
};

screen::screen(gomp_parallel *parallel)
    : result{"", !gimple_omp_parallel_combined_p(parallel)},
      whole(all_statements(gimple_omp_body(parallel)))
{
    statement_list repeated, worksharing;
    for (gimple *stmt : own_statements(gimple_omp_body(parallel)))
        (is_worksharing(stmt) ? worksharing : repeated).push_back(stmt);
    const usage by_all(repeated);
    privates = by_all.declared;
    initialised = by_all.mentioned;
    for (tree clause : clauses_of(parallel)) {
        if (tree var = variable_of(clause))
            (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION ? reduced : privates).insert(var);
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE)
            initialised.insert(variable_of(clause));
    }

    for (gimple *stmt : all_statements_of(parallel))
        check_statement(stmt, stmt == parallel ||
                                  std::count(worksharing.begin(), worksharing.end(), stmt) > 0);
    for (gimple *stmt : repeated)
        check_repeated(stmt);
    check_not_reduced(by_all);
    for (tree var : privates) {
        if (by_all.addressed.count(var))
            object("every thread takes the address of its own " + quoted_name(var));
        result.is_divisible &= !by_all.declared.count(var) || DECL_ARTIFICIAL(var) ||
                               !variably_modified_type_p(TREE_TYPE(var), NULL_TREE);
    }
    /* Once such a type has been copied, GCC never finishes lowering the construct. */
    for (tree var : whole.declared)
        if (tree type = strip_array_types(TREE_TYPE(var));
            RECORD_OR_UNION_TYPE_P(type) && variably_modified_type_p(type, NULL_TREE))
            object("it declares a structure of variable size");
    for (gimple *construct : worksharing) {
        check_worksharing(construct);
        /* Only a loop that is taken has its claims checked. */
        result.is_divisible &= !is_shared_loop(construct) || claims_on(construct, parallel).empty();
    }
}

/* Any construct but "simd" IS_IN_ITS_PLACE only at the top. */
void screen::check_statement(gimple *stmt, bool is_in_its_place)
{
    if (is_gimple_omp(stmt) && !is_in_its_place && !is_simd(stmt))
        object("it has " + construct_name(stmt));
    if (gimple_call_builtin_p(stmt, BUILT_IN_GOMP_CANCEL) ||
        gimple_call_builtin_p(stmt, BUILT_IN_GOMP_CANCELLATION_POINT))
        object("it can be cancelled");
    if (gimple_code(stmt) == GIMPLE_ASM)
        object("it has an 'asm' statement");
    if (as_marker(stmt))
        object("it holds a region of its own");
    if (const glabel *label = dyn_cast<glabel *>(stmt);
        label && FORCED_LABEL(gimple_label_label(label)))
        object("it takes the address of a label");
    if (const gomp_for *loop = dyn_cast<gomp_for *>(stmt))
        for (size_t depth = 0; depth < gimple_omp_for_collapse(loop); depth++)
            if (POINTER_TYPE_P(TREE_TYPE(gimple_omp_for_index(loop, depth))) &&
                (TREE_CODE(gimple_omp_for_initial(loop, depth)) == TREE_VEC ||
                 TREE_CODE(gimple_omp_for_final(loop, depth)) == TREE_VEC))
                object("it collapses a triangle of pointers");
    for (tree clause : clauses_of(stmt))
        check_clause(stmt, clause);
}

void screen::check_clause(gimple *construct, tree clause)
{
    if (!is_understood(construct, clause))
        return object(std::string("its '") + omp_clause_code_name[OMP_CLAUSE_CODE(clause)] +
                      "' clause is one that only OpenMP can honour");
    tree var = variable_of(clause);
    if (!var)
        return;
    if (DECL_HAS_VALUE_EXPR_P(var))
        return object("the private " + quoted_name(var) +
                      " has a variable length, or a nested function uses it");
    if (!is_array_reduction(clause))
        return check_private(var);
    if (!only_updates(construct, clause))
        object(misuse_of(quoted_name(var)));
}

void screen::check_private(tree var)
{
    const HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(var));
    if (size < 0 || size > largest_private)
        object("the private " + quoted_name(var) + " is too large");
    if (TREE_THIS_VOLATILE(var))
        object("the private " + quoted_name(var) + " is volatile");
}

void screen::check_repeated(gimple *stmt)
{
    if (const gcall *call = dyn_cast<gcall *>(stmt))
        check_repeated_call(call);
    if (is_simd(stmt))
        object("every thread runs a 'simd' loop");
    visit_operands(stmt, [&](tree node) {
        if ((VAR_P(node) || REFERENCE_CLASS_P(node)) && TREE_THIS_VOLATILE(node) &&
            !gimple_clobber_p(stmt))
            object("every thread accesses volatile memory");
    });
    tree target = gimple_get_lhs(stmt), base = target ? get_base_address(target) : NULL_TREE;
    if (base && !DECL_P(base))
        object("every thread stores through a pointer");
    else if (base && !privates.count(base) && !reduced.count(base))
        object("every thread assigns the shared " + quoted_name(base));
}

void screen::check_repeated_call(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    const std::string name = callee ? function_name(callee) : "";
    const bool is_math = gimple_call_builtin_p(call, BUILT_IN_NORMAL) && math_function_of(call);
    if (name == "stack_save")
        object("every thread declares an array of variable length");
    else if (!is_math && !is_barrier(call) && name != "expect" && name != "omp_get_wtime")
        object(callee ? "every thread calls '" + name + "'" : "every thread makes a call");
}

void screen::check_worksharing(gimple *construct)
{
    const usage inside(all_statements(gimple_omp_body(construct)));
    if (!is_shared_loop(construct))
        check_not_reduced(inside);
    check_private_memory(construct, inside);
}

/* What is not a scalar may be a table that is only read, or room that has no value to start with.
 */
void screen::check_private_memory(gimple *construct, const usage &inside)
{
    variables kept;
    for (tree var : privates) {
        if (whole.is_scalar(var) || !inside.may_change(var))
            continue;
        if (initialised.count(var))
            kept.insert(var);
        result.is_divisible &= DECL_ARTIFICIAL(var);
    }
    for (tree clause : clauses_of(construct))
        if (tree var = variable_of(clause); OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE &&
                                            !whole.is_scalar(var) && inside.may_change(var))
            kept.insert(var);
    for (tree var : kept)
        object("each thread may keep a value of its own in " + quoted_name(var));
}

void screen::check_not_reduced(const usage &used)
{
    for (tree var : reduced)
        if (used.mentioned.count(var))
            object("it uses a thread's own part of " + quoted_name(var) + " outside its loops");
}

} // namespace

screening screen_parallel(gomp_parallel *parallel)
{
    return screen(parallel).result;
}

} // namespace c2cuda
