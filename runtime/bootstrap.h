/* SPDX-License-Identifier: MIT-0 */
/* bootstrap.h: how a compiled object finds libc2cuda without link flags.

   This text follows abi.h in every generated host file, which defines C2CUDA_LOCAL(name) and
   C2CUDA_RUNTIME_PATH first.  Its assembly joins the user's own, and that of other files under
   LTO, so all that it defines is static and named by C2CUDA_LOCAL.  It reaches the C library by
   weak references alone, which link anywhere and leave the user's own references strong. */

#define C2CUDA_WEAK(symbol) __attribute__((__weakref__(symbol)))

static const struct c2cuda_runtime *C2CUDA_LOCAL(linked_open)(void)
    C2CUDA_WEAK("c2cuda_runtime_open");
static void *C2CUDA_LOCAL(dlsym)(void *, const char *) C2CUDA_WEAK("dlsym");
static char *C2CUDA_LOCAL(dlerror)(void) C2CUDA_WEAK("dlerror");
static unsigned long C2CUDA_LOCAL(getauxval)(unsigned long) C2CUDA_WEAK("getauxval");
static int *C2CUDA_LOCAL(errno_location)(void) C2CUDA_WEAK("__errno_location");
static int C2CUDA_LOCAL(register_atfork)(void (*)(void), void (*)(void), void (*)(void), void *)
    C2CUDA_WEAK("__register_atfork");
static char **C2CUDA_LOCAL(environ) C2CUDA_WEAK("__environ");
static void *C2CUDA_LOCAL(dso_handle) C2CUDA_WEAK("__dso_handle");

/* Set in the child of a fork, where libgomp's threads are gone though it still counts on them. */
static int C2CUDA_LOCAL(forked);

static void C2CUDA_LOCAL(note_fork)(void)
{
    C2CUDA_LOCAL(forked) = 1;
}

/* The handle makes the C library drop the handler when this object is unloaded. */
__attribute__((__constructor__(101), __cold__)) static void C2CUDA_LOCAL(watch_forks)(void)
{
    void *handle = &C2CUDA_LOCAL(dso_handle) ? C2CUDA_LOCAL(dso_handle) : 0;

    if (C2CUDA_LOCAL(register_atfork))
        (void)C2CUDA_LOCAL(register_atfork)(0, 0, C2CUDA_LOCAL(note_fork), handle);
}

/* dlopen is looked up, since naming it draws a warning from the linker of a static program. */
static const struct c2cuda_runtime *C2CUDA_LOCAL(load_runtime)(const char *path)
{
    const int now_and_for_good = 0x1002; /* RTLD_NOW | RTLD_NODELETE */
    void *(*load)(const char *, int) =
        __extension__(void *(*)(const char *, int)) C2CUDA_LOCAL(dlsym)(0, "dlopen");
    void *library = load ? load(path, now_and_for_good) : 0;
    void *entry = library ? C2CUDA_LOCAL(dlsym)(library, "c2cuda_runtime_open") : 0;
    const struct c2cuda_runtime *runtime =
        entry ? (__extension__(const struct c2cuda_runtime *(*)(void)) entry)() : 0;

    if (!entry && C2CUDA_LOCAL(dlerror))
        (void)C2CUDA_LOCAL(dlerror)(); /* The program must not find our error there. */
    return runtime && runtime->version >= C2CUDA_ABI_VERSION ? runtime : 0;
}

__attribute__((__noinline__, __cold__)) static const struct c2cuda_runtime *
C2CUDA_LOCAL(find_runtime)(void)
{
    const unsigned long loader_address = 7; /* AT_BASE, which is 0 in a static program. */
    const struct c2cuda_runtime *runtime = 0;
    int saved_errno;

    if (C2CUDA_LOCAL(linked_open)) {
        runtime = C2CUDA_LOCAL(linked_open)();
        return runtime->version >= C2CUDA_ABI_VERSION ? runtime : 0;
    }
    if (!C2CUDA_LOCAL(dlsym) || !C2CUDA_LOCAL(getauxval) || !C2CUDA_LOCAL(errno_location))
        return 0;
    saved_errno = *C2CUDA_LOCAL(errno_location)();
    if (C2CUDA_LOCAL(getauxval)(loader_address)) {
        runtime = C2CUDA_LOCAL(load_runtime)(C2CUDA_RUNTIME_PATH);
        if (!runtime)
            runtime = C2CUDA_LOCAL(load_runtime)("libc2cuda.so.1");
    }
    *C2CUDA_LOCAL(errno_location)() = saved_errno;
    return runtime;
}

/* Only its address matters: it stands for "not looked for yet". */
static struct c2cuda_runtime C2CUDA_LOCAL(unsought);
static const struct c2cuda_runtime *C2CUDA_LOCAL(found) = &C2CUDA_LOCAL(unsought);

/* Return the runtime, or null for good if there is none.  Threads that race find the same one. */
__attribute__((__unused__)) static const struct c2cuda_runtime *C2CUDA_LOCAL(runtime)(void)
{
    const struct c2cuda_runtime *runtime = __atomic_load_n(&C2CUDA_LOCAL(found), __ATOMIC_ACQUIRE);

    if (__builtin_expect(runtime == &C2CUDA_LOCAL(unsought), 0)) {
        runtime = C2CUDA_LOCAL(find_runtime)();
        __atomic_store_n(&C2CUDA_LOCAL(found), runtime, __ATOMIC_RELEASE);
    }
    return runtime;
}

static int C2CUDA_LOCAL(starts_with)(const char *text, const char *start)
{
    while (*start && *text == *start)
        text++, start++;
    return !*start;
}

/* Only the runtime knows what its variables mean. */
__attribute__((__noinline__, __cold__)) static int C2CUDA_LOCAL(ask_about_skipping)(void)
{
    char **variable = &C2CUDA_LOCAL(environ) ? C2CUDA_LOCAL(environ) : 0;

    for (; variable && *variable; variable++)
        if (C2CUDA_LOCAL(starts_with)(*variable, "C2CUDA_"))
            return !C2CUDA_LOCAL(runtime)() || C2CUDA_LOCAL(runtime)()->may_skip;
    return 1;
}

/* As in struct c2cuda_runtime, but without loading that if it can be helped. */
__attribute__((__unused__)) static int C2CUDA_LOCAL(may_skip)(void)
{
    static int known = -1;
    int answer = __atomic_load_n(&known, __ATOMIC_RELAXED);

    if (__builtin_expect(answer < 0, 0)) {
        answer = C2CUDA_LOCAL(ask_about_skipping)();
        __atomic_store_n(&known, answer, __ATOMIC_RELAXED);
    }
    return answer;
}

/* Count a call of WORK operations, and return whether the calls so far are too few to repay the
   millisecond that the runtime and its first thread take to start. */
__attribute__((__unused__)) static int C2CUDA_LOCAL(is_too_early)(double work)
{
    const long enough = 20000000;
    static long forgone;

    return __atomic_load_n(&C2CUDA_LOCAL(found), __ATOMIC_RELAXED) == &C2CUDA_LOCAL(unsought) &&
           work < (double)enough &&
           __atomic_add_fetch(&forgone, (long)work, __ATOMIC_RELAXED) < enough;
}

#undef C2CUDA_WEAK
