#include "plugin/omp-fork.h"

#include <calls.h>
#include <tree-cfgcleanup.h>
#include <tree-into-ssa.h>
#include <tree-pass.h>

#include "plugin/c-library.h"
#include "plugin/call-graph.h"
#include "plugin/lifter.h"
#include "plugin/omp-body.h"
#include "plugin/system.h"

/* Its header needs one that GCC does not install. */
void remove_unused_locals();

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

/* An inner one comes before the one around it. */
std::vector<omp_fork> forks;

/* "int (size_t fork)".  The call that starts a fork gives its test, and that at its end nothing. */
tree fork_function;
const ggc_root_tab fork_roots[] = {
    {&fork_function, 1, sizeof(tree), &gt_ggc_mx_tree_node, &gt_pch_nx_tree_node},
    LAST_GGC_ROOT_TAB};

gcall *fork_call(size_t index)
{
    if (!fork_function)
        fork_function =
            declare_marker("__c2cuda_fork",
                           build_function_type_list(integer_type_node, size_type_node, NULL_TREE));
    return gimple_build_call(fork_function, 1,
                             build_int_cst(size_type_node, static_cast<HOST_WIDE_INT>(index)));
}

bool is_fork_call(const gimple *stmt)
{
    return fork_function && is_gimple_call(stmt) && gimple_call_fndecl(stmt) == fork_function;
}

void decide(const omp_fork &fork, bool takes_twin)
{
    (takes_twin ? gimple_cond_make_true : gimple_cond_make_false)(fork.test);
    update_stmt(fork.test);
}

void take_fork_call(gimple *call)
{
    omp_fork &fork = forks[tree_to_uhwi(gimple_call_arg(call, 0))];
    if (!gimple_call_lhs(call)) {
        fork.after = replace_by_block(call);
        return;
    }
    fork.fun = cfun;
    fork.test = as_a<gcond *>(gsi_stmt(gsi_last_bb(gimple_bb(call))));
    decide(fork, true);
    fork.before = replace_by_block(call);
    fork.twin = split_edge(only_way_out(gimple_bb(fork.test)));
}

/* Is NAME used by more than PHIs and copies whose own results are not? */
bool is_needed(tree name, std::set<tree> &seen)
{
    imm_use_iterator uses;
    use_operand_p use = nullptr;
    bool found = false;
    if (seen.insert(name).second)
        FOR_EACH_IMM_USE_FAST (use, uses, name) {
            gimple *user = USE_STMT(use);
            if (is_a<gphi *>(user))
                found |= is_needed(gimple_phi_result(user), seen);
            else if (gimple_assign_ssa_name_copy_p(user))
                found |= is_needed(gimple_assign_lhs(user), seen);
            else
                found |= !is_gimple_debug(user);
        }
    return found;
}

/* Looks for what could tell one thread from a team, in a twin and in all that it calls. */
class team_search
{
  public:
    explicit team_search(const omp_fork &fork) : fork(fork)
    {
        const piece twin(fork.twin, fork.after);
        for (basic_block bb : blocks_that_run(single_succ_edge(fork.twin), twin.blocks))
            block(bb);
    }

    std::string obstacle;

  private:
    const omp_fork &fork;
    std::set<function *> seen;

    void object(const std::string &found)
    {
        if (obstacle.empty())
            obstacle = found;
    }

    void block(basic_block bb);
    void probe(const gimple *stmt);
    void callee(tree decl);
};

void team_search::block(basic_block bb)
{
    for (gimple *stmt : statements_of(bb)) {
        if (is_gimple_debug(stmt) || as_marker(stmt))
            continue;
        if (is_gimple_call(stmt) && !gimple_call_internal_p(stmt) && !gimple_call_fndecl(stmt))
            object("it calls a function through a pointer");
        probe(stmt);
        visit_operands(stmt, [&](tree node) {
            if (VAR_P(node) && DECL_THREAD_LOCAL_P(node))
                object("it uses " + quoted_name(node) + ", of which each thread has its own");
            else if (TREE_CODE(node) == FUNCTION_DECL)
                callee(node);
        });
    }
}

void team_search::probe(const gimple *stmt)
{
    tree source = gimple_assign_ssa_name_copy_p(const_cast<gimple *>(stmt))
                      ? SSA_NAME_VAR(gimple_assign_rhs1(stmt))
                      : NULL_TREE;
    const auto found = source ? fork.probes.find(DECL_UID(source)) : fork.probes.end();
    if (std::set<tree> names; found != fork.probes.end() && is_needed(gimple_get_lhs(stmt), names))
        object("each thread may keep a value of its own in " + found->second);
}

void team_search::callee(tree decl)
{
    const std::string name = function_name(decl);
    if (starts_with(name, "GOMP_") || decl == fork_function) {
        object("it calls a function that has an OpenMP construct");
    } else if (starts_with(name, "omp_") && name != "omp_get_wtime") {
        object("it calls '" + name + "'");
    } else if (function *body = body_of(decl)) {
        basic_block bb = nullptr;
        if (seen.insert(body).second)
            FOR_EACH_BB_FN (bb, body)
                block(bb);
    } else if (!is_library_function(decl) &&
               !(flags_from_decl_or_type(decl) & (ECF_CONST | ECF_PURE))) {
        object("it calls '" + name + "', which is out of this file's sight");
    }
}

std::string obstacle_in(const omp_fork &fork)
{
    if (!fork.after)
        return "it never ends";
    /* libgomp ends the threads that a smaller team leaves out. */
    if (fork.sets_team_size && may_use_threadprivate())
        return "'threadprivate' variables might not outlast a team of another size than its own";
    return team_search(fork).obstacle;
}

bool twin_holds(const omp_fork &fork, basic_block bb)
{
    return fork.fun == cfun && dominated_by_p(CDI_DOMINATORS, bb, fork.twin);
}

/* An inner fork repeats the loop of the outer one, and a macro may put several in one place. */
std::vector<const shared_loop *> shared_loops_at(location_t where)
{
    std::vector<const shared_loop *> found;
    for (const omp_fork &fork : forks)
        for (const shared_loop &loop : fork.loops)
            if (get_pure_location(loop.where) == get_pure_location(where))
                found.push_back(&loop);
    return found;
}

bool check_shared_loop(ir::region *r, const ir::remark &remark, const shared_loop &shared)
{
    if (remark.loop->why != ir::WHY_NONE)
        return refuse(r, remark.loop->why, remark.location, "%s", remark.loop->cause);
    if (remark.why != ir::WHY_NONE)
        return refuse(r, remark.why, remark.location, "it has no work for c2cuda to share");
    for (const reduction_claim &claim : shared.claims)
        if (!bears_out(*remark.loop, claim))
            return refuse(r, ir::WHY_OPENMP, remark.location, "%s", misuse_of(claim.name).c_str());
    r->appraisal.flags |= ir::C2CUDA_REGION_OPENMP;
    return true;
}

} // namespace

bool may_use_threadprivate()
{
    varpool_node *node = nullptr;
    if (flag_openmp)
        FOR_EACH_VARIABLE (node)
            if (DECL_THREAD_LOCAL_P(node->decl))
                return true;
    return false;
}

gimple_seq build_fork(const omp_fork &fork, gimple_seq twin, gimple_seq construct)
{
    tree test = create_tmp_var(integer_type_node);
    tree first = create_artificial_label(fork.where), second = create_artificial_label(fork.where),
         end = create_artificial_label(fork.where);
    gcall *start = fork_call(forks.size());
    gimple_call_set_lhs(start, test);

    gimple_seq code = nullptr;
    const auto add = [&](gimple *stmt) {
        gimple_set_location(stmt, fork.where);
        gimple_seq_add_stmt(&code, stmt);
    };
    add(start);
    add(gimple_build_cond(NE_EXPR, test, integer_zero_node, first, second));
    add(gimple_build_label(first));
    gimple_seq_add_seq(&code, twin);
    add(gimple_build_goto(end));
    add(gimple_build_label(second));
    gimple_seq_add_seq(&code, construct);
    add(gimple_build_label(end));
    add(fork_call(forks.size()));
    forks.push_back(fork);
    return code;
}

void register_fork_roots(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_REGISTER_GGC_ROOTS, nullptr,
                      const_cast<ggc_root_tab *>(fork_roots));
}

void take_forks()
{
    statement_list calls;
    basic_block bb = nullptr;
    if (!forks.empty())
        FOR_EACH_BB_FN (bb, cfun)
            for (gimple *stmt : statements_of(bb))
                if (is_fork_call(stmt))
                    calls.push_back(stmt);
    if (calls.empty())
        return;
    std::for_each(calls.begin(), calls.end(), take_fork_call);
    cgraph_edge::rebuild_edges();

    for (omp_fork &fork : forks)
        if (fork.fun == cfun && fork.obstacle.empty())
            fork.obstacle = obstacle_in(fork);
    for (omp_fork &fork : forks)
        if (fork.fun == cfun && !fork.obstacle.empty()) {
            fork.is_divisible = false;
            decide(fork, false);
        }
}

const omp_fork *fork_of(const request &asked)
{
    const auto found = std::find_if(forks.begin(), forks.end(), [&](const omp_fork &fork) {
        return fork.request && &requests()[*fork.request] == &asked;
    });
    return found == forks.end() ? nullptr : &*found;
}

const omp_fork *whole_fork_around(basic_block bb)
{
    const auto found = std::find_if(forks.rbegin(), forks.rend(), [&](const omp_fork &fork) {
        return !fork.is_divisible && twin_holds(fork, bb);
    });
    return found == forks.rend() ? nullptr : &*found;
}

bool is_stand_in(tree object, const piece &part)
{
    return DECL_P(object) && std::any_of(forks.begin(), forks.end(), [&](const omp_fork &fork) {
               return fork.privates.count(DECL_UID(object)) && part.contains(fork.twin);
           });
}

bool check_shared_loops(ir::region *r)
{
    for (int i = 0; i < r->remarks.count; i++) {
        const ir::remark &remark = *static_cast<ir::remark *>(r->remarks.items[i]);
        if (remark.loop)
            for (const shared_loop *shared : shared_loops_at(to_verdict(remark).where))
                if (!check_shared_loop(r, remark, *shared))
                    return false;
    }
    return true;
}

void settle_forks(const std::vector<lifted_piece> &improved)
{
    for (omp_fork &fork : forks) {
        if (fork.fun != cfun || !fork.is_divisible)
            continue;
        const piece twin(fork.twin, fork.after);
        fork.keeps_twin = std::any_of(improved.begin(), improved.end(), [&](const auto &lifted) {
            return twin.contains(lifted.part.before);
        });
    }
}

void prune_forks()
{
    for (const omp_fork &fork : forks)
        if (fork.fun == cfun)
            decide(fork, fork.keeps_twin);
    cleanup_tree_cfg();
    update_ssa(TODO_update_ssa);
    remove_unused_locals();
    free_dominance_info(CDI_DOMINATORS);
    cgraph_edge::rebuild_edges();
}

std::vector<function *> functions_with_forks()
{
    std::vector<function *> found;
    for (const omp_fork &fork : forks)
        if (fork.fun && !std::count(found.begin(), found.end(), fork.fun))
            found.push_back(fork.fun);
    return found;
}

} // namespace c2cuda
