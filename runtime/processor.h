/* SPDX-License-Identifier: MIT-0 */
/* processor.h: what this processor can run.  The passes and the tools use it too. */
#ifndef C2CUDA_RUNTIME_PROCESSOR_H
#define C2CUDA_RUNTIME_PROCESSOR_H

#include "runtime/abi.h"

static inline enum c2cuda_isa best_isa(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
        return C2CUDA_ISA_BASELINE;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq"))
        return C2CUDA_ISA_AVX2;
    return C2CUDA_ISA_AVX512;
#else
    return C2CUDA_ISA_BASELINE;
#endif
}

#endif
