/* race.h: finding accesses that nothing orders. */
#ifndef GPUSIM_RACE_H
#define GPUSIM_RACE_H

#include "testsuite/gpusim/machine/warp.h"

/* One lane's access to SIZE bytes, a power of two, at ADDRESS in SPACE. */
struct access {
    const struct warp *warp;
    const struct instruction *in;
    unsigned lane, size;
    enum space space;
    uint64_t address;
    bool reads, writes;
};

const char *space_name(enum space space);

/* Report that ACCESS has the given PROBLEM, and end the process. */
_Noreturn void access_fault(const struct access *access, const char *problem);

/* Record ACCESS as each of LANES makes it, at its place in OFFSETS from the start of BUFFER, there
   and in the launch's footprint.  All are aligned and within bounds.  It is a fault if one races.
 */
void race_check(struct buffer *buffer, struct access access, uint32_t lanes,
                const uint64_t offsets[WARP_SIZE]);

#endif
