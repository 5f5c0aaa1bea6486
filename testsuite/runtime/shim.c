/* shim.c: preloaded, it fails the runtime's calls of the C library or of OpenCL, as GPUSIM_FAIL
   does those of CUDA.

   SHIM_ALLOCATION=NAME:N[+]  For requests for memory or a thread.  With *:N+, libgomp's fail too.
   SHIM_OPENCL=NAME:N[+]      For OpenCL's functions.
   SHIM_LOG=FILE              Each call that is counted adds "call FUNCTION" or "fail FUNCTION". */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/opencl.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-parameter-name)
 */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

struct schedule {
    const char *variable;
    atomic_long calls;
};

static struct schedule allocations = {"SHIM_ALLOCATION", 0}, opencl = {"SHIM_OPENCL", 0};

/* AddressSanitizer allocates before the string functions work. */
static bool has_started;

__attribute__((constructor)) static void start(void)
{
    has_started = true;
    alarm(120);
}

#if __GLIBC_PREREQ(2, 35) /* This way takes no lock. */
static bool lies_in(void *code, const char *library)
{
    struct dl_find_object found;

    return _dl_find_object(code, &found) == 0 && strstr(found.dlfo_link_map->l_name, library);
}
#else /* dladdr would search all of LLVM's symbols for each of its allocations. */
struct place {
    uintptr_t address;
    const char *library;
};

static int holds(struct dl_phdr_info *object, size_t size, void *data)
{
    const struct place *place = data;

    (void)size;
    if (!strstr(object->dlpi_name, place->library))
        return 0;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD &&
            place->address - object->dlpi_addr - part->p_vaddr < part->p_memsz)
            return 1;
    return 0;
}

static bool lies_in(void *code, const char *library)
{
    return dl_iterate_phdr(holds, &(struct place){(uintptr_t)code, library});
}
#endif

static void log_call(const char *function, bool has_failed)
{
    const struct iovec line[] = {
        {has_failed ? "fail " : "call ", 5}, {(char *)function, strlen(function)}, {"\n", 1}};
    const char *path = getenv("SHIM_LOG");
    const int file = path ? open(path, O_WRONLY | O_APPEND | O_CREAT, 0666) : -1;

    if (file < 0 || writev(file, line, 3) < 0 || close(file) != 0)
        abort();
}

static bool fails(struct schedule *schedule, const char *function, void *caller)
{
    const char *setting = has_started ? getenv(schedule->variable) : NULL,
               *colon = setting ? strchr(setting, ':') : NULL;
    char *rest;

    if (!colon || (*setting != '*' && strncmp(setting, function, (size_t)(colon - setting)) != 0))
        return false;
    const long number = strtol(colon + 1, &rest, 10);
    const bool is_lasting = *rest == '+' && schedule->calls >= number;
    if (!lies_in(caller, "libc2cuda.so") &&
        !(is_lasting && *setting == '*' && lies_in(caller, "libgomp.so")))
        return false;
    const bool has_failed = ++schedule->calls == number || is_lasting;
    log_call(function, has_failed);
    if (has_failed)
        errno = ENOMEM;
    return has_failed;
}

#define IS_REFUSED() fails(&allocations, __func__, __builtin_return_address(0))

void *malloc(size_t size)
{
    return IS_REFUSED() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return IS_REFUSED() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return IS_REFUSED() ? NULL : __libc_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return IS_REFUSED() ? NULL : __libc_memalign(alignment, size);
}

int posix_memalign(void **out, size_t alignment, size_t size)
{
    void *memory = IS_REFUSED() ? NULL : __libc_memalign(alignment, size);

    if (memory)
        *out = memory;
    return memory ? 0 : ENOMEM;
}

char *strdup(const char *text)
{
    return IS_REFUSED() ? NULL : strndup(text, strlen(text));
}

int asprintf(char **out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const int length = IS_REFUSED() ? -1 : vasprintf(out, format, arguments);
    va_end(arguments);
    return length;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *data)
{
    __typeof__(pthread_create) *real = (__typeof__(real))dlsym(RTLD_NEXT, __func__);

    return IS_REFUSED() ? EAGAIN : real(thread, attributes, run, data);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-parameter-name) */

/* Every argument of OpenCL's is passed as a word, and none has more than these. */
#define WORDS(type)                                                                                \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k,        \
        type l, type m, type n
#define FIFTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) count
#define ARITY(...) FIFTEENTH(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)

/* A function that returns a pointer gives its status through its last argument. */
#define OPENCL_FUNCTION(name, symbol, result, parameters)                                          \
    long symbol(WORDS(long));                                                                      \
    long symbol(WORDS(long))                                                                       \
    {                                                                                              \
        const long words[] = {WORDS()};                                                            \
        __typeof__(symbol) *real =                                                                 \
            (__typeof__(real))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #symbol);                  \
                                                                                                   \
        if (!fails(&opencl, #symbol, __builtin_return_address(0)))                                 \
            return real(WORDS());                                                                  \
        if (sizeof(result) == sizeof(cl_int))                                                      \
            return CL_OUT_OF_RESOURCES;                                                            \
        *(cl_int *)words[ARITY parameters - 1] = CL_OUT_OF_RESOURCES;                              \
        return 0;                                                                                  \
    }
#include "runtime/opencl-functions.def"
