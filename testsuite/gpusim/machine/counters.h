/* counters.h: counting what a kernel would cost on hardware. */
#ifndef GPUSIM_COUNTERS_H
#define GPUSIM_COUNTERS_H

#include "testsuite/gpusim/machine/kernel.h"

struct counters {
#define COUNTER(name) uint64_t name;
#include "testsuite/gpusim/machine/counters.def"
#undef COUNTER
};

/* Return what counts the particular costs of the operation NAME in MODE, or null if it has none.
   It must run before the operation's own handler, and only in a launch that has counters. */
handler *counter_for(const char *name, const struct mode *mode);

#endif
