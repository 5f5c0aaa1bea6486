/* lexer.h: the tokens of a rule file. */
#ifndef C2CUDA_RULES_LEXER_H
#define C2CUDA_RULES_LEXER_H

#include "passes/rules/rulebook.h"

enum token_kind {
    TOKEN_END, /* Also every token after an error, so that parsing winds down by itself. */
    TOKEN_NAME,
    TOKEN_INTEGER,
    TOKEN_REAL,
    TOKEN_SYMBOL
};

struct token {
    enum token_kind kind;
    const char *text;
    int line, column;
    bool follows_space;
    enum type type; /* Of a number. */
    int64_t integer;
    long double real;
};

struct lexer {
    struct arena *arena;
    const char *at, *end;
    int line, column;
    struct token token; /* The next to be taken. */
    const char *taken;  /* Unless it is null, the text of each token is added as it is taken. */
    struct rule_error *error;
};

void lexer_open(struct lexer *in, struct arena *arena, const char *text, size_t size,
                struct rule_error *error);
struct token lexer_take(struct lexer *in);
bool lexer_sees(const struct lexer *in, const char *text);
/* Take the next token if it is TEXT. */
bool lexer_accept(struct lexer *in, const char *text);
void lexer_expect(struct lexer *in, const char *text);
/* Report that the next token is not WANTED. */
void lexer_expected(struct lexer *in, const char *wanted);
/* Record an error, unless there is one already. */
void lexer_fail(struct lexer *in, int line, int column, const char *text);

#endif
