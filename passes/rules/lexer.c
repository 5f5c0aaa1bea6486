#include "passes/rules/lexer.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_TOKEN = 255,
    LONGEST_QUOTATION = 200
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* Each comes before those that it starts with. */
static const char *const symbols[] = {
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+=", "-=", "*=",
    "/=",  "%=",  "&=", "|=", "^=", "(",  ")",  "{",  "}",  "[",  "]",  ";",  ",",  "=",  "<",
    ">",   "+",   "-",  "*",  "/",  "%",  "&",  "|",  "^",  "~",  "!",  "?",  ":",  "\""};

void lexer_fail(struct lexer *in, int line, int column, const char *text)
{
    if (!in->error->text)
        *in->error = (struct rule_error){line, column, text};
    in->at = in->end;
    in->token = (struct token){.kind = TOKEN_END, .text = "", .line = line, .column = column};
}

static bool starts(const struct lexer *in, const char *text)
{
    const size_t length = strlen(text);
    return (size_t)(in->end - in->at) >= length && memcmp(in->at, text, length) == 0;
}

static bool is_among(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_name(char c)
{
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static void advance(struct lexer *in, size_t bytes)
{
    for (; bytes; bytes--, in->at++) {
        if (*in->at == '\n' || (*in->at == '\r' && !starts(in, "\r\n"))) {
            in->line++;
            in->column = 1;
        } else if ((*in->at & 0xc0) != 0x80) {
            in->column++;
        }
    }
}

static void skip_block_comment(struct lexer *in)
{
    const int line = in->line, column = in->column;
    for (advance(in, 2); in->at < in->end && !starts(in, "*/");)
        advance(in, 1);
    if (in->at < in->end)
        advance(in, 2);
    else
        lexer_fail(in, line, column, "expected '*/' to end this comment");
}

/* A byte-order mark can be anywhere, as in files that were joined. */
static void skip_space(struct lexer *in)
{
    while (in->at < in->end) {
        if (is_among(*in->at, " \t\r\n\f\v"))
            advance(in, 1);
        else if (starts(in, byte_order_mark))
            in->at += strlen(byte_order_mark);
        else if (starts(in, "/*"))
            skip_block_comment(in);
        else if (starts(in, "//"))
            while (in->at < in->end && !is_among(*in->at, "\r\n"))
                advance(in, 1);
        else
            return;
    }
}

static bool read_integer(struct token *token)
{
    char *suffix;
    const unsigned long long value = strtoull(token->text, &suffix, 0);
    /* An octal or hexadecimal constant is an unsigned int rather than a long. */
    const bool fills_int = token->text[0] == '0' && value >> 31 == 1 && !strpbrk(suffix, "lL");
    const bool is_unsigned = strpbrk(suffix, "uU") || value > INT64_MAX || fills_int;
    const bool is_long = strpbrk(suffix, "lL") || value > (is_unsigned ? UINT32_MAX : INT32_MAX);
    token->kind = TOKEN_INTEGER;
    token->type = type_integer(is_long ? 8 : 4, !is_unsigned);
    token->integer = (int64_t)value;
    return !errno && strlen(suffix) <= 3 && !suffix[strspn(suffix, "uUlL")];
}

/* Each type is read by its own function, so that nothing is rounded twice. */
static bool read_real(struct token *token)
{
    char *suffix;
    token->kind = TOKEN_REAL;
    token->type = TYPE_F64;
    token->real = strtod(token->text, &suffix);
    if (is_among(*suffix, "fF")) {
        token->type = TYPE_F32;
        token->real = strtof(token->text, NULL);
    } else if (is_among(*suffix, "lL")) {
        token->type = TYPE_LONG_DOUBLE;
        token->real = strtold(token->text, NULL);
    }
    return isfinite(token->real) && !suffix[token->type != TYPE_F64];
}

static bool read_number(struct token *token)
{
    errno = 0;
    const bool is_hexadecimal = token->text[0] == '0' && is_among(token->text[1], "xX");
    return strpbrk(token->text, is_hexadecimal ? ".pP" : ".eE") ? read_real(token)
                                                                : read_integer(token);
}

static size_t word_length(const struct lexer *in, bool is_number)
{
    const char *at = in->at + 1;
    while (at < in->end &&
           (is_in_name(*at) ||
            (is_number && (*at == '.' || (is_among(*at, "+-") && is_among(at[-1], "eEpP"))))))
        at++;
    return (size_t)(at - in->at);
}

static size_t symbol_length(const struct lexer *in)
{
    for (size_t i = 0; i < COUNT(symbols); i++)
        if (starts(in, symbols[i]))
            return strlen(symbols[i]);
    return 0;
}

static const char *stray_character(const struct lexer *in)
{
    const unsigned char c = (unsigned char)*in->at;
    if (starts(in, "\xff\xfe") || starts(in, "\xfe\xff"))
        return "expected UTF-8, but the file is in UTF-16";
    return arena_printf(in->arena,
                        c > ' ' && c <= '~'
                            ? "expected a name, a number or an operator, but found '%c'"
                            : "expected a name, a number or an operator, but found the byte 0x%02x",
                        c);
}

static void scan(struct lexer *in)
{
    const char *before = in->at;
    skip_space(in);
    struct token *token = &in->token;
    *token = (struct token){
        .text = "", .line = in->line, .column = in->column, .follows_space = in->at != before};
    if (in->at == in->end)
        return;

    const bool is_number =
        is_digit(*in->at) || (*in->at == '.' && in->end - in->at > 1 && is_digit(in->at[1]));
    token->kind = is_number || is_in_name(*in->at) ? TOKEN_NAME : TOKEN_SYMBOL;
    const size_t length =
        token->kind == TOKEN_NAME ? word_length(in, is_number) : symbol_length(in);
    if (!length || length > LONGEST_TOKEN) {
        lexer_fail(in, in->line, in->column,
                   length ? "expected a word of at most 255 characters" : stray_character(in));
        return;
    }
    token->text = arena_printf(in->arena, "%.*s", (int)length, in->at);
    advance(in, length);
    if (is_number && !read_number(token))
        lexer_expected(in, "a number that C has a type for");
}

void lexer_open(struct lexer *in, struct arena *arena, const char *text, size_t size,
                struct rule_error *error)
{
    *error = (struct rule_error){0};
    *in = (struct lexer){
        .arena = arena, .at = text, .end = text + size, .line = 1, .column = 1, .error = error};
    scan(in);
}

struct token lexer_take(struct lexer *in)
{
    const struct token token = in->token;
    if (in->taken && strlen(in->taken) < LONGEST_QUOTATION)
        in->taken = arena_printf(in->arena, "%s%s%s", in->taken,
                                 *in->taken && token.follows_space ? " " : "", token.text);
    scan(in);
    return token;
}

bool lexer_sees(const struct lexer *in, const char *text)
{
    return strcmp(in->token.text, text) == 0;
}

bool lexer_accept(struct lexer *in, const char *text)
{
    const bool is_there = lexer_sees(in, text);
    if (is_there)
        lexer_take(in);
    return is_there;
}

void lexer_expect(struct lexer *in, const char *text)
{
    if (!lexer_accept(in, text))
        lexer_expected(in, arena_printf(in->arena, "'%s'", text));
}

void lexer_expected(struct lexer *in, const char *wanted)
{
    const struct token token = in->token;
    lexer_fail(in, token.line, token.column,
               token.kind == TOKEN_END
                   ? arena_printf(in->arena, "expected %s, but the file ends", wanted)
                   : arena_printf(in->arena, "expected %s, but found '%s'", wanted, token.text));
}
