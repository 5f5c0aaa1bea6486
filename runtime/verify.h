/* SPDX-License-Identifier: MIT-0 */
/* verify.h: C2CUDA_VERIFY.  A call's parallel code runs on copies, then its original loops run, and
   then the two are compared. */
#ifndef C2CUDA_RUNTIME_VERIFY_H
#define C2CUDA_RUNTIME_VERIFY_H

#include "runtime/abi.h"

struct journal;

/* See verify and finish in abi.h.  The second does nothing for a call that the first did not take.
 */
int verify_call(struct c2cuda_call *call, const struct c2cuda_script *script, const char *slots,
                const struct c2cuda_result *results, int count);
void verify_finish(const char *slots);

/* For run, when CALL has a trial.  Return where to run it if no target is asked for: on a device
   that is not the CPU itself, if there is one. */
enum c2cuda_target verify_target(const struct c2cuda_call *call);
/* Take the TARGET that finished CALL, and its JOURNAL, which may be null.  Nothing has changed for
   the program, so return C2CUDA_ORIGINAL. */
enum c2cuda_outcome verify_take(const struct c2cuda_call *call, enum c2cuda_target target,
                                struct journal *journal);

#endif
