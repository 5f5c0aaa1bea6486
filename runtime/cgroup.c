/* SPDX-License-Identifier: MIT-0 */
#include "runtime/cgroup.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/process.h"
#include "runtime/util.h"

/* The two versions of control groups. */
static const struct hierarchy {
    const char *label; /* It stands before the group in the process's list. */
    const char *folder, *limit, *usage;
    const char *cached[2]; /* In memory.stat: pages of files, which Linux can take back. */
} hierarchies[] = {
    {"::", "", "memory.max", "memory.current", {"\nactive_file ", "\ninactive_file "}},
    {":memory:",
     "/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"\ntotal_active_file ", "\ntotal_inactive_file "}},
};

/* Return the number after LABEL in the file NAME of FOLDER, or else OTHERWISE. */
static double read_number(const char *folder, const char *name, const char *label, double otherwise)
{
    char path[1024], text[2048];

    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return otherwise;
    process_read(path, text, sizeof text);
    const char *place = strstr(text, label);
    if (!place || !isdigit((unsigned char)place[strlen(label)]))
        return otherwise;
    return (double)strtoull(place + strlen(label), NULL, 10);
}

static double room_in(const struct hierarchy *hierarchy, const char *folder)
{
    const double none = 0x1p62; /* The first version has no word for it, just a huge number. */
    const double limit = read_number(folder, hierarchy->limit, "", none);

    if (limit >= none)
        return INFINITY;
    double used = read_number(folder, hierarchy->usage, "", 0);
    for (size_t i = 0; i < COUNT(hierarchy->cached); i++)
        used -= read_number(folder, "memory.stat", hierarchy->cached[i], 0);
    return fmax(limit - fmax(used, 0), 0);
}

/* Any group above the process's may have a limit too.  A container may have its own group mounted
   at the top, and none of the folders below. */
static double room_along(const struct hierarchy *hierarchy, const char *mount, const char *group)
{
    double room = INFINITY;

    for (int length = (int)strcspn(group, "\n"); length >= 0; length--) {
        char folder[960];

        if (!strchr("/\n", group[length])) /* Which finds the null byte too. */
            continue;
        (void)snprintf(folder, sizeof folder, "%s%s%.*s", mount, hierarchy->folder, length, group);
        room = fmin(room, room_in(hierarchy, folder));
    }
    return room;
}

double cgroup_available_memory(const char *groups, const char *mount)
{
    double room = INFINITY;

    for (const struct hierarchy *h = hierarchies; h < hierarchies + COUNT(hierarchies); h++) {
        const char *line = strstr(groups, h->label);

        if (line)
            room = fmin(room, room_along(h, mount, line + strlen(h->label)));
    }
    return room;
}
