/* session.h: one run of the tuner. */
#ifndef C2CUDA_TUNE_SESSION_H
#define C2CUDA_TUNE_SESSION_H

#include "tools/tune/lab.h"

/* Search until the budget ends or a signal comes.  Return false after saying what went wrong. */
bool tune(const struct request *request);

#endif
