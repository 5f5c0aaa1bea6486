/* main.c: the command line.  */
#include "testsuite/c2cuda.random/generate.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PROGRAMS = 100000,
    LAST_SEED = 1000000000
};

static const char *const mechanism_symbols[MECHANISMS] = {
#define MECHANISM(symbol) #symbol,
#include "testsuite/c2cuda.random/mechanisms.def"
#undef MECHANISM
};

static void print_mechanism(enum mechanism mechanism)
{
    for (const char *c = mechanism_symbols[mechanism]; *c; c++)
        putchar(*c == '_' ? '-' : tolower((unsigned char)*c));
}

static void print_pending(void)
{
    print_indented(cut(0));
    release_texts();
}

static void emit_any_program(unsigned long seed)
{
    (seed < FIRST_LARGE_SEED ? emit_program : emit_large_program)(seed);
}

static void print_program(unsigned long seed)
{
    emit_any_program(seed);
    printf("/* Program %lu:", seed);
    for (int i = 0; i < MECHANISMS; i++)
        if (take_use(i)) {
            putchar(' ');
            print_mechanism(i);
        }
    puts(" */");
    print_pending();
}

static void print_file(unsigned long first, unsigned long count)
{
    emit("/* generate %lu %lu */\n", first, count);
    emit_prelude();
    print_pending();
    for (unsigned long seed = first; seed < first + count; seed++)
        print_program(seed);
    puts("int main(int argc, char **argv)\n{");
    printf("    switch (argc > 1 ? atol(argv[1]) : %lu) {\n", first);
    for (unsigned long s = first; s < first + count; s++)
        printf("    case %lu: return drive(%lu, run%lu, calls%lu, sizeof calls%lu);\n", s, s, s, s,
               s);
    puts("    }\n    return 2;\n}");
}

static void print_coverage(unsigned long first, unsigned long count)
{
    int programs[MECHANISMS] = {0};

    for (unsigned long seed = first; seed < first + count; seed++) {
        emit_any_program(seed);
        cut(0);
        release_texts();
        for (int i = 0; i < MECHANISMS; i++)
            programs[i] += take_use(i);
    }
    const bool is_large = first >= FIRST_LARGE_SEED;
    for (int i = is_large ? USES_MIXED_TYPES : 0; i < (is_large ? MECHANISMS : USES_MIXED_TYPES);
         i++) {
        print_mechanism(i);
        printf(" %d\n", programs[i]);
    }
}

static bool parse_number(const char *word, unsigned long most, unsigned long *number)
{
    char *end;

    errno = 0;
    *number = strtoul(word, &end, 10);
    return isdigit((unsigned char)*word) && !*end && errno == 0 && *number <= most;
}

int main(int argc, char **argv)
{
    bool coverage = argc > 1 && strcmp(argv[1], "--mechanisms") == 0;
    char *const *operands = argv + 1 + coverage;
    int operand_count = argc - 1 - coverage;
    unsigned long first, count = 1;

    if (operand_count < 1 || operand_count > 2 || !parse_number(operands[0], LAST_SEED, &first) ||
        (operand_count == 2 && !parse_number(operands[1], MOST_PROGRAMS, &count)) || count < 1) {
        fprintf(stderr,
                "usage: generate [--mechanisms] FIRST_SEED [COUNT]\n"
                "FIRST_SEED is at most %d, and COUNT from 1 to %d.\n"
                "Seeds from %d on give well-known kernels at large sizes.\n",
                LAST_SEED, MOST_PROGRAMS, FIRST_LARGE_SEED);
        return 2;
    }
    if (coverage)
        print_coverage(first, count);
    else
        print_file(first, count);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("generate");
        return 1;
    }
    return 0;
}
