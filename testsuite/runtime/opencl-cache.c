/* opencl-cache.c: the cache of built programs, in the new folder that the argument names. */
#define _GNU_SOURCE
#undef NDEBUG
#include "runtime/opencl-cache.h"

#include <assert.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIZE = 100000,
    WRITERS = 4
};

static const char *folder;

static void add(const char *key, int filling)
{
    static unsigned char bytes[SIZE];

    memset(bytes, filling, sizeof bytes);
    opencl_cache_add(folder, key, bytes, sizeof bytes);
}

/* Return the filling of the entry, or 0 on a miss. */
static int find(const char *key)
{
    size_t size = 0;
    unsigned char *bytes = opencl_cache_find(folder, key, &size);
    const int filling = bytes ? bytes[0] : 0;

    assert(!bytes || (size == SIZE && memcmp(bytes, bytes + 1, SIZE - 1) == 0));
    free(bytes);
    return filling;
}

static void check(bool holds)
{
    assert(holds);
}

static const char *only_file(void)
{
    static glob_t files;

    check(glob("*", 0, NULL, &files) == 0 && files.gl_pathc == 1);
    return files.gl_pathv[0];
}

static void test_damage(void)
{
    const off_t places[] = {0, 9, 5000, SIZE};

    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        add("key", 1);
        const int file = open(only_file(), O_WRONLY);
        check(pwrite(file, "??", 2, places[i]) == 2 && close(file) == 0 && !find("key"));
        add("key", 1);
        check(truncate(only_file(), places[i]) == 0 && !find("key"));
    }
    add("key", 2);
    check(find("key") == 2 && !find("other key"));
    check(chmod(only_file(), 0666) == 0 && !find("key"));

    const char *name = only_file();
    check(unlink(name) == 0 && mkfifo(name, 0600) == 0 && !find("key"));
}

static void test_crowd(void)
{
    add("key", 1);
    for (int writer = 1; writer <= WRITERS; writer++) {
        if (fork())
            continue;
        for (int i = 0; i < 50; i++) {
            add("key", writer);
            check(find("key"));
        }
        _exit(0);
    }
    for (int status, writer = 1; writer <= WRITERS; writer++)
        check(wait(&status) > 0 && status == 0);
    only_file();
}

static void test_ageing(void)
{
    const struct timespec long_ago[2] = {{1, 0}, {1, 0}};
    const char *name = only_file();

    check(utimensat(AT_FDCWD, name, long_ago, 0) == 0 && find("key"));
    add("second", 2);
    check(find("key"));

    check(close(creat("theirs", 0600)) == 0 && utimensat(AT_FDCWD, "theirs", long_ago, 0) == 0);
    check(utimensat(AT_FDCWD, name, long_ago, 0) == 0);
    add("third", 3);
    check(!find("key") && find("second") == 2 && access("theirs", F_OK) == 0);
}

int main(int argc, char **argv)
{
    check(argc == 2);
    folder = argv[1];
    check(opencl_cache_prepare(folder) && chdir(folder) == 0);
    test_damage();
    test_crowd();
    test_ageing();

    check(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}) == 0);
    add("too large", 1);
    check(!find("too large"));
    check(chmod(folder, 0777) == 0 && !opencl_cache_prepare(folder));
}
