/* support.c: random numbers, strings and output.  */
#include "testsuite/c2cuda.random/generate.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state;
static char texts[1 << 22];
static size_t texts_used;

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

/* Lines are indented by the braces that end and start them.  */
static void emit_character(char c)
{
    static int depth;
    static char previous = '\n';

    if (previous == '\n' && c == '}')
        depth--;
    if (previous == '{' && c == '\n')
        depth++;
    if (previous == '\n' && c != '\n' && c != '#')
        printf("%*s", 4 * depth, "");
    putchar(c);
    previous = c;
}

static const char *format_text(const char *format, va_list arguments)
{
    char *start = texts + texts_used;
    size_t room = sizeof texts - texts_used;
    int length = vsnprintf(start, room, format, arguments);

    if (length < 0 || (size_t)length >= room) {
        fputs("generate: a function is too long\n", stderr);
        exit(EXIT_FAILURE);
    }
    texts_used += (size_t)length + 1;
    return start;
}

void emit(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    for (const char *c = format_text(format, arguments); *c; c++)
        emit_character(*c);
    va_end(arguments);
}

const char *text(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *result = format_text(format, arguments);
    va_end(arguments);
    return result;
}

void release_texts(void)
{
    texts_used = 0;
}
