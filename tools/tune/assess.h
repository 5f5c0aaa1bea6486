/* assess.h: how the network does on programs that it was not trained on. */
#ifndef C2CUDA_TUNE_ASSESS_H
#define C2CUDA_TUNE_ASSESS_H

#include "tools/tune/history.h"

/* Add to RECORDS a network that is trained on STUDIES, with whether the compiler may trust it.  It
   is for the MACHINE with those features. */
void add_network(struct arena *arena, struct list studies, const char *machine,
                 struct list *records);

/* Leave each program of STUDIES out in turn.  Print how good the network's choices are for it, and
   replay guided and random search over its timings.  Return false if no study has enough. */
bool print_assessment(struct arena *arena, struct list studies);

#endif
