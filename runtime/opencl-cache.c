/* SPDX-License-Identifier: MIT-0 */
/* opencl-cache.c: an entry is named after the hash of its key, and holds a checksum, the whole key
   and the bytes.  It is written under another name and then renamed, so none is seen in part.  The
   checksum catches what a crash or a bad disk leaves, on which a driver might crash in turn. */
#define _GNU_SOURCE
#include "runtime/opencl-cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "runtime/util.h"
#include "runtime/text.h"

enum {
    HASH_DIGITS = 16,
    LARGEST_ENTRY = 1 << 30,
    UNUSED_SECONDS = 30 * 24 * 3600
};

static const char extension[] = ".c2cuda-program";

static uint64_t hash(const void *bytes, size_t size)
{
    return hash_bytes(FIRST_HASH, bytes, size);
}

static bool name_entry(char path[PATH_MAX], const char *folder, const char *key, const char *suffix)
{
    return snprintf(path, PATH_MAX, "%s/%0*" PRIx64 "%s%s", folder, HASH_DIGITS,
                    hash(key, strlen(key)), extension, suffix) < PATH_MAX;
}

/* An entry is code that this process will run. */
static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

bool opencl_cache_prepare(const char *folder)
{
    struct stat status;

    if (access(folder, F_OK) != 0) {
        char *parent = strndup(folder, (size_t)(strrchr(folder, '/') - folder));

        if (parent)
            mkdir(parent, S_IRWXU);
        free(parent);
        mkdir(folder, S_IRWXU);
    }
    return stat(folder, &status) == 0 && S_ISDIR(status.st_mode) && is_private(&status);
}

static unsigned char *read_entry(int file, const char *key, size_t *size)
{
    const size_t key_size = strlen(key) + 1;
    uint64_t checksum = 0;
    struct stat status;

    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(&status) ||
        status.st_size > LARGEST_ENTRY || (size_t)status.st_size <= sizeof checksum + key_size)
        return NULL;
    *size = (size_t)status.st_size - sizeof checksum - key_size;
    unsigned char *bytes = malloc(*size + key_size);
    if (!bytes)
        return NULL;
    const struct iovec parts[] = {
        {&checksum, sizeof checksum}, {bytes + *size, key_size}, {bytes, *size}};
    if (readv(file, parts, COUNT(parts)) == status.st_size &&
        memcmp(bytes + *size, key, key_size) == 0 && checksum == hash(bytes, *size))
        return bytes;
    free(bytes);
    return NULL;
}

unsigned char *opencl_cache_find(const char *folder, const char *key, size_t *size)
{
    char path[PATH_MAX];

    if (!name_entry(path, folder, key, ""))
        return NULL;
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return NULL;
    unsigned char *bytes = read_entry(file, key, size);
    if (bytes)
        futimens(file, NULL);
    close(file);
    return bytes;
}

/* It may be one that was never finished. */
static bool is_entry_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == HASH_DIGITS &&
           strncmp(name + HASH_DIGITS, extension, strlen(extension)) == 0;
}

static void remove_unused(const char *path)
{
    const time_t oldest = time(NULL) - UNUSED_SECONDS;
    DIR *folder = opendir(path);
    struct stat status;

    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_entry_name(entry->d_name) &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_mtime < oldest)
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

void opencl_cache_add(const char *folder, const char *key, const unsigned char *bytes, size_t size)
{
    uint64_t checksum = hash(bytes, size);
    const struct iovec parts[] = {
        {&checksum, sizeof checksum}, {(void *)key, strlen(key) + 1}, {(void *)bytes, size}};
    const size_t total = parts[0].iov_len + parts[1].iov_len + size;
    char path[PATH_MAX], draft[PATH_MAX];
    struct rlimit limit; /* Going beyond it would end the program. */

    remove_unused(folder);
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || total > limit.rlim_cur ||
        !name_entry(path, folder, key, "") || !name_entry(draft, folder, key, ".XXXXXX"))
        return;
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return;
    const bool is_whole = writev(file, parts, COUNT(parts)) == (ssize_t)total;
    if (close(file) != 0 || !is_whole || rename(draft, path) != 0)
        unlink(draft);
}
