/* SPDX-License-Identifier: MIT-0 */
/* choice.h: the way that each call takes under `auto'.

   Ways that give the same bits are chosen among by a lesson.  Between any others the policy
   decides alone, from this call's sizes.  Each thread learns for itself. */
#ifndef C2CUDA_RUNTIME_CHOICE_H
#define C2CUDA_RUNTIME_CHOICE_H

#include "runtime/policy.h"

/* See consider in abi.h.  What follows is about the call that this thread last considered, or if
   that was of another region, goes by the policy alone. */
const char *choice_consider(struct c2cuda_region *region, struct c2cuda_stay *stay, double work,
                            double launches);

/* Return CALL's way, and record why if that is the original loops. */
enum way choice_make(const struct c2cuda_call *call);

/* Now that the device is open, does CALL go there for its own sake? */
bool choice_confirms_device(const struct c2cuda_call *call);

/* The device has not taken CALL.  Return its way on the host. */
enum way choice_fall_back(const struct c2cuda_call *call);

/* How many times over the work of REGION's call counts when it is shared among threads. */
double choice_weight(const struct c2cuda_region *region);

/* Whether REGION's call is being timed. */
bool choice_is_timing(const struct c2cuda_region *region);

/* REGION's call has ended, by whatever way. */
void choice_end(struct c2cuda_region *region, bool is_on_device);

/* The seconds that CALL, in a stay, would take on the host: as measured, if they have been. */
double choice_host_seconds(const struct c2cuda_call *call);

#endif
