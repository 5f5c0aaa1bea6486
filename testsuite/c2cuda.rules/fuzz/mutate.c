/* Usage: mutate SEED COUNT KEPT FILE...

   Feeds COUNT mutants of the rule FILEs to the parser, and checks that each error has a place in
   the text.  Prints the first KEPT that are valid, which together are a rule file. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "passes/rules/rulebook.h"

enum {
    MOST_BYTES = 1 << 15,
    MOST_RULES = 256
};

struct text {
    char bytes[MOST_BYTES];
    size_t size;
};

/* Those of one group may stand for each other. */
static const char *const groups[][12] = {
    {"x", "y", "i", "j", "n", "a", "b", "EXPR(1)", "LAST(1)", "a[i]", "0", "1"},
    {"1", "2", "0", "3", "1", "2", "8", "1000000", "2.5", "9223372036854775807", "1u", "0x10"},
    {"+", "-", "*", "/", "%", "<<", "&", "&&", "<", ">", "<=", "!="},
    {"STMTLIST(1);", "STMTLIST(2);", "STMT(1);", "STMT(2);", "", "STMTLIST(1); STMTLIST(1);",
     "if (x & 1) STMTLIST(1);", "x = 0;", "a[i] = 0;", "for (t = 0; t < 2; t++) STMTLIST(1);",
     "PROCCALL(1);", "double t = 1;"},
    {"(", ")", "{", "}", "[", "]", ";", ",", "/*", "//", "\"", "\xef\xbb\xbf"},
};

static uint64_t state;

static size_t below(size_t limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % limit;
}

static void replace(struct text *text, size_t at, size_t length, const char *with, size_t size)
{
    if (text->size - length + size >= MOST_BYTES)
        return;
    memmove(text->bytes + at + size, text->bytes + at + length, text->size - at - length + 1);
    memcpy(text->bytes + at, with, size);
    text->size = text->size - length + size;
}

static void replace_word(struct text *text, size_t from)
{
    const char *const *group = groups[below(COUNT(groups))];
    const char *old = group[below(COUNT(*groups))], *with = group[below(COUNT(*groups))];
    const char *found = strstr(text->bytes + from, old);
    if (found)
        replace(text, (size_t)(found - text->bytes), strlen(old), with, strlen(with));
}

static void mutate(struct text *text)
{
    static struct text copy;
    const size_t at = below(text->size + 1), length = below(text->size - at + 1) % 40;
    const char byte = (char)below(256);
    switch (below(10)) {
    case 0:
        replace(text, at, length > 0, &byte, 1);
        break;
    case 1:
        replace(text, at, below(8) ? length : text->size - at, "", 0);
        break;
    case 2:
        memcpy(copy.bytes, text->bytes + at, length);
        for (size_t times = below(4) ? 1 : 300; times; times--)
            replace(text, at, 0, copy.bytes, length);
        break;
    default:
        replace_word(text, at);
    }
}

/* The parser gets a block of the exact size, so that a sanitizer sees any read beyond it. */
static bool is_valid(const struct text *text)
{
    struct rulebook book = {0};
    struct rule_error error;
    char *exact = malloc(text->size + !text->size);
    assert(exact);
    memcpy(exact, text->bytes, text->size);
    const bool is_read = read_rules(&book, "mutant", exact, text->size, &error);
    assert(is_read ? book.rules.count > 0
                   : error.line >= 1 && error.column >= 1 &&
                         (size_t)(error.line + error.column) <= text->size + 2 &&
                         strncmp(error.text, "expected ", strlen("expected ")) == 0);
    free(exact);
    arena_free(book.arena);
    return is_read;
}

/* Add each rule of the file at PATH to RULES, and return their new number. */
static size_t add_rules(struct text *rules, size_t count, const char *path)
{
    struct text whole = {0};
    FILE *file = fopen(path, "rb");
    assert(file);
    whole.size = fread(whole.bytes, 1, MOST_BYTES - 1, file);
    (void)fclose(file);
    for (const char *at = strstr(whole.bytes, "RULE "); at && count < MOST_RULES; count++) {
        const char *end = strstr(at + 1, "\nRULE ");
        replace(&rules[count], 0, 0, at, end ? (size_t)(end - at) : strlen(at));
        at = end;
    }
    return count;
}

int main(int argc, char **argv)
{
    static struct text rules[MOST_RULES], mutant;
    size_t count = 0;
    long valid = 0;
    for (int i = 4; i < argc; i++)
        count = add_rules(rules, count, argv[i]);
    assert(count);
    state = strtoul(argv[1], NULL, 10);
    const long total = strtol(argv[2], NULL, 10), kept = strtol(argv[3], NULL, 10);
    for (long i = 0; i < total; i++) {
        const struct text *rule = &rules[below(count)];
        mutant.size = rule->size;
        memcpy(mutant.bytes, rule->bytes, rule->size + 1);
        for (size_t times = 1 + below(6); times; times--)
            mutate(&mutant);
        if (is_valid(&mutant) && strcmp(mutant.bytes, rule->bytes) != 0 && valid++ < kept)
            printf("%s\n", mutant.bytes);
    }
    (void)fprintf(stderr, "%ld of %ld mutants are valid\n", valid, total);
}
