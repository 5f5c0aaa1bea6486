/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/verify-replay.h"

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#include "runtime/memory.h"

enum {
    MOST_STEPS = (1 << 26) - 1, /* A shadow can name so many. */
    STORAGE_SHIFT = 32
};

/* What is needed only while a replay runs. */
struct machine {
    struct replay *replay;
    const char *slots;
    void (**functions)(void); /* By step. */
    long first_argument;      /* Those of the next call are at the end of the output. */
};

static void note_fork(struct replay *replay, const struct c2cuda_step *step,
                      const struct value *decider)
{
    if (decider->slack.error != 0 && !replay->fork)
        replay->fork = step;
}

static void iterate(struct replay *replay, const struct c2cuda_step *step)
{
    struct shadow *shadow = &replay->shadow;
    const long counter = replay->registers[step->left].integer;

    shadow->iteration++;
    if (!shadow->loop || replay->loop.step != step) {
        replay->loop = (struct vouched_loop){step, counter, 0};
        shadow->first_iteration = shadow->iteration;
        shadow->loop = 1UL << min_long(step->right, 63);
    } else if (shadow->iteration == shadow->first_iteration + 1) {
        replay->loop.stride = (long)((unsigned long)counter - (unsigned long)replay->loop.first);
    }
}

static bool append(struct replay *replay, const struct c2cuda_step *step, const struct value *value)
{
    struct printed *output =
        with_room(replay->output, &replay->output_room, replay->output_count + 1, sizeof *output);

    if (!output)
        return false;
    replay->output = output;
    output[replay->output_count++] = (struct printed){step, *value};
    return true;
}

static bool call_library(struct machine *m, const struct c2cuda_step *step, struct value *result)
{
    struct replay *replay = m->replay;
    void (**function)(void) = &m->functions[step - replay->script->steps];
    struct value arguments[3];
    const int count = (int)(replay->output_count - m->first_argument);

    if (!*function)
        *function =
            __extension__(void (*)(void)) dlsym(RTLD_DEFAULT, replay->script->text + step->text);
    if (!*function)
        return false;
    for (int i = 0; i < count; i++)
        arguments[i] = replay->output[m->first_argument + i].value;
    errno = 0;
    *result = value_call(step, *function, arguments, count, replay->is_vendors);
    replay->doubts_errno |= errno && result->slack.error != 0;
    return true;
}

/* The original may have the function inline, and so round in other ways. */
static bool invoke(struct machine *m, const struct c2cuda_step *step, struct value *result)
{
    const struct replay *replay = m->replay;
    const long count = replay->output_count - m->first_argument;
    char(*record)[LARGEST_VALUE] = calloc((size_t)count, sizeof *record);
    bool is_known = !(step->flags & (SCRIPT_FUSES | SCRIPT_LOOSE));

    if (!record)
        return false;
    for (long i = 0; i < count; i++) {
        const struct printed *argument = &replay->output[m->first_argument + i];

        value_write(argument->step->type, &argument->value, record[i]);
        is_known &= argument->value.slack.error == 0;
    }
    replay->script->invoke(step->left, (long *)(void *)record);
    *result = value_read(step->type, record[0]);
    result->slack.error = is_known ? 0 : INFINITY;
    free(record);
    return true;
}

static bool call(struct machine *m, const struct c2cuda_step *step, struct value *result)
{
    struct replay *replay = m->replay;

    if (step->op == SCRIPT_PRINT || step->op == SCRIPT_FAIL) {
        const bool is_noted = append(replay, step, result);

        m->first_argument = replay->output_count;
        replay->is_complete = is_noted && step->op == SCRIPT_FAIL;
        return is_noted && step->op == SCRIPT_PRINT;
    }
    const bool done = (step->op == SCRIPT_LIBRARY ? call_library : invoke)(m, step, result);
    replay->output_count = m->first_argument;
    return done;
}

static bool load(struct replay *replay, const struct c2cuda_step *step, struct value *to)
{
    const struct value *address = &replay->registers[step->left];
    const bool is_elsewhere = address->slack.error != 0;
    const bool done = shadow_load(&replay->shadow, step, host_pointer(address->integer), to);

    if (step->type & SCRIPT_REAL) {
        const double size = value_magnitude(step->type, to);

        replay->scale = size > replay->scale && isfinite(size) ? size : replay->scale;
    }
    if (is_elsewhere)
        to->slack.error = INFINITY;
    return done;
}

static struct value leaf(const struct machine *m, const struct c2cuda_step *step)
{
    switch (step->op) {
    case SCRIPT_INTEGER:
        return (struct value){.integer =
                                  (long)((unsigned long)step->right << 32 | (unsigned)step->left)};
    case SCRIPT_CONSTANT:
        return value_of_real(step->type, m->replay->script->reals[step->left]);
    case SCRIPT_INPUT:
        return value_read(step->type, m->slots + step->left);
    case SCRIPT_STORAGE:
        return (struct value){.integer = (long)SHADOW_STORAGE + ((long)step->to << STORAGE_SHIFT)};
    default:
        return (struct value){.slack.error = INFINITY};
    }
}

/* Take STEP, which does not jump.  Return whether to go on. */
static bool take(struct machine *m, const struct c2cuda_step *step)
{
    struct replay *replay = m->replay;
    struct value *const registers = replay->registers, *const to = &registers[step->to];

    switch (step->op) {
    case SCRIPT_END:
        replay->is_complete = true;
        return false;
    case SCRIPT_INTEGER:
    case SCRIPT_CONSTANT:
    case SCRIPT_INPUT:
    case SCRIPT_STORAGE:
    case SCRIPT_UNDEFINED:
        *to = leaf(m, step);
        return true;
    case SCRIPT_MOVE:
        *to = registers[step->left];
        if (step->flags & SCRIPT_REGROUPS)
            to->slack.regroups = true;
        replay->assignments[step->to] = step;
        return true;
    case SCRIPT_LOAD:
        return load(replay, step, to);
    case SCRIPT_STORE:
        note_fork(replay, step, &registers[step->left]);
        return shadow_store(&replay->shadow, step, host_pointer(registers[step->left].integer),
                            &registers[step->right]);
    case SCRIPT_ITERATE:
        iterate(replay, step);
        return true;
    case SCRIPT_LEAVE:
        replay->shadow.loop = 0;
        return true;
    case SCRIPT_ARGUMENT:
        return append(replay, step, &registers[step->left]);
    case SCRIPT_LIBRARY:
    case SCRIPT_INVOKE:
    case SCRIPT_PRINT:
    case SCRIPT_FAIL:
        return call(m, step, to);
    default:
        return value_compute(step, &registers[step->left], &registers[step->right], to);
    }
}

static void run(struct machine *m)
{
    struct replay *replay = m->replay;
    const struct c2cuda_step *const steps = replay->script->steps;

    for (const struct c2cuda_step *step = steps;;) {
        if (step->op == SCRIPT_UNLESS) {
            note_fork(replay, step, &replay->registers[step->left]);
            step = replay->registers[step->left].integer ? step + 1 : steps + step->to;
        } else if (step->op == SCRIPT_JUMP) {
            step = steps + step->to;
        } else if (!take(m, step++)) {
            return;
        }
    }
}

void replay_run(struct replay *replay, const struct c2cuda_script *script, const char *slots,
                const struct copies *copies, bool is_vendors)
{
    const size_t registers = (size_t)script->register_count + 1;
    struct machine machine = {
        replay, slots, (void (**)(void))calloc((size_t)script->step_count, sizeof(void *)), 0};

    *replay = (struct replay){.script = script,
                              .is_vendors = is_vendors,
                              .registers = calloc(registers, sizeof *replay->registers),
                              .assignments =
                                  (const struct c2cuda_step **)calloc(registers, sizeof(void *)),
                              .shadow = {.copies = copies, .steps = script->steps}};
    if (machine.functions && replay->registers && replay->assignments &&
        script->step_count <= MOST_STEPS)
        run(&machine);
    free((void *)machine.functions);
}

void replay_free(struct replay *replay)
{
    free(replay->registers);
    free((void *)replay->assignments);
    free(replay->output);
    shadow_free(&replay->shadow);
    *replay = (struct replay){0};
}
