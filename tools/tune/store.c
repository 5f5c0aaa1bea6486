#define _GNU_SOURCE
#include "tools/tune/store.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/tune/system.h"

const char *store_read(struct arena *arena, const char *path, struct list *records)
{
    struct stat status;
    if (stat(path, &status) == 0 ? S_ISREG(status.st_mode) && !status.st_size : errno == ENOENT)
        return NULL;
    return records_read(arena, path, records);
}

static bool is_replaced(const struct record *old, struct list news)
{
    if (record_is(old, "winner"))
        return find_winner(news, record_text(old, "region"), record_text(old, "target"));
    return (record_is(old, "network") || record_is(old, "input")) &&
           record_find(news, "network", "shape", "1");
}

/* The winners come first, since they are what people read. */
static struct list merged(struct arena *arena, struct list old, struct list news)
{
    struct list all = {0};
    for (int wants_winners = 1; wants_winners >= 0; wants_winners--) {
        FOR_EACH_ITEM (struct record, record, old)
            if (record_is(record, "winner") == wants_winners && !is_replaced(record, news))
                list_add(arena, &all, record);
        FOR_EACH_ITEM (struct record, record, news)
            if (record_is(record, "winner") == wants_winners)
                list_add(arena, &all, record);
    }
    return all;
}

/* The draft has a fixed name, so the next run clears away one that a kill has left. */
static const char *replace(struct arena *arena, const char *path, struct list records)
{
    const char *draft = arena_printf(arena, "%s.c2cuda-draft", path);
    struct stat status;
    unlink(draft);
    FILE *out = fopen(draft, "wxe");
    const int descriptor = out ? dup(fileno(out)) : -1;
    if (out && stat(path, &status) == 0)
        (void)fchmod(descriptor, status.st_mode & ACCESSPERMS);
    const bool is_written =
        out && records_write(out, records) && fsync(descriptor) == 0 && rename(draft, path) == 0;
    const char *problem =
        is_written ? NULL : arena_printf(arena, "cannot write %s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    if (problem)
        unlink(draft);
    return problem;
}

/* The lock is on the folder, since the file itself is replaced. */
bool store_add(const char *path, struct list news)
{
    struct arena *arena = arena_new();
    char real[PATH_MAX];
    path = realpath(path, real) ? real : path;
    const int folder = open(dirname(arena_printf(arena, "%s", path)), O_RDONLY | O_CLOEXEC);
    while (folder >= 0 && flock(folder, LOCK_EX) != 0 && errno == EINTR)
        continue;
    struct list old = {0};
    const char *problem = store_read(arena, path, &old);
    problem = problem ? problem : replace(arena, path, merged(arena, old, news));
    if (problem)
        say("%s", problem);
    if (folder >= 0)
        close(folder);
    arena_free(arena);
    return !problem;
}
