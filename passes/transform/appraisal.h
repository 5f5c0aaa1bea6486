/* appraisal.h: what the choice of a target needs to know of a region before it runs. */
#ifndef C2CUDA_APPRAISAL_H
#define C2CUDA_APPRAISAL_H

#include "passes/ir/region.h"

/* Set the region's APPRAISAL, once its plans are made. */
bool appraise_region(struct region *r);

#endif
