/* opcode.c: from the spelling of an opcode to its meaning. */
#include "testsuite/gpusim/ptx/opcode.h"

#include "testsuite/gpusim/machine/counters.h"
#include "testsuite/gpusim/machine/operation.h"
#include "testsuite/gpusim/machine/undefined.h"
#include "testsuite/gpusim/ptx/token.h"

#include <stdio.h>

#define FIND(word, words) find_word(word, words, COUNT(words))

static bool read_type(const char *suffix, struct mode *mode)
{
    if (!parse_type(suffix, &mode->source))
        return false;
    if (mode->type.kind == TYPE_NONE)
        mode->type = mode->source;
    return true;
}

static bool read_rounding(const char *suffix, struct mode *mode)
{
    static const char *const names[] = {"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"};
    int found = FIND(suffix, names);

    if (found < 0)
        return false;
    mode->rounding = found % 4;
    mode->to_integral = found >= 4;
    return true;
}

static bool read_comparison(const char *suffix, struct mode *mode)
{
    /* Each stands at the position of its set of outcomes. */
    static const char *const names[] = {NULL,  "lt",  "eq",  "le",  "gt",  "ne",  "ge", "num",
                                        "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
    static const char *const unsigned_names[] = {NULL, "lo", NULL, "ls", "hi", NULL, "hs"};
    int found = FIND(suffix, names);

    if (found < 0)
        found = FIND(suffix, unsigned_names);
    if (found >= 0)
        mode->comparison = (unsigned)found;
    return found >= 0;
}

static bool read_memory_suffix(const char *suffix, struct mode *mode)
{
    static const char *const spaces[] = {NULL, "global", "const", "shared", "local", "param"};
    static const char *const orders[] = {"relaxed", "acquire", "release", "acq_rel", "sc"};
    static const char *const hints[] = {"volatile", "weak", "ca",  "cg", "cs",  "lu",      "cv",
                                        "wb",       "wt",   "cta", "gl", "gpu", "aligned", "sys"};

    if (FIND(suffix, spaces) >= 0)
        mode->space = FIND(suffix, spaces);
    else if (FIND(suffix, orders) >= 0)
        mode->atomic = true;
    else if (same(suffix, "nc"))
        mode->read_only = true;
    else if (same(suffix, "v2") || same(suffix, "v4"))
        mode->elements = (unsigned)(suffix[1] - '0');
    else
        return FIND(suffix, hints) >= 0;
    return true;
}

/* Return whether SUFFIX, which follows NAME in OPCODE, is now part of MODE. */
static bool read_suffix(const char *opcode, const char *name, const char *suffix, struct mode *mode)
{
    if (same(suffix, "ftz"))
        mode->flush = true;
    else if (same(suffix, "sat") && (same(name, "cvt") || strstr(opcode, ".f32")))
        mode->saturate = true;
    else if (same(suffix, "uni"))
        return !strchr(name, '.');
    else
        return read_type(suffix, mode) || read_rounding(suffix, mode) ||
               read_memory_suffix(suffix, mode) ||
               ((same(name, "setp") || same(name, "set")) && read_comparison(suffix, mode));
    return true;
}

void opcode_split(const char *opcode, struct mode *mode, char name[OPCODE_SIZE])
{
    char copy[OPCODE_SIZE], *rest = copy;

    *mode = (struct mode){.elements = 1};
    snprintf(copy, sizeof copy, "%s", opcode);
    char *end = stpcpy(name, strsep(&rest, "."));
    while (rest) {
        const char *suffix = strsep(&rest, ".");
        if (!read_suffix(opcode, name, suffix, mode))
            end = stpcpy(stpcpy(end, "."), suffix);
    }
    if (strncmp(name, "atom.", 5) == 0 || strncmp(name, "red.", 4) == 0)
        mode->atomic = true;
}

static bool fits(const struct operation *operation, const struct instruction *in, const char *name)
{
    enum type_kind kind = in->mode.type.kind;

    return same(operation->name, name) && (operation->kinds == kind || operation->kinds & kind) &&
           operation->operand_count + in->mode.elements - 1 == in->operand_count;
}

bool opcode_bind(struct instruction *in, const char *name)
{
    static const struct operation *const tables[] = {memory_operations, integer_operations,
                                                     float_operations, warp_operations};

    if (in->mode.elements > 1 && !same(name, "ld") && !same(name, "ldu") && !same(name, "st"))
        return false;
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const struct operation *operation = tables[i]; operation->name; operation++)
            if (fits(operation, in, name)) {
                in->run = operation->run;
                in->track = tracker_for(name);
                in->count = counter_for(name, &in->mode);
                in->flow = operation->flow;
                return in->second_result == NO_ROW || in->flow == FLOW_COLLECTIVE;
            }
    return false;
}
