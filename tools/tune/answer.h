/* answer.h: whether a run printed what the default prints.

   Output is compared word by word.  A word in which runs of the default differ, such as a time, is
   left out from then on. */
#ifndef C2CUDA_TUNE_ANSWER_H
#define C2CUDA_TUNE_ANSWER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeroes is one that has seen no run. */
struct answer {
    uint32_t *words; /* A hash of each, or 0 if it varies. */
    size_t count, varying;
    bool is_known;
    bool is_open; /* Even the number of words varies, so anything may follow these. */
};

/* Take in the output of a run of the default, which is in the file at PATH. */
void answer_learn(struct answer *answer, const char *path);
bool answer_matches(const struct answer *answer, const char *path);
void answer_free(struct answer *answer);

#endif
