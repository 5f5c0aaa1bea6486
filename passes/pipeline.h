/* pipeline.h: running the passes. */
#ifndef C2CUDA_PIPELINE_H
#define C2CUDA_PIPELINE_H

#include "passes/ir/region.h"

/* Return false, with a refusal, if some pass fails.  A port gets only those as far as the test of
   each loop. */
bool run_pipeline(struct region *r);

#endif
