/* machine.h: this machine, as the network sees it. */
#ifndef C2CUDA_TUNE_MACHINE_H
#define C2CUDA_TUNE_MACHINE_H

#include "passes/ir/arena.h"

/* Return its features, as the text of a field. */
const char *machine_features(struct arena *arena);
/* Return the processor's model, which may be empty. */
const char *machine_name(struct arena *arena);

#endif
