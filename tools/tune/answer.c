#include "tools/tune/answer.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/text.h"

/* The hash of the next word of IN, which may be null; or 0 after the last. */
static uint32_t next_word(FILE *in)
{
    uint64_t hash = FIRST_HASH;
    for (int c; in && (c = getc_unlocked(in)) != EOF;) {
        const bool is_blank = c == ' ' || c == '\t' || c == '\n' || c == ',';
        if (is_blank && hash != FIRST_HASH)
            break;
        if (!is_blank)
            hash = hash_bytes(hash, &(char){(char)c}, 1);
    }
    return hash == FIRST_HASH ? 0 : (uint32_t)(hash ^ hash >> 32) | 1;
}

static struct answer read_words(const char *path)
{
    struct answer answer = {.is_known = true};
    FILE *in = fopen(path, "re");
    size_t room = 0;
    for (uint32_t word; (word = next_word(in));) {
        if (answer.count == room) {
            room = 2 * room + 1;
            answer.words = realloc(answer.words, room * sizeof word);
        }
        if (!answer.words)
            abort();
        answer.words[answer.count++] = word;
    }
    if (in)
        (void)fclose(in);
    return answer;
}

/* How many words at the start of GIVEN are as ANSWER expects. */
static size_t common_length(const struct answer *answer, const struct answer *given)
{
    size_t i = 0;
    while (i < answer->count && i < given->count &&
           (!answer->words[i] || answer->words[i] == given->words[i]))
        i++;
    return i;
}

void answer_learn(struct answer *answer, const char *path)
{
    struct answer given = read_words(path);
    if (!answer->is_known) {
        *answer = given;
        return;
    }
    answer->is_open |= given.count != answer->count;
    if (answer->is_open)
        answer->count = common_length(answer, &given);
    answer->varying = 0;
    for (size_t i = 0; i < answer->count; i++) {
        answer->words[i] = answer->words[i] == given.words[i] ? given.words[i] : 0;
        answer->varying += !answer->words[i];
    }
    answer_free(&given);
}

bool answer_matches(const struct answer *answer, const char *path)
{
    struct answer given = read_words(path);
    const bool matches = common_length(answer, &given) == answer->count &&
                         (answer->is_open || given.count == answer->count);
    answer_free(&given);
    return matches;
}

void answer_free(struct answer *answer)
{
    free(answer->words);
}
