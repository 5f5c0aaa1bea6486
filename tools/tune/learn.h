/* learn.h: training the network.  The same measurements always give the same weights. */
#ifndef C2CUDA_TUNE_LEARN_H
#define C2CUDA_TUNE_LEARN_H

#include "tools/tune/belief.h"

/* Return what the studies TAUGHT teach.  Its network has inputs for the features of the studies
   KNOWN too. */
struct prior *learn(struct arena *arena, struct list taught, struct list known);

#endif
