#include "plugin/gcc.h"

#include "plugin/effort.h"

namespace c2cuda
{
namespace
{

/* Give the current function the options that CHANGE makes of its own. */
template <typename Change> void change_options(Change change)
{
    function *fun = cfun;
    gcc_options options = global_options;
    change(options);
    DECL_FUNCTION_SPECIFIC_OPTIMIZATION(fun->decl) =
        build_optimization_node(&options, &global_options_set);
    set_cfun(fun, true);
    /* Its callers would optimise it with their options. */
    if (!DECL_DISREGARD_INLINE_LIMITS(fun->decl))
        DECL_UNINLINABLE(fun->decl) = 1;
}

} // namespace

void limit_effort(effort most)
{
    if (most == effort::no_ranges && flag_tree_vrp)
        change_options([](gcc_options &options) { options.x_flag_tree_vrp = 0; });
    if (most != effort::light || !optimize || optimize_debug)
        return;
    change_options([](gcc_options &options) {
        options.x_optimize = options.x_optimize_debug = 1;
        for (int *flag : {&options.x_flag_tree_vrp,
                          &options.x_flag_tree_pta,
                          &options.x_flag_tree_dse,
                          &options.x_flag_tree_sra,
                          &options.x_flag_var_tracking,

                          &options.x_flag_tree_bit_ccp,
                          &options.x_flag_ipa_modref,
                          &options.x_flag_gcse,
                          &options.x_flag_dse,
                          &options.x_flag_rerun_cse_after_loop,
                          &options.x_flag_cse_follow_jumps,
                          &options.x_flag_crossjumping,
                          &options.x_flag_thread_jumps,
                          &options.x_flag_if_conversion,
                          &options.x_flag_if_conversion2,
                          &options.x_flag_move_loop_invariants,
                          &options.x_flag_branch_on_count_reg,
                          &options.x_flag_schedule_insns,
                          &options.x_flag_schedule_insns_after_reload,
                          &options.x_flag_expensive_optimizations,
                          &options.x_flag_guess_branch_prob,
                          &options.x_flag_partial_inlining,
                          &options.x_flag_ipa_cp,
                          &options.x_flag_ipa_sra,
                          &options.x_flag_ipa_icf_functions})
            *flag = 0;
    });
}

} // namespace c2cuda
