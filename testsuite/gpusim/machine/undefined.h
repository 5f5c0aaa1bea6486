/* undefined.h: following values that come from uninitialised memory.

   A compiler may load a value early and then discard it, so such a load is no fault.  It marks its
   register, the mark follows the value, and the fault comes when the value matters. */
#ifndef GPUSIM_UNDEFINED_H
#define GPUSIM_UNDEFINED_H

#include "testsuite/gpusim/machine/race.h"

/* Return what checks and moves the marks for the operation NAME.  It must run before the
   operation's own handler, whenever the warp has a mark. */
handler *tracker_for(const char *name);

void marks_clear(struct warp *warp);
void marks_free(struct warp *warp);

/* Return the mark of LANE in ROW, or null if its value is defined. */
static inline const struct origin *mark_of(const struct warp *warp, uint32_t row, unsigned lane)
{
    return warp->marked_rows && warp->marked[row] >> lane & 1 ? &warp->origins[row][lane] : NULL;
}

/* Mark ROW as the result of the load ACCESS, whose element has SIZE bytes with the given STATES. */
void mark_loaded(struct warp *warp, const struct access *access, uint32_t row,
                 const unsigned char *states, size_t size);

/* Leave MARK on the SIZE bytes from START of those that ACCESS stored, which have the given STATES.
   It is a fault unless they are local. */
void mark_stored(struct warp *warp, const struct access *access, const struct origin *mark,
                 unsigned char *states, size_t start, size_t size);

/* Move the marks for the shuffle IN.  Each of LANES reads the lane in SOURCES, or none if that is
   negative. */
void shuffle_marks(struct warp *warp, const struct instruction *in, uint32_t lanes,
                   const int sources[WARP_SIZE]);

/* It is a fault if ROW is undefined in any of LANES.  USE says what IN does with the value. */
void require_defined(const struct warp *warp, const struct instruction *in, uint32_t row,
                     uint32_t lanes, const char *use);

/* Check the operands with which LANES arrive at IN, if it is a barrier or a collective. */
void check_arrival(const struct warp *warp, const struct instruction *in, uint32_t lanes);

#endif
