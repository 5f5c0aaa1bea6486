/* SPDX-License-Identifier: MIT-0 */
/* contract.h: cache blocking and packing for contractions. */
#ifndef C2CUDA_RUNTIME_CONTRACT_H
#define C2CUDA_RUNTIME_CONTRACT_H

#include "runtime/abi.h"

/* See contract in abi.h. */
int contract_run(const struct c2cuda_contraction *variants, const void *frame, long first_row,
                 long last_row);

#endif
