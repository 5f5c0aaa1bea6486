/* omp-twin.cc: the pass that gives each "omp parallel" its twin, just before GCC lowers it.

   By then the gimplifier has checked the clauses, and written out those that were implicit. */
#include "plugin/omp.h"

#include <context.h>
#include <gimplify.h>
#include <omp-low.h>
#include <tree-inline.h>
#include <tree-pass.h>

#include "plugin/dropped.h"
#include "plugin/flags.h"
#include "plugin/lifter.h"
#include "plugin/omp-fork.h"
#include "plugin/omp-screen.h"

namespace c2cuda
{
namespace
{

/* GIMPLE keeps only the pragma's place.  These are the places of the loops' tests, by that. */
std::map<std::pair<location_t, size_t>, location_t> tests;

void note_tests(void *function, void *)
{
    for (tree node : located_in(DECL_SAVED_TREE(static_cast<tree>(function)))) {
        const bool is_loop = TREE_CODE(node) == OMP_FOR || TREE_CODE(node) == OMP_SIMD;
        for (int i = 0; is_loop && OMP_FOR_COND(node) && i < TREE_VEC_LENGTH(OMP_FOR_COND(node));
             i++)
            if (tree test = TREE_VEC_ELT(OMP_FOR_COND(node), i); EXPR_HAS_LOCATION(test))
                tests[{get_pure_location(EXPR_LOCATION(node)), i}] = EXPR_LOCATION(test);
    }
}

location_t place_of_test(const gomp_for *nest, size_t depth)
{
    const auto found = tests.find({get_pure_location(gimple_location(nest)), depth});
    return found == tests.end() ? gimple_location(nest) : found->second;
}

std::vector<shared_loop> shared_loops_in(gimple *construct)
{
    std::vector<shared_loop> loops;
    for (gimple *stmt : all_statements_of(construct)) {
        if (!is_shared_loop(stmt))
            continue;
        gomp_for *nest = nest_of(stmt);
        std::vector<reduction_claim> claims = claims_on(stmt, stmt);
        if (stmt != construct)
            for (const reduction_claim &claim : claims_on(stmt, construct))
                claims.push_back(claim);
        loops.push_back(
            {place_of_test(nest, 0), "loop over " + quoted_name(counter_of(nest, 0)), claims});
    }
    return loops;
}

/* Statements that the user did not write, and so gets no warning about. */
class code
{
  public:
    explicit code(location_t where) : where(where)
    {
    }

    gimple_seq statements = nullptr;

    void append(gimple_seq more)
    {
        gimple_seq_add_seq(&statements, more);
    }

    void add(tree statement)
    {
        gimple_seq steps = nullptr;
        push_gimplify_context();
        gimplify_and_add(unshare_expr(statement), &steps);
        pop_gimplify_context(nullptr);
        for (gimple *step : all_statements(steps)) {
            gimple_set_location(step, where);
            suppress_warning(step);
        }
        append(steps);
    }

    void assign(tree target, tree value)
    {
        add(build2(MODIFY_EXPR, void_type_node, target, value));
    }

    /* Return a new variable that has VALUE from here on. */
    tree held(tree value)
    {
        tree var = create_tmp_var(TREE_TYPE(value));
        assign(var, value);
        return var;
    }

  private:
    const location_t where;
};

/* Copy CONSTRUCT, which is PARALLEL or lies in it, with new variables for those that it declares.
   GCC would also replace the function's other variables, where they give the size of one of those.
   So for the time being they belong to no function. */
gimple_seq copy_construct(gimple *construct, gomp_parallel *parallel)
{
    statement_list statements = all_statements_of(construct);
    statements.push_back(parallel);
    const usage used(statements);
    std::vector<tree> outer;
    for (tree var : used.mentioned)
        if (!used.declared.count(var) && auto_var_in_fn_p(var, current_function_decl))
            outer.push_back(var);

    for (tree var : outer)
        DECL_CONTEXT(var) = NULL_TREE;
    gimple_seq copy = copy_gimple_seq_and_replace_locals(construct);
    for (tree var : outer)
        DECL_CONTEXT(var) = current_function_decl;
    return copy;
}

void drop_statements(gimple *construct, bool (*test)(const gimple *))
{
    replace_statements(gimple_omp_body_ptr(construct), test,
                       [](gimple *) { return gimple_build_nop(); });
}

/* Count with the user's variables in place of GCC's temporaries. */
void restore_counters(gomp_for *nest)
{
    renaming counters;
    for (size_t depth = 0; depth < gimple_omp_for_collapse(nest); depth++)
        counters[gimple_omp_for_index(nest, depth)] = counter_of(nest, depth);
    rename(all_statements_of(nest), counters);
    drop_statements(nest, [](const gimple *s) {
        return gimple_assign_single_p(s) && gimple_assign_lhs(s) == gimple_assign_rhs1(s) &&
               !TREE_THIS_VOLATILE(gimple_assign_lhs(s));
    });
}

/* OpenMP works out bounds and steps once, and GCC may use their temporaries again in the body. */
void hold_bounds(gomp_for *nest, code &start)
{
    variables counters;
    for (size_t depth = 0; depth < gimple_omp_for_collapse(nest); depth++)
        counters.insert(gimple_omp_for_index(nest, depth));
    const auto hold = [&](tree *operand) {
        if (DECL_P(*operand) && !counters.count(*operand))
            *operand = start.held(*operand);
    };
    for (size_t depth = 0; depth < gimple_omp_for_collapse(nest); depth++) {
        hold(&TREE_OPERAND(gimple_omp_for_incr(nest, depth), 1));
        for (tree *bound :
             {gimple_omp_for_initial_ptr(nest, depth), gimple_omp_for_final_ptr(nest, depth)}) {
            for (int i = 0; TREE_CODE(*bound) == TREE_VEC && i < TREE_VEC_LENGTH(*bound); i++)
                hold(&TREE_VEC_ELT(*bound, i));
            hold(bound);
        }
    }
}

/* The bound of a loop inside another may be that one's counter, a factor and an offset. */
tree bound_of(tree bound, tree type)
{
    if (TREE_CODE(bound) != TREE_VEC)
        return bound;
    const auto part = [&](int i) { return fold_convert(type, TREE_VEC_ELT(bound, i)); };
    return fold_build2(PLUS_EXPR, type, fold_build2(MULT_EXPR, type, part(0), part(1)), part(2));
}

gimple_seq plain_loop(gomp_for *nest, size_t depth, gimple_seq body)
{
    const location_t where = place_of_test(nest, depth);
    tree counter = gimple_omp_for_index(nest, depth), type = TREE_TYPE(counter);
    tree top = create_artificial_label(where), end = create_artificial_label(where);
    tree goes_on = build2(gimple_omp_for_cond(nest, depth), boolean_type_node, counter,
                          bound_of(gimple_omp_for_final(nest, depth), type));
    code loop(where);
    loop.assign(counter, bound_of(gimple_omp_for_initial(nest, depth), type));
    loop.add(build1(LABEL_EXPR, void_type_node, top));
    loop.add(build3(COND_EXPR, void_type_node, goes_on, NULL_TREE,
                    build1(GOTO_EXPR, void_type_node, end)));
    loop.append(body);
    loop.assign(counter, gimple_omp_for_incr(nest, depth));
    loop.add(build1(GOTO_EXPR, void_type_node, top));
    loop.add(build1(LABEL_EXPR, void_type_node, end));
    return loop.statements;
}

/* What a reduction clause makes of VAR and of a thread's PART of it. */
tree merged(tree clause, tree var, tree part)
{
    const tree_code op = OMP_CLAUSE_REDUCTION_CODE(clause);
    tree type = TREE_TYPE(var);
    if (op != TRUTH_ANDIF_EXPR && op != TRUTH_ORIF_EXPR)
        return build2(op == MINUS_EXPR ? PLUS_EXPR : op, type, var, part);
    const auto truth = [&](tree value) {
        return build2(NE_EXPR, boolean_type_node, value, build_zero_cst(type));
    };
    tree both = build2(op == TRUTH_ANDIF_EXPR ? TRUTH_AND_EXPR : TRUTH_OR_EXPR, boolean_type_node,
                       truth(var), truth(part));
    return fold_convert(type, fold_convert(integer_type_node, both));
}

tree private_copy(tree var, const usage &used)
{
    tree copy = create_tmp_var(TREE_TYPE(var));
    DECL_NAME(copy) = DECL_NAME(var);
    DECL_ARTIFICIAL(copy) = DECL_ARTIFICIAL(var);
    DECL_IGNORED_P(copy) = DECL_IGNORED_P(var); /* SSA names would forget an ignored variable. */
    TREE_ADDRESSABLE(copy) = !used.is_scalar(var);
    SET_DECL_ALIGN(copy, DECL_ALIGN(var));
    DECL_USER_ALIGN(copy) = DECL_USER_ALIGN(var);
    suppress_warning(copy);
    return copy;
}

tree new_clause(omp_clause_code kind, tree var, tree rest)
{
    tree clause = build_omp_clause(UNKNOWN_LOCATION, kind);
    OMP_CLAUSE_DECL(clause) = var;
    OMP_CLAUSE_CHAIN(clause) = rest;
    return clause;
}

class twin_builder
{
  public:
    twin_builder(omp_fork &fork, clauses &given) : fork(fork), given(given)
    {
    }

    /* ORIGINAL must stand alone. */
    gimple_seq build(gomp_parallel *original);

  private:
    /* The variables of one construct's clauses. */
    struct environment {
        explicit environment(const gimple *construct)
            : start(gimple_location(construct)), end(gimple_location(construct))
        {
        }
        renaming copies;
        code start, end;
    };

    omp_fork &fork;
    clauses &given;
    gomp_parallel *parallel = nullptr;
    variables team_wide; /* What a thread has for as long as the team. */
    variables copies;    /* Of the variables in all clauses so far. */
    variables probed;    /* The scalars in which a thread might keep something. */

    environment privatise(gimple *construct);
    void add_clause(environment &own, tree clause, const usage &used);
    gimple_seq worksharing(gimple *construct);
    gimple_seq sequential(gimple *construct, bool is_shared);
    gimple_seq probes(const variables &assigned, location_t where);
    gimple_seq parallel_for(gimple_seq loop, const usage &used);
    tree clauses_for(const usage &in_loop, const usage &used);
};

gimple_seq twin_builder::build(gomp_parallel *original)
{
    code twin(fork.where);
    /* The size of the team is worked out once, and may be an SSA name, which must not be copied. */
    std::vector<std::pair<tree *, tree>> sizes;
    for (tree clause : clauses_of(original)) {
        const omp_clause_code kind = OMP_CLAUSE_CODE(clause);
        fork.sets_team_size |= kind == OMP_CLAUSE_NUM_THREADS;
        if (kind == OMP_CLAUSE_NUM_THREADS || kind == OMP_CLAUSE_IF) {
            tree &size = OMP_CLAUSE_OPERAND(clause, 0);
            sizes.emplace_back(&size, std::exchange(size, twin.held(size)));
        }
    }
    parallel = as_a<gomp_parallel *>(copy_construct(original, original));
    for (const auto &[operand, size] : sizes)
        *operand = size;

    const environment own = privatise(parallel);
    for (const auto &[var, copy] : own.copies)
        team_wide.insert(copy);
    for (tree var : usage(own_statements(gimple_omp_body(parallel))).declared) {
        team_wide.insert(var);
        suppress_warning(var);
        if (!DECL_ARTIFICIAL(var) && is_gimple_reg(var))
            probed.insert(var);
    }
    /* The passes would keep an array whose life ends in a piece to one thread. */
    drop_statements(parallel, [](const gimple *s) { return is_barrier(s) || gimple_clobber_p(s); });
    replace_statements(gimple_omp_body_ptr(parallel), is_gimple_omp,
                       [&](gimple *construct) { return worksharing(construct); });
    for (const variables &some : {team_wide, copies})
        for (tree var : some)
            fork.privates.insert(DECL_UID(var));
    twin.append(own.start.statements);
    twin.append(gimple_omp_body(parallel));
    twin.append(own.end.statements);
    return twin.statements;
}

/* Make CONSTRUCT use copies of the variables in its clauses. */
twin_builder::environment twin_builder::privatise(gimple *construct)
{
    if (gomp_for *loop = dyn_cast<gomp_for *>(construct); loop && nest_of(loop) == loop)
        restore_counters(loop);
    environment own(construct);
    statement_list scope = all_statements(gimple_omp_body(construct));
    const usage used(scope);
    for (tree clause : clauses_of(construct))
        if (variable_of(clause))
            add_clause(own, clause, used);
    scope.push_back(construct);
    rename(scope, own.copies);
    return own;
}

void twin_builder::add_clause(environment &own, tree clause, const usage &used)
{
    const omp_clause_code kind = OMP_CLAUSE_CODE(clause);
    tree var = variable_of(clause);
    const auto permit_regrouping = [&](tree sum, tree type) {
        const tree_code op = OMP_CLAUSE_REDUCTION_CODE(clause);
        if (FLOAT_TYPE_P(type) && (op == PLUS_EXPR || op == MINUS_EXPR || op == MULT_EXPR))
            given.regrouped.insert(DECL_UID(sum));
    };
    if (is_array_reduction(clause))
        return permit_regrouping(var, strip_array_types(TREE_TYPE(OMP_CLAUSE_DECL(clause))));
    /* The sizes in a type must keep their names. */
    if (kind == OMP_CLAUSE_FIRSTPRIVATE && is_gimple_reg(var) && !used.may_change(var))
        return;

    tree &copy = own.copies[var];
    copy = copy ? copy : private_copy(var, used);
    copies.insert(copy);
    if (kind == OMP_CLAUSE_REDUCTION) {
        own.start.assign(copy, omp_reduction_init(clause, TREE_TYPE(var)));
        own.end.assign(var, merged(clause, var, copy));
        return permit_regrouping(copy, TREE_TYPE(var));
    }
    /* A loop without iterations leaves a lastprivate variable as it was. */
    if (kind != OMP_CLAUSE_PRIVATE)
        own.start.assign(copy, var);
    if (kind == OMP_CLAUSE_LASTPRIVATE || kind == OMP_CLAUSE_LINEAR)
        own.end.assign(var, copy);
    if (is_gimple_reg(copy))
        probed.insert(copy);
}

/* What stands for CONSTRUCT, which is directly inside the parallel one. */
gimple_seq twin_builder::worksharing(gimple *construct)
{
    omp_fork inner;
    inner.where = gimple_location(construct);
    inner.loops = shared_loops_in(construct);
    gimple_seq spare = fork.is_divisible && is_shared_loop(construct)
                           ? copy_construct(construct, parallel)
                           : nullptr;
    variables broadcast;
    for (tree clause : clauses_of(construct))
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_COPYPRIVATE)
            broadcast.insert(OMP_CLAUSE_DECL(clause));

    gimple_seq twin = sequential(construct, is_shared_loop(construct));
    const usage used(all_statements(twin));
    for (tree var : used.mentioned)
        if (copies.count(var) && !team_wide.count(var))
            inner.privates.insert(DECL_UID(var));
    code whole(inner.where);
    whole.append(spare ? build_fork(inner, twin, parallel_for(spare, used)) : twin);

    variables uneven;
    for (tree var : used.assigned)
        if (team_wide.count(var) && !broadcast.count(var))
            uneven.insert(var);
    if (!gimple_omp_parallel_combined_p(parallel))
        whole.append(probes(uneven, inner.where));
    return whole.statements;
}

/* What one thread does in CONSTRUCT.  Other threads take some iterations if it IS_SHARED. */
gimple_seq twin_builder::sequential(gimple *construct, bool is_shared)
{
    environment own = privatise(construct);
    gomp_for *const loop = dyn_cast<gomp_for *>(construct);
    const bool has_headers = loop && nest_of(loop) == loop;
    if (has_headers)
        hold_bounds(loop, own.start);
    const variables outer_scalars = probed;
    replace_statements(gimple_omp_body_ptr(construct), is_gimple_omp,
                       [&](gimple *simd) { return sequential(simd, is_shared && !has_headers); });

    gimple_seq body = gimple_omp_body(construct);
    if (has_headers && is_shared) {
        variables carried;
        for (tree var : usage(all_statements(body)).assigned)
            if (outer_scalars.count(var))
                carried.insert(var);
        for (size_t depth = 0; depth < gimple_omp_for_collapse(loop); depth++)
            carried.erase(gimple_omp_for_index(loop, depth));
        gimple_seq iteration = probes(carried, place_of_test(loop, 0));
        gimple_seq_add_seq(&iteration, body);
        body = iteration;
    }
    for (size_t depth = has_headers ? gimple_omp_for_collapse(loop) : 0; depth-- > 0;)
        body = plain_loop(loop, depth, body);

    code whole(gimple_location(construct));
    whole.append(loop ? gimple_omp_for_pre_body(loop) : nullptr);
    whole.append(own.start.statements);
    whole.append(body);
    whole.append(own.end.statements);
    return whole.statements;
}

gimple_seq twin_builder::probes(const variables &assigned, location_t where)
{
    code all(where);
    for (tree var : assigned) {
        if (!probed.count(var))
            continue;
        tree undefined = create_tmp_var(TREE_TYPE(var));
        suppress_warning(undefined);
        fork.probes[DECL_UID(undefined)] = quoted_name(var);
        all.assign(var, undefined);
    }
    return all.statements;
}

/* Give LOOP, an "omp for" whose twin has USED those variables, a team of its own. */
gimple_seq twin_builder::parallel_for(gimple_seq loop, const usage &used)
{
    code whole(gimple_location(loop));
    std::vector<tree> chunks;
    for (tree clause : clauses_of(loop))
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_SCHEDULE)
            if (tree &chunk = OMP_CLAUSE_SCHEDULE_CHUNK_EXPR(clause); chunk && DECL_P(chunk))
                chunks.push_back(chunk = whole.held(chunk));

    tree all = clauses_for(usage(all_statements(loop)), used);
    for (tree chunk : chunks)
        all = new_clause(OMP_CLAUSE_FIRSTPRIVATE, chunk, all);
    gimple *team = gimple_build_omp_parallel(gimple_build_bind(NULL_TREE, loop, make_node(BLOCK)),
                                             all, NULL_TREE, NULL_TREE);
    gimple_set_location(team, gimple_location(loop));
    gimple_seq_add_stmt(&whole.statements, team);
    return whole.statements;
}

/* The parallel construct's clauses, for one of its loops.  No value outlives that in a private
   variable which it assigns, as the probes will show. */
tree twin_builder::clauses_for(const usage &in_loop, const usage &used)
{
    tree all = NULL_TREE;
    variables listed;
    for (tree clause : clauses_of(parallel)) {
        const omp_clause_code kind = OMP_CLAUSE_CODE(clause);
        tree var = kind == OMP_CLAUSE_SHARED ? OMP_CLAUSE_DECL(clause) : variable_of(clause);
        const bool is_named_scalar = var && is_gimple_reg(var) && !DECL_ARTIFICIAL(var);
        if ((is_named_scalar && !in_loop.mentioned.count(var)) ||
            (var && team_wide.count(var) && kind != OMP_CLAUSE_REDUCTION))
            continue;
        tree copy = copy_node(clause);
        OMP_CLAUSE_CHAIN(copy) = NULL_TREE;
        copy = unshare_expr(copy);
        if (kind == OMP_CLAUSE_SHARED && is_named_scalar && !used.may_change(var))
            OMP_CLAUSE_SHARED_READONLY(copy) = 1;
        OMP_CLAUSE_CHAIN(copy) = std::exchange(all, copy);
        if (var)
            listed.insert(var);
    }
    for (tree var : team_wide) {
        if (!in_loop.mentioned.count(var) || listed.count(var))
            continue;
        const bool is_read = used.mentioned.count(var) && !used.may_change(var);
        all = new_clause(is_read ? OMP_CLAUSE_FIRSTPRIVATE : OMP_CLAUSE_PRIVATE, var, all);
    }
    return all;
}

gimple_seq with_twin(gimple *stmt)
{
    omp_fork fork;
    request asked;
    asked.start = asked.end = fork.where = gimple_location(stmt);
    asked.is_openmp = true;
    for (const gimple *inner : all_statements_of(stmt))
        if (gimple_has_location(inner) && is_in_order(asked.end, gimple_location(inner)))
            asked.end = gimple_location(inner);
    fork.loops = shared_loops_in(stmt);

    const screening screened = screen_parallel(as_a<gomp_parallel *>(stmt));
    fork.obstacle = screened.obstacle;
    fork.is_divisible = screened.is_divisible;
    gimple_seq twin = fork.obstacle.empty()
                          ? twin_builder(fork, asked.given).build(as_a<gomp_parallel *>(stmt))
                          : nullptr;
    fork.request = add_request(asked);

    code region(fork.where);
    if (fork.request)
        region.add(marker_call({*fork.request, false}));
    region.append(build_fork(fork, twin, stmt));
    if (fork.request)
        region.add(marker_call({*fork.request, true}));
    return region.statements;
}

bool is_parallel_with_loops(const gimple *stmt)
{
    return gimple_code(stmt) == GIMPLE_OMP_PARALLEL &&
           !shared_loops_in(const_cast<gimple *>(stmt)).empty();
}

const pass_data twin_description = {
    GIMPLE_PASS, "c2cuda-omp", OPTGROUP_NONE, TV_PLUGIN_RUN, PROP_gimple_any, 0, 0, 0, 0};

class twin_pass : public gimple_opt_pass
{
  public:
    twin_pass() : gimple_opt_pass(twin_description, g)
    {
    }

    /* The generated code is not there on an accelerator of OpenMP's own. */
    bool gate(function *fun) override
    {
        return !seen_error() && !counts_branches() &&
               !lookup_attribute("omp declare target", DECL_ATTRIBUTES(fun->decl));
    }

    unsigned execute(function *fun) override
    {
        gimple_seq body = gimple_body(fun->decl);
        replace_statements(&body, is_parallel_with_loops, with_twin);
        gimple_set_body(fun->decl, body);
        return 0;
    }
};

} // namespace

void register_omp_twins(const char *plugin_name)
{
    if (!flag_openmp)
        return;
    register_fork_roots(plugin_name);
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, note_tests, nullptr);
    register_pass_info position = {new twin_pass, "omplower", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}

} // namespace c2cuda
