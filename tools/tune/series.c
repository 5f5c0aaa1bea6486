#include "tools/tune/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void series_add(struct series *series, double value)
{
    if (series->count == LONGEST_SERIES)
        memmove(series->values, series->values + 1, sizeof value * (size_t)--series->count);
    series->values[series->count++] = value;
}

static int compare(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double series_median(const struct series *series)
{
    const int count = series->count;
    double sorted[LONGEST_SERIES];
    memcpy(sorted, series->values, sizeof sorted);
    qsort(sorted, (size_t)count, sizeof *sorted, compare);
    return count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : 0;
}

double series_spread(const struct series *series)
{
    const double median = series_median(series), to_deviation = 1.4826;
    struct series deviations = {0};
    for (int i = 0; i < series->count; i++)
        series_add(&deviations, fabs(series->values[i] - median));
    return to_deviation * series_median(&deviations);
}

/* Wilcoxon's test.  The sum of the positive values' ranks is the count of pairs with a positive
 * sum. */
bool series_is_positive(const struct series *series)
{
    const double count = series->count, pairs = count * (count + 1) / 2, deviations = 2.3;
    int wins = 0;
    for (int i = 0; i < series->count; i++)
        for (int j = i; j < series->count; j++)
            wins += series->values[i] + series->values[j] > 0;
    return wins > pairs / 2 + deviations * sqrt(pairs * (2 * count + 1) / 12);
}

int random_below(uint64_t *state, int below)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((*state >> 32) * (uint64_t)below >> 32);
}
