/* series.h: repeated measurements, and random numbers. */
#ifndef C2CUDA_TUNE_SERIES_H
#define C2CUDA_TUNE_SERIES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LONGEST_SERIES = 48
};

/* When it is full, the oldest value goes. */
struct series {
    int count;
    double values[LONGEST_SERIES];
};

void series_add(struct series *series, double value);
/* It is 0 if there are no values. */
double series_median(const struct series *series);
/* The standard deviation, as estimated from the median deviation so that outliers do not count. */
double series_spread(const struct series *series);
/* Would chance alone put the values this far above 0 at most once in a hundred? */
bool series_is_positive(const struct series *series);

/* A number from 0 to BELOW - 1.  The sequence depends on the first STATE alone. */
int random_below(uint64_t *state, int below);

#endif
