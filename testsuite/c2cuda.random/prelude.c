/* prelude.c: what all generated programs have in common.  */
#include "testsuite/c2cuda.random/generate.h"

/* DIM leaves room for the largest subscript, 169, in the last of a chain of overlapping arrays.  */
static const char definitions[] =
    "#include <assert.h>\n#include <complex.h>\n#include <ctype.h>\n#include <errno.h>\n#include "
    "<math.h>\n"
    "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "#include <sys/mman.h>\n\n"
    "#ifdef QUALIFIERS\n#define KERNEL kernel\n#define LOCAL_KERNEL local kernel\n"
    "#define SHARED_KERNEL shared kernel\n"
    "#else\n#define KERNEL\n#define LOCAL_KERNEL\n#define SHARED_KERNEL\n#endif\n\n"
    "#define DIM 184\n#define SIDE 32\n"
    "#define MIN(x, y) ((x) < (y) ? (x) : (y))\n"
    "#define MAX(x, y) ((x) > (y) ? (x) : (y))\n\n"
    "struct call { int n, m, p, ld, w, side, k, step, steps, twist; };\n\n";

/* What regions use.  The external functions are the C library's, under names that GCC does not
   know.  */
static const char library[] =
    "static const short table[5] = {3, -1, 4, 1, -5};\n"
    "static const struct { char weight; float taps[2]; } filters[3] = "
    "{{2, {0.5f, -1}}, {-7, {3, 0.25f}}, {9, {2}}};\n"
    "static const char *const words[3] = {\"one\", \"and 100%\", \"\"};\n"
    "static const char motto[] = \"same answer\";\n"
    "static volatile unsigned sensor;\n"
    "static unsigned tickets;\n\n"
    "unsigned swapped(unsigned) __asm__(\"htonl\") __attribute__((const));\n"
    "size_t span(const void *, size_t) __asm__(\"strnlen\") __attribute__((pure));\n\n"
    "static int quantise(double x) { return x > -1e6 && x < 1e6 ? (int)(x * 16) : 7; }\n"
    "static double tame(double x) { return x == x ? x : 0.5; }\n"
    "static double blend(double x, double y) { return 0.75 * x + 0.25 * y; }\n"
    "static unsigned gcd(unsigned x, unsigned y) { return y ? gcd(y, x % y) : x; }\n"
    "static unsigned take_ticket(void) { return tickets = tickets * 5 + 1; }\n"
    "static unsigned remember(unsigned x) { static unsigned old; return old = old / 2 + x; }\n\n"
    "static int clamp(int x, int low, int high)\n{\n"
    "if (x < low) return low;\nreturn x > high ? high : x;\n}\n\n";

/* The sweeps are shared and always optimised, since they take most of a program's time.  */
static const char sweeps[] =
    "#define HOT __attribute__((noipa, optimize(\"O1\")))\n"
    "#define MIX(hash, x) (hash = (hash + (x) + 1) * 0x9e3779b97f4a7c15, hash ^= hash >> 29)\n"
    "#define KIND(x) _Generic(x, _Bool: 'b', float: 'f', double: 'd', long double: 'l', "
    "default: 'i')\n"
    "#define FILL(T, start, bytes) fill(start, bytes, KIND((T)0))\n"
    "#define SHOW(T, start, bytes) show(#start, start, bytes, sizeof(T), sizeof(T), KIND((T)0))\n"
    "#define SHOW_MEMBER(T, start, x, count) show(#start \".\" #x, &((T *)start)->x, "
    "count * sizeof(T), sizeof(T), sizeof ((T *)0)->x, KIND(((T *)0)->x))\n"
    "#define SHOW_VALUE(x) show_value(#x, x)\n"
    "#define EACH(T, value) for (size_t at = 0; at < bytes / sizeof(T); at++) "
    "MIX(x, 1), ((T *)start)[at] = value\n"
    "#define FRACTION ((int)(x % 2001) * 0.001 - 1)\n\n"
    "static int this_call;\nstatic unsigned long state;\n\n"
    "static unsigned long draw(void) { return MIX(state, 1); }\n\n"
    "static HOT void fill(void *start, size_t bytes, int kind)\n{\n"
    "typedef unsigned long __attribute__((may_alias, aligned(1))) word;\n"
    "unsigned long x = draw();\n"
    "if (kind == 'b') EACH(_Bool, x & 1);\n"
    "if (kind == 'f') EACH(float, FRACTION);\n"
    "if (kind == 'd') EACH(double, FRACTION);\n"
    "if (kind == 'l') EACH(long double, FRACTION);\n"
    "if (kind == 'i') EACH(word, x);\n}\n\n"
    "static HOT void show(const char *name, const void *start, size_t bytes, size_t stride, "
    "size_t size, int kind)\n{\n"
    "unsigned long hash = 0;\n"
    "for (size_t offset = 0; offset < bytes; offset += stride) {\n"
    "const unsigned char *at = (const unsigned char *)start + offset;\n"
    "unsigned long x = size >= 8 ? *(long *)at : size == 4 ? *(int *)at : "
    "size == 2 ? *(short *)at : *at;\n"
    "if (kind == 'l') x += *(unsigned short *)(at + 8) * 0x100000001;\n"
    "if (kind == 'f' ? isnan(*(float *)at) : kind == 'd' ? isnan(*(double *)at) : "
    "kind == 'l' && isnan(*(long double *)at)) x = 1;\n"
    "MIX(hash, x);\n}\n"
    "printf(\"call %d %s %lx\\n\", this_call, name, hash);\n}\n\n"
    "static HOT void show_value(const char *name, long double x)\n{\n"
    "printf(\"call %d %s %.21Lg\\n\", this_call, name, x == x ? x : NAN);\n}\n\n";

/* An index plus 6 is less than 14.  The order permutes the first 20 numbers, and the rest below
   WIDTH.  A failed assertion ends the program with what it has printed.  */
static const char driver[] =
    "static int indices[3 * DIM], starts[DIM], order[DIM];\n\n"
    "static HOT void draw_indices(int width, int repeats)\n{\n"
    "for (int at = 0; at < 3 * DIM; at++) indices[at] = (int)(draw() % 14) - 6;\n"
    "for (int at = 1; at < DIM; at++) starts[at] = starts[at - 1] + draw() % 4;\n"
    "for (int at = 0; at < width; at++) {\n"
    "int other = at - draw() % (at < 20 ? at + 1 : at - 19);\n"
    "order[at] = order[other];\norder[other] = at;\n}\n"
    "if (repeats) order[5] = order[draw() % 5];\n}\n\n"
    "static void *allocate(size_t size)\n{\n"
    "void *memory = malloc(DIM * DIM * size);\nif (!memory) abort();\nreturn memory;\n}\n\n"
    "static void aborted(int number) { fflush(stdout); _Exit(number == SIGABRT ? 3 : 4); }\n\n"
    "static HOT int drive(unsigned long seed, void (*run)(const volatile struct call *), "
    "const volatile struct call *calls, size_t bytes)\n{\n"
    "signal(SIGABRT, aborted);\nstate = seed;\nprintf(\"program %lu\\n\", seed);\n"
    "for (this_call = 0; this_call * sizeof *calls < bytes; this_call++) run(&calls[this_call]);\n"
    "SHOW_VALUE(sensor);\nSHOW_VALUE(tickets);\nSHOW_VALUE(rand());\nreturn 0;\n}\n\n";

/* The arrays of large programs.  A fence is a page that cannot be read.  */
static const char fences[] =
    "#define WIDEST 304\n"
    "#define FENCED(T, name, count) size_t name##_bytes = (count) * sizeof(T); "
    "T *name = fenced(name##_bytes, call->side); "
    "fill_small(name, name##_bytes, sizeof(T), KIND((T)0), (T)-1 < 0)\n\n"
    "static HOT void *fenced(size_t bytes, int at_start)\n{\n"
    "size_t page = 65536, room = (bytes + page - 1) & -page;\n"
    "char *fence = mmap(0, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
    "if (fence == MAP_FAILED || mprotect(fence + page, room, PROT_READ | PROT_WRITE)) abort();\n"
    "return fence + page + (at_start ? 0 : room - bytes);\n}\n\n"
    "static HOT void fill_small(void *start, size_t bytes, size_t size, int kind, int is_signed)"
    "\n{\n"
    "unsigned long x = draw();\n"
    "if (kind != 'i') fill(start, bytes, kind);\n"
    "else if (size == 1) EACH(unsigned char, x);\n"
    "else if (size == 2) EACH(short, (int)(x % 17) - 8 * is_signed);\n"
    "else if (size == 4) EACH(int, (int)(x % 17) - 8 * is_signed);\n"
    "else EACH(long, (int)(x % 17) - 8 * is_signed);\n}\n\n"
    "static HOT int *draw_keys(int w, int side)\n{\n"
    "int *keys = fenced(w * w * sizeof(int), side);\n"
    "for (int at = 0; at < w * w; at++) keys[at] = draw() % w;\nreturn keys;\n}\n\n"
    "static HOT int *draw_starts(int w, int side)\n{\n"
    "int *rising = fenced((w + 1) * sizeof(int), side);\n"
    "for (int at = 1; at <= w; at++) rising[at] = rising[at - 1] + draw() % (w + 1);\n"
    "return rising;\n}\n\n";

void emit_prelude(void)
{
    emit("%s%s%s%s%s", definitions, library, sweeps, driver, fences);
}
