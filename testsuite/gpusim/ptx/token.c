/* token.c: PTX text as tokens, and the phrases that occur throughout it. */
#include "testsuite/gpusim/ptx/token.h"

#include <stdlib.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_character(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '.' || c == '%' || c == '$';
}

/* Return the end of the token, comment or space at TEXT. */
static const char *end_of_item(const char *text)
{
    const char *end = text + 1;

    if (text[0] == '/' && text[1] == '/')
        return text + strcspn(text, "\n");
    if (text[0] == '/' && text[1] == '*') {
        end = strstr(text + 2, "*/");
        return end ? end + 2 : text + strlen(text);
    }
    if (text[0] == '"') {
        end += strcspn(end, "\"\n");
        return end + (*end == '"');
    }
    while (is_word_character(*text) && (is_word_character(*end) || strncmp(end, "::", 2) == 0))
        end += *end == ':' ? 2 : 1;
    return end;
}

void tokens_read(struct tokens *tokens, const char *text, size_t length)
{
    char *source = allocate(length + 1, 1), *out = allocate(length + 1, 2);
    int line = 1;

    memcpy(source, text, length);
    tokens->texts = out;
    for (const char *at = source; *at;) {
        const char *end = end_of_item(at);
        size_t size = (size_t)(end - at);
        if (!strchr(" \t\r\n", *at) && !(*at == '/' && size > 1)) {
            PUSH(tokens->list) = (struct token){memcpy(out, at, size), line};
            out += size + 1;
        }
        for (; at < end; at++)
            line += *at == '\n';
    }
    PUSH(tokens->list) = (struct token){"", line};
    free(source);
}

void tokens_free(struct tokens *tokens)
{
    free(tokens->list.items);
    free(tokens->texts);
}

void unsupported(cursor at, const char *what)
{
    fault("PTX line %d: unsupported %s '%s'", at->line, what, at->text);
}

bool take_if(cursor *at, const char *text)
{
    if (!same((*at)->text, text))
        return false;
    ++*at;
    return true;
}

void expect(cursor *at, const char *text)
{
    if (!take_if(at, text))
        fault("PTX line %d: expected '%s' before '%s'", (*at)->line, text, (*at)->text);
}

const char *take(cursor *at)
{
    if (!(*at)->text[0])
        fault("PTX line %d: the text ends too soon", (*at)->line);
    return (*at)++->text;
}

void skip_past(cursor *at, const char *text)
{
    while (!take_if(at, text))
        take(at);
}

void skip_line(cursor *at)
{
    for (int line = (*at)->line; (*at)->text[0] && (*at)->line == line;)
        ++*at;
}

bool at_number(cursor at)
{
    return is_digit(at->text[0]) || at->text[0] == '-';
}

uint64_t take_number(cursor *at)
{
    bool negative = take_if(at, "-");
    const char *text = take(at);
    bool is_float = text[0] == '0' && text[1] && strchr("fFdD", text[1]);
    char *end;
    uint64_t value = is_float ? strtoull(text + 2, &end, 16) : strtoull(text, &end, 0);

    if (end == text || (*end && !same(end, "U")) || (negative && is_float))
        unsupported(*at - 1, "number");
    return negative ? -value : value;
}

bool parse_type(const char *name, struct type *type)
{
    static const char *const widths[] = {"8", "16", "32", "64"};

    if (same(name, "pred")) {
        *type = (struct type){TYPE_PREDICATE, 1, 1, 0};
        return true;
    }
    int width =
        name[0] && strchr("busf", name[0]) ? find_word(name + 1, widths, COUNT(widths)) : -1;
    if (width < (name[0] == 'f' ? 2 : 0))
        return false;
    type->kind = name[0] == 'f' ? TYPE_FLOAT : TYPE_INTEGER;
    type->bits = 8U << width;
    type->mask = UINT64_MAX >> (64 - type->bits);
    type->sign = name[0] == 's' ? 1ULL << (type->bits - 1) : 0;
    return true;
}

struct declaration take_declaration(cursor *at)
{
    struct declaration result = {.alignment = take_if(at, ".align") ? take_number(at) : 0};

    if (!parse_type(take(at) + 1, &result.type) || result.type.bits < 8)
        unsupported(*at - 1, "type");
    result.size = result.type.bits / 8;
    if (!result.alignment)
        result.alignment = result.size;
    while ((*at)->text[0] == '.') /* What a pointer points to. */
        if (strstr(take(at), ".align"))
            take_number(at);
    result.name = take(at);
    while (take_if(at, "[")) {
        result.size *= at_number(*at) ? take_number(at) : 0;
        expect(at, "]");
    }
    return result;
}
