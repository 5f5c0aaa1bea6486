/* prospects.h: refusing, as early as can be, a nest that nobody marked and that is unlikely to
   gain.

   These pass any other region. */
#ifndef C2CUDA_PROSPECTS_H
#define C2CUDA_PROSPECTS_H

#include "passes/ir/region.h"

/* From the form of its loops, before anything uses isl. */
bool screen_form(struct region *r);

/* From the tests of its loops, before it is modelled and scheduled. */
bool screen_conflicts(struct region *r);

/* From what its entry would have to do, before it is scheduled. */
bool screen_checks(struct region *r);

#endif
