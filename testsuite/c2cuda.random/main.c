/* main.c: the command line, and what all generated programs have in common.  */
#include "testsuite/c2cuda.random/generate.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* DIM leaves room for the largest subscript, 140, in the last of a chain of overlapping arrays.  */
static const char prelude[] =
    "#include <errno.h>\n#include <math.h>\n#include <stdio.h>\n"
    "#include <stdlib.h>\n#include <string.h>\n\n"
    "#define DIM 160\n"
    "#define MIN(x, y) ((x) < (y) ? (x) : (y))\n"
    "#define MAX(x, y) ((x) > (y) ? (x) : (y))\n"
    "#define FILL(x, count) for (int at = 0; at < (count); at++) "
    "x = _Generic(x, float: fraction(), double: fraction(), default: (long)draw())\n"
    "#define SHOW(x, count) do { unsigned long hash = 0; for (int at = 0; at < (count); at++) "
    "hash = mix(hash, _Generic(x, float: bits(x), double: bits(x), default: x)); "
    "printf(\"f%d call %d %s %lx\\n\", this_function, this_call, #x, hash); } while (0)\n\n"
    "struct call { int n, m, p, ld, w, k, step, steps, overlap; };\n"
    "static const short table[5] = {3, -1, 4, 1, -5};\n"
    "static int this_function, this_call;\n"
    "static unsigned long state;\n\n"
    "static unsigned long mix(unsigned long hash, unsigned long x)\n{\n"
    "hash = (hash + x + 1) * 0x9e3779b97f4a7c15;\nreturn hash ^ hash >> 29;\n}\n\n"
    "static unsigned long draw(void) { return state = mix(state, 1); }\n"
    "static double fraction(void) { return (int)(draw() % 2001) / 1000.0 - 1; }\n"
    "static int quantise(double x) { return x > -1e6 && x < 1e6 ? (int)(x * 16) : 7; }\n"
    "static double blend(double x, double y) { return 0.75 * x + 0.25 * y; }\n\n"
    "static int clamp(int x, int low, int high)\n{\n"
    "if (x < low) return low;\nreturn x > high ? high : x;\n}\n\n"
    "static unsigned long bits(double x)\n{\n"
    "unsigned long result = 1;\nif (x == x) memcpy(&result, &x, sizeof x);\nreturn result;\n}\n\n"
    "static int indices[3 * DIM];\nstatic int starts[DIM];\n\n"
    "static void draw_indices(void)\n{\n"
    "for (int at = 0; at < 3 * DIM; at++) indices[at] = (int)(draw() % 20) - 9;\n"
    "for (int at = 1; at < DIM; at++) starts[at] = starts[at - 1] + draw() % 4;\n}\n\n"
    "static void *allocate(size_t size)\n{\n"
    "void *memory = malloc(DIM * DIM * size);\nif (!memory) abort();\nreturn memory;\n}\n\n";

struct size_range {
    int least, most;
};

struct call_kind {
    struct size_range sizes[3];
    int overlap;     /* Which group of pointers overlaps, if not 0.  */
    bool short_rows; /* Whether the stride of flat matrices is less than their columns.  */
};

static const struct call_kind call_kinds[] = {
    {{{0, 0}, {0, 3}, {0, 3}}, 0, false},     {{{2, 9}, {0, 0}, {0, 5}}, 0, false},
    {{{2, 9}, {2, 9}, {0, 0}}, 0, false},     {{{1, 1}, {1, 1}, {1, 1}}, 0, false},
    {{{3, 7}, {3, 7}, {3, 7}}, 0, false},     {{{64, 70}, {17, 37}, {2, 9}}, 0, false},
    {{{9, 19}, {64, 70}, {9, 19}}, 0, false}, {{{8, 17}, {8, 33}, {33, 70}}, 0, false},
    {{{7, 19}, {7, 19}, {7, 19}}, 1, false},  {{{7, 19}, {7, 19}, {7, 19}}, 2, false},
    {{{9, 21}, {9, 21}, {9, 21}}, 0, true},
};

static void emit_call(const struct call_kind *kind)
{
    int largest = 0;

    emit("{");
    for (int i = 0; i < COUNT(kind->sizes); i++) {
        int size = kind->sizes[i].least + below(kind->sizes[i].most - kind->sizes[i].least + 1);

        emit("%d, ", size);
        largest = size > largest ? size : largest;
    }
    int width = 2 * largest + 20;
    int stride = kind->short_rows ? below(9) : chance(65) ? width : largest;
    emit("%d, %d, %d, ", stride, width, below(7) - 3);
    emit("%d, ", 1 + below(3));
    emit("%d, %d},\n", largest < 4 ? below(3) : 1 + below(3), kind->overlap);
}

static void emit_main(int count)
{
    emit("/* n, m, p, ld, w, k, step, steps, overlap */\n");
    emit("static volatile struct call calls[] = {\n");
    for (int i = 0; i < COUNT(call_kinds); i++)
        emit_call(&call_kinds[i]);
    emit("};\n\n/* An argument selects one function.  */\n");
    emit("int main(int argc, char **argv)\n{\nsetvbuf(stdout, NULL, _IOLBF, 0);\n");
    for (int i = 0; i < count; i++) {
        emit("state = this_function = %d;\n", i);
        emit("if (argc < 2 || atoi(argv[1]) == %d) ", i);
        emit("for (this_call = 0; this_call < %d; this_call++) run%d(&calls[this_call]);\n",
             COUNT(call_kinds), i);
    }
    emit("return 0;\n}\n");
}

static bool parse_number(const char *word, unsigned long *number)
{
    char *end;

    errno = 0;
    *number = strtoul(word, &end, 10);
    return isdigit((unsigned char)*word) && !*end && errno == 0;
}

int main(int argc, char **argv)
{
    unsigned long seed, count = 4;

    if (argc < 2 || argc > 3 || !parse_number(argv[1], &seed) ||
        (argc == 3 && !parse_number(argv[2], &count)) || count < 1 || count > 1000) {
        fputs("usage: generate SEED [COUNT], with COUNT from 1 to 1000\n", stderr);
        return 2;
    }
    seed_random(seed);
    emit("/* generate %lu %lu */\n%s", seed, count, prelude);
    for (int i = 0; i < (int)count; i++)
        emit_function(i);
    emit_main((int)count);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("generate");
        return 1;
    }
    return 0;
}
