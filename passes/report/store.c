/* store.c: one report file for many compilations.

   Each takes a lock on the file, and renames a complete new one into its place. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "passes/report/report.h"

static const char head[] = "{\"version\": 1, \"kind\": \"c2cuda-report\", \"units\": [";
static const char tail[] = "\n]}\n";

char *read_regular_file(int descriptor, size_t *size)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;
    errno = EINVAL;
    char *bytes = S_ISREG(status.st_mode) ? malloc((size_t)status.st_size + 1) : NULL;
    ssize_t count = 1;
    for (*size = 0; bytes && count > 0; *size += (size_t)count) {
        count = read(descriptor, bytes + *size, (size_t)status.st_size - *size);
        if (count < 0) {
            free(bytes);
            return NULL;
        }
    }
    if (bytes)
        bytes[*size] = '\0';
    return bytes;
}

/* Return the entries of the TEXT of a report, each after a line break; or null if it is not as
   this file writes them. */
static const char *entries_of(char *text, size_t size)
{
    if (size < strlen(head) + strlen(tail) || strlen(text) != size ||
        strncmp(text, head, strlen(head)) != 0 || strcmp(text + size - strlen(tail), tail) != 0)
        return NULL;
    text[size - strlen(tail)] = '\0';
    return text + strlen(head);
}

/* Entries are in the order of their first lines, whichever compiler finished first. */
static void print_merged(FILE *out, const char *old, const char *entry, bool is_empty)
{
    const size_t key_length = strcspn(entry, "\n");
    const char *separator = "\n";
    bool is_placed = is_empty;
    fputs(head, out);
    for (const char *at = strchr(old, '{'), *end; at; at = end ? end + 2 : NULL) {
        const int order = strncmp(at, entry, key_length);
        end = strstr(at, ",\n{");
        if (order >= 0 && !is_placed) {
            fprintf(out, "%s%s", separator, entry);
            separator = ",\n";
            is_placed = true;
        }
        if (order != 0) {
            fputs(separator, out);
            (void)fwrite(at, 1, end ? (size_t)(end - at) : strlen(at), out);
            separator = ",\n";
        }
    }
    if (!is_placed)
        fprintf(out, "%s%s", separator, entry);
    fputs(tail, out);
}

/* Write through DESCRIPTOR, and close it. */
static int write_merged(int descriptor, const char *old, const char *entry, bool is_empty)
{
    FILE *out = fdopen(descriptor, "w");
    if (!out) {
        close(descriptor);
        return ENOMEM;
    }
    print_merged(out, old, entry, is_empty);
    const bool has_failed = ferror(out);
    return fclose(out) != 0 || has_failed ? errno : 0;
}

static int replace_file(const char *path, mode_t mode, const char *old, const char *entry,
                        bool is_empty)
{
    char *real = realpath(path, NULL), *draft = NULL;
    if (!real || asprintf(&draft, "%s.XXXXXX", real) < 0) {
        free(real);
        return errno;
    }
    const int descriptor = mkostemp(draft, O_CLOEXEC);
    int problem = descriptor < 0 ? errno : 0;
    if (!problem) {
        (void)fchmod(descriptor, mode & ACCESSPERMS);
        problem = write_merged(descriptor, old, entry, is_empty);
        if (!problem && rename(draft, real) != 0)
            problem = errno;
        if (problem)
            unlink(draft);
    }
    free(draft);
    free(real);
    return problem;
}

static int update(int descriptor, const char *path, mode_t mode, const char *entry, bool is_empty)
{
    size_t size = 0;
    char *text = read_regular_file(descriptor, &size);
    if (!text)
        return errno;
    const char *old = entries_of(text, size);
    /* Most files of a large program have no region, and should not each copy the report. */
    const bool is_current =
        old && is_empty && !memmem(old, strlen(old), entry, strcspn(entry, "\n"));
    const int problem = is_current ? 0 : replace_file(path, mode, old ? old : "", entry, is_empty);
    if (problem && !size)
        unlink(path);
    free(text);
    return problem;
}

/* Return a descriptor that holds the lock on the file that is at PATH now, and store its STATUS; or
   return -1.  On a file system without locks, compilers that finish together may lose an entry. */
static int open_locked(const char *path, struct stat *status)
{
    for (;;) {
        const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
        struct stat current;
        if (descriptor < 0)
            return -1;
        while (flock(descriptor, LOCK_EX) != 0 && errno == EINTR)
            continue;
        if (fstat(descriptor, status) != 0) {
            close(descriptor);
            return -1;
        }
        if (stat(path, &current) == 0 && current.st_ino == status->st_ino)
            return descriptor;
        close(descriptor);
    }
}

int store_entry(const char *path, const char *entry, bool is_empty)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        const int stream = open(path, O_WRONLY | O_CLOEXEC);
        return stream < 0 ? errno : write_merged(stream, "", entry, is_empty);
    }
    const int descriptor = open_locked(path, &status);
    if (descriptor < 0)
        return errno;
    const int problem = update(descriptor, path, status.st_mode, entry, is_empty);
    close(descriptor);
    return problem;
}
