/* The loader and the runtime call the program's own allocator, so that must not call them. */
/* { dg-options -fplugin-arg-c2cuda-regions=auto } { dg-targets cpu } */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(4096) unsigned char heap[1 << 26];
static size_t used;

static void poison(unsigned char *block, size_t size) /* { dg-missed "of the C library" } */
{
    for (size_t i = 0; i < size; i++)
        block[i] = (unsigned char)(i * 7 + 1);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    pthread_mutex_lock(&lock);
    const size_t start = (used + sizeof size + alignment - 1) / alignment * alignment;
    unsigned char *block = start + size <= sizeof heap ? heap + start : NULL;
    if (block) {
        used = start + size;
        memcpy(block - sizeof size, &size, sizeof size);
        poison(block, size);
    }
    pthread_mutex_unlock(&lock);
    return block;
}

void *malloc(size_t size)
{
    return aligned_alloc(16, size);
}

void *calloc(size_t count, size_t size)
{
    void *block = aligned_alloc(16, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *realloc(void *old, size_t size)
{
    size_t had = 0;
    void *block = aligned_alloc(16, size);
    if (old && block) {
        memcpy(&had, (char *)old - sizeof had, sizeof had);
        memcpy(block, old, had < size ? had : size);
    }
    return block;
}

void free(void *block)
{
    (void)block;
}

int main(int argc, char **argv)
{
    const int n = 100000 * argc;
    const unsigned char *bytes = malloc(n);
    int sum = 0;
    for (int i = 0; i < n; i++) /* { dg-optimized "runs in parallel" } */
        sum += bytes[i];
    printf("%d\n", sum);
}
/* { dg-parallel in=main } { dg-profile "regions == 1" } */
