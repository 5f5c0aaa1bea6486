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

/* Record ACCESS, which lies within BUFFER and is aligned, there and in the launch's footprint.  It
   is a fault if it races. */
void race_check(struct buffer *buffer, const struct access *access);

#endif
