/* learn.h: training the network.  The same measurements always give the same weights. */
#ifndef C2CUDA_TUNE_LEARN_H
#define C2CUDA_TUNE_LEARN_H

#include "passes/tuning/network.h"
#include "tools/tune/history.h"

/* Return a network that has learnt from TAUGHT, and has inputs for the features of KNOWN too.  Both
   are lists of struct study. */
struct network *network_train(struct arena *arena, struct list taught, struct list known);

/* Set ADAPTED to PRIOR after more training on STUDY alone. */
void network_adapt(struct network *adapted, const struct network *prior, const struct study *study);

#endif
