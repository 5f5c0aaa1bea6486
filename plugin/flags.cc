#include "plugin/flags.h"

#include <asan.h>
#include <flags.h>
#include <internal-fn.h>

#include "plugin/rules.h"
#include "plugin/settings.h"

namespace c2cuda
{
namespace
{

/* Contraction is done by a pass that only -O2 and above run. */
bool gcc_could_fuse()
{
    return flag_fp_contract_mode == FP_CONTRACT_FAST && optimize && !optimize_debug &&
           flag_expensive_optimizations &&
           direct_internal_fn_supported_p(IFN_FMA, double_type_node, OPTIMIZE_FOR_BOTH);
}

void describe_processor([[maybe_unused]] ir::options &options)
{
#ifdef TARGET_AVX512F
    options.is_x86 = true;
    if (!(TARGET_AVX2 && TARGET_FMA && TARGET_BMI && TARGET_BMI2))
        options.least_isa = ir::C2CUDA_ISA_BASELINE;
    else if (!(TARGET_AVX512F && TARGET_AVX512VL && TARGET_AVX512BW && TARGET_AVX512DQ))
        options.least_isa = ir::C2CUDA_ISA_AVX2;
    else
        options.least_isa = ir::C2CUDA_ISA_AVX512;
#endif
}

const char *general_obstacle()
{
    if (TYPE_PRECISION(ptr_type_node) != 64 || TYPE_PRECISION(long_integer_type_node) != 64)
        return "pointers and 'long' do not have 64 bits on this target";
    if (flag_trapv)
        return "-ftrapv asks for a trap at the first overflow";
    if (cfun->can_throw_non_call_exceptions)
        return "-fnon-call-exceptions lets any of its operations throw";
    return nullptr;
}

} // namespace

ir::options region_options(const clauses &given)
{
    const settings &chosen = current_settings();
    ir::options options = {};
    options.wants_cpu = chosen.wants_cpu;
    options.wants_gpu = chosen.wants_opencl || (chosen.wants_cuda && !chosen.nvcc.empty());
    options.is_gpu_plain = chosen.is_gpu_plain;
    options.tuning = chosen.tuning;
    options.may_fuse = options.original_may_fuse = gcc_could_fuse();
    options.is_loose = flag_associative_math || flag_unsafe_math_optimizations ||
                       flag_reciprocal_math || flag_finite_math_only || !flag_signed_zeros;
    options.may_reassociate = flag_associative_math;
    options.fast_math = fast_math_flags_set_p(&global_options);
    options.is_vectorised =
        flag_tree_loop_vectorize && flag_vect_cost_model != VECT_COST_MODEL_VERY_CHEAP;
    options.sets_errno = flag_errno_math;
    describe_processor(options);

    options.rules = loaded_rules();
    options.preferred = given.preferred;
    std::copy(given.block.begin(), given.block.end(), options.block);
    options.independent = given.independent;
    if (chosen.dump_pass) {
        options.dump = stderr;
        options.dump_pass = chosen.dump_pass->empty() ? nullptr : chosen.dump_pass->c_str();
    }
    return options;
}

/* A profile fits only the flow graph that was counted, so -fprofile-use belongs here too. */
bool counts_branches()
{
#if BUILDING_GCC_MAJOR >= 14
    if (condition_coverage_flag)
        return true;
#endif
    return profile_arc_flag || flag_test_coverage || flag_branch_probabilities ||
           flag_sanitize_coverage;
}

bool flags_allow(ir::region *r)
{
    if (sanitize_flags_p(~SANITIZE_LEAK))
        return refuse(r, ir::WHY_INSTRUMENTED, r->location, "a sanitizer checks it");
    if (const char *obstacle = general_obstacle())
        return refuse(r, ir::WHY_FLAGS, r->location, "%s", obstacle);
    return true;
}

const char *floating_point_obstacle()
{
    const flt_eval_method method = targetm.c.excess_precision(EXCESS_PRECISION_TYPE_IMPLICIT);
    if (method != FLT_EVAL_METHOD_PROMOTE_TO_FLOAT && method != FLT_EVAL_METHOD_PROMOTE_TO_FLOAT16)
        return "its floating-point arithmetic has the excess precision of the x87";
    return flag_signaling_nans ? "-fsignaling-nans asks for traps in their original order"
                               : nullptr;
}

} // namespace c2cuda
