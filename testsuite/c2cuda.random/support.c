/* support.c: random numbers, strings, output and the record of mechanisms.  */
#include "testsuite/c2cuda.random/generate.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t state;
static char texts[1 << 22];
static size_t texts_used;
static char pending[1 << 20];
static size_t pending_used;
static bool used[MECHANISMS];

void seed_random(uint64_t seed)
{
    state = seed * 0xd1342543de82ef95U;
}

/* SplitMix64.  */
int below(int limit)
{
    uint64_t bits = state += 0x9e3779b97f4a7c15U;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (int)(((bits ^ bits >> 31) >> 32) * (uint64_t)limit >> 32);
}

bool chance(int percent)
{
    return below(100) < percent;
}

int weighted(const int *weights, int count)
{
    int total = 0, index = 0;

    for (int i = 0; i < count; i++)
        total += weights[i];
    for (int rest = below(total); index < count - 1 && rest >= weights[index]; index++)
        rest -= weights[index];
    return index;
}

/* Return the length of the text that is put at START.  */
static size_t format_into(char *start, size_t room, const char *format, va_list arguments)
{
    int length = vsnprintf(start, room, format, arguments);

    if (length < 0 || (size_t)length >= room) {
        fputs("generate: a program is too long\n", stderr);
        exit(EXIT_FAILURE);
    }
    return (size_t)length;
}

const char *text(const char *format, ...)
{
    char *start = texts + texts_used;
    va_list arguments;

    va_start(arguments, format);
    texts_used += format_into(start, sizeof texts - texts_used, format, arguments) + 1;
    va_end(arguments);
    return start;
}

void release_texts(void)
{
    texts_used = 0;
}

void emit(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    pending_used +=
        format_into(pending + pending_used, sizeof pending - pending_used, format, arguments);
    va_end(arguments);
}

size_t mark(void)
{
    return pending_used;
}

const char *cut(size_t start)
{
    const char *tail = text("%.*s", (int)(pending_used - start), pending + start);

    pending_used = start;
    return tail;
}

/* Lines are indented by the braces that end and start them.  */
void print_indented(const char *code)
{
    int depth = 0;

    while (*code) {
        int length = (int)strcspn(code, "\n");

        depth -= *code == '}';
        printf("%*s%.*s\n", length == 0 || *code == '#' ? 0 : 4 * depth, "", length, code);
        depth += length > 0 && code[length - 1] == '{';
        code += length + (code[length] == '\n');
    }
}

void use(enum mechanism mechanism)
{
    used[mechanism] = true;
}

bool take_use(enum mechanism mechanism)
{
    bool result = used[mechanism];

    used[mechanism] = false;
    return result;
}
