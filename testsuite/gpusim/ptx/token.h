/* token.h: PTX text as tokens, and the phrases that occur throughout it. */
#ifndef GPUSIM_TOKEN_H
#define GPUSIM_TOKEN_H

#include "testsuite/gpusim/machine/kernel.h"

/* A word, with its dots, or a string, or one mark of punctuation.  The last token is empty. */
struct token {
    const char *text;
    int line;
};

struct tokens {
    VECTOR(struct token) list;
    char *texts;
};

/* A position among tokens. */
typedef const struct token *cursor;

/* As in '.align 8 .b8 name[16]'. */
struct declaration {
    const char *name;
    struct type type;
    uint64_t alignment;
    uint64_t size; /* 0 for 'name[]'. */
};

void tokens_read(struct tokens *tokens, const char *text, size_t length);
void tokens_free(struct tokens *tokens);

/* Report that the simulator cannot handle WHAT, the token AT, and end the process. */
_Noreturn void unsupported(cursor at, const char *what);

/* These step over what they name.  Its absence is a fault, but for take_if. */
bool take_if(cursor *at, const char *text);
void expect(cursor *at, const char *text);
const char *take(cursor *at);
uint64_t take_number(cursor *at); /* A floating-point one yields its bits. */
struct declaration take_declaration(cursor *at);
void skip_past(cursor *at, const char *text);
void skip_line(cursor *at);

bool at_number(cursor at);

/* Set TYPE to the one called NAME, such as "u32".  Return false if there is none. */
bool parse_type(const char *name, struct type *type);

#endif
