/* verdicts.h: what became of each loop, in the user's terms. */
#ifndef C2CUDA_VERDICTS_H
#define C2CUDA_VERDICTS_H

#include "passes/ir/region.h"

/* Add a remark for each loop of R, once it has whatever plans it will get. */
bool give_verdicts(struct region *r);

#endif
