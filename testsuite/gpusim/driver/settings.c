/* settings.c: the environment variables. */
#include "testsuite/gpusim/driver/driver.h"

#include <errno.h>
#include <stdlib.h>

struct settings settings = {
    .max_grid = {INT32_MAX, UINT16_MAX, UINT16_MAX},
    .memory = 16ULL << 30,
    .device_count = 1,
    .processor_count = 108,
};

/* Return the value of VARIABLE, or null if it is unset or empty. */
static const char *value_of(const char *variable)
{
    const char *text = getenv(variable);

    return text && *text ? text : NULL;
}

static _Noreturn void bad_value(const char *variable)
{
    fault("%s: bad value '%s'", variable, value_of(variable));
}

/* Step TEXT, which is part of VARIABLE, over a number from LEAST to MOST. */
static uint64_t take_number(const char *variable, const char **text, uint64_t least, uint64_t most)
{
    char *end;

    errno = 0;
    uint64_t number = strtoull(*text, &end, 10);
    if (**text < '0' || **text > '9' || errno || number < least || number > most)
        bad_value(variable);
    *text = end;
    return number;
}

static bool take_mark(const char **text, char mark)
{
    if (**text != mark)
        return false;
    ++*text;
    return true;
}

static void read_max_grid(const char *variable, const char **text)
{
    for (int axis = 0; axis < 3; axis++) {
        if (axis > 0 && !take_mark(text, ','))
            bad_value(variable);
        settings.max_grid[axis] = (unsigned)take_number(variable, text, 1, settings.max_grid[axis]);
    }
}

static void read_memory(const char *variable, const char **text)
{
    settings.memory = take_number(variable, text, 0, UINT64_MAX);
}

static void read_devices(const char *variable, const char **text)
{
    settings.device_count = (int)take_number(variable, text, 1, MAX_DEVICES);
}

static void read_processors(const char *variable, const char **text)
{
    settings.processor_count = (int)take_number(variable, text, 1, UINT16_MAX);
}

static void read_integrated(const char *variable, const char **text)
{
    settings.is_integrated = take_number(variable, text, 0, 1);
}

static void read_failure(const char *variable, const char **text)
{
    size_t length = strcspn(*text, ":");

    if (length >= sizeof settings.failing_function)
        bad_value(variable);
    memcpy(settings.failing_function, *text, length);
    *text += length;
    settings.failing_call = take_mark(text, ':') ? take_number(variable, text, 1, UINT64_MAX) : 1;
    settings.fails_for_good = take_mark(text, '+');
    if (take_mark(text, ':'))
        settings.failure = (CUresult)take_number(variable, text, 1, CUDA_ERROR_UNKNOWN);
}

static void read_variable(const char *variable, void read(const char *, const char **))
{
    const char *text = value_of(variable);

    if (!text)
        return;
    read(variable, &text);
    if (*text)
        bad_value(variable);
}

/* The list of visible devices ends at the first that does not exist. */
static int count_visible(const char *list)
{
    int count = 0;

    while (count < settings.device_count && device_exists(list[0] - '0') &&
           (list[1] == ',' || list[1] == '\0')) {
        count++;
        list += list[1] ? 2 : 1;
    }
    return count;
}

void settings_read(void)
{
    const char *log_path = value_of("GPUSIM_LOG"), *report_path = value_of("GPUSIM_COUNTERS");
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");

    read_variable("GPUSIM_MAX_GRID", read_max_grid);
    read_variable("GPUSIM_MEMORY", read_memory);
    read_variable("GPUSIM_FAIL", read_failure);
    read_variable("GPUSIM_DEVICES", read_devices);
    read_variable("GPUSIM_PROCESSORS", read_processors);
    read_variable("GPUSIM_INTEGRATED", read_integrated);
    if (visible)
        settings.device_count = count_visible(visible);
    if (log_path)
        log_open(log_path);
    if (report_path)
        report_open(report_path);
}
