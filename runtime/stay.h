/* SPDX-License-Identifier: MIT-0 */
/* stay.h: when a stay holds memory on a device, and when it lets go.  See struct c2cuda_stay.
   Calls and stays here need not have a stay or hold anything, but for those of abi.h. */
#ifndef C2CUDA_RUNTIME_STAY_H
#define C2CUDA_RUNTIME_STAY_H

#include "runtime/device.h"

/* Whether the CPU could repeat a call of REGION after its entry has returned. */
bool stay_can_repeat(const struct c2cuda_region *region);

/* Count a call of REGION towards a move of STAY, which holds nothing. */
void stay_count(struct c2cuda_stay *stay, const struct c2cuda_region *region, double work,
                double launches);

/* Whether the calls so far would repay a move, if they had no data. */
bool stay_may_move(const struct c2cuda_stay *stay, const struct c2cuda_region *region);

/* Bring home what the runtime must read of CALL. */
void stay_begin_call(const struct c2cuda_call *call);

/* Whether CALL's stay is best on the device. */
bool stay_pays(const struct c2cuda_call *call);

/* Whether that answer rests on timings, which no forecast for one call should overrule. */
bool stay_is_timed(const struct c2cuda_call *call);

/* Whether CALL's results could be left on a device. */
bool stay_can_hold(const struct c2cuda_call *call);

/* Like offload_run, for a call that can be held.  After a failure the stay holds nothing. */
bool stay_run(struct c2cuda_call *call, struct device *device);

/* Bring all host memory up to date, and hold nothing. */
void stay_leave(struct c2cuda_stay *stay);

/* See visit and is_stale in abi.h. */
int stay_is_stale(const struct c2cuda_stay *stay, const void *address, long size);
void stay_visit(struct c2cuda_stay *stay, enum c2cuda_visit visit, const void *address, long size);

#endif
