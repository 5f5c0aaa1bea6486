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
static int C2CUDA_LOCAL(mask_signals)(int, const unsigned long *, unsigned long *)
    C2CUDA_WEAK("pthread_sigmask");
static char *C2CUDA_LOCAL(getenv)(const char *) C2CUDA_WEAK("secure_getenv");
static int C2CUDA_LOCAL(open)(const char *, int, ...) C2CUDA_WEAK("__open");
static long C2CUDA_LOCAL(write)(int, const void *, unsigned long) C2CUDA_WEAK("__write");
static int C2CUDA_LOCAL(close)(int) C2CUDA_WEAK("__close");
static void C2CUDA_LOCAL(start_team)(void (*)(void *), void *, unsigned, unsigned)
    C2CUDA_WEAK("GOMP_parallel");
static char **C2CUDA_LOCAL(environ) C2CUDA_WEAK("__environ");
static void *C2CUDA_LOCAL(dso_handle) C2CUDA_WEAK("__dso_handle");

/* Set in the child of a fork, where libgomp's threads are gone though it still counts on them. */
static int C2CUDA_LOCAL(forked);

/* How many threads are loading the runtime.  A fork meanwhile leaves its child half a library. */
static int C2CUDA_LOCAL(loaders), C2CUDA_LOCAL(is_torn);

static void C2CUDA_LOCAL(note_fork)(void)
{
    C2CUDA_LOCAL(forked) = 1;
    C2CUDA_LOCAL(is_torn) = C2CUDA_LOCAL(loaders);
}

/* The handle makes the C library drop the handler when this object is unloaded. */
__attribute__((__constructor__(101), __cold__)) static void C2CUDA_LOCAL(watch_forks)(void)
{
    void *handle = &C2CUDA_LOCAL(dso_handle) ? C2CUDA_LOCAL(dso_handle) : 0;

    if (C2CUDA_LOCAL(register_atfork))
        (void)C2CUDA_LOCAL(register_atfork)(0, 0, C2CUDA_LOCAL(note_fork), handle);
}

struct C2CUDA_LOCAL(text) {
    unsigned long length;
    char bytes[1024];
};

/* Add WORDS to TEXT.  If they ARE_FOREIGN, they get half the room, and what JSON would escape is
   replaced. */
__attribute__((__noinline__, __cold__)) static void
C2CUDA_LOCAL(add)(struct C2CUDA_LOCAL(text) * text, const char *words, int are_foreign)
{
    for (; words && *words && text->length < sizeof text->bytes >> are_foreign; words++) {
        const int is_plain = *words >= ' ' && *words <= '~' && *words != '"' && *words != '\\';

        text->bytes[text->length++] = is_plain || !are_foreign ? *words : '?';
    }
}

/* Write the profile of a program that has no runtime, and say WHY. */
static void C2CUDA_LOCAL(explain)(struct C2CUDA_LOCAL(text) * why)
{
    const int anew = 02001101; /* O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC */
    const char *path = C2CUDA_LOCAL(getenv) ? C2CUDA_LOCAL(getenv)("C2CUDA_PROFILE") : 0;
    const int choice = !path || !*path ? '0' : path[1] ? 0 : *path;
    struct C2CUDA_LOCAL(text) text;
    int file;

    if (choice == '0' || !C2CUDA_LOCAL(open) || !C2CUDA_LOCAL(write))
        return;
    text.length = 0;
    why->bytes[why->length] = 0;
    C2CUDA_LOCAL(add)
    (&text,
     choice == '1' ? "c2cuda profile: the original loops run, because "
                   : "{\"version\": 1, \"regions\": [], \"reason\": \"",
     0);
    C2CUDA_LOCAL(add)(&text, why->bytes, 0);
    C2CUDA_LOCAL(add)(&text, choice == '1' ? "\n" : "\"}\n", 0);
    file = choice == '1' ? 2 : C2CUDA_LOCAL(open)(path, anew, 0666);
    (void)C2CUDA_LOCAL(write)(file, text.bytes, text.length);
    if (choice != '1' && C2CUDA_LOCAL(close))
        (void)C2CUDA_LOCAL(close)(file);
}

/* Return the runtime's one function, or add to WHY.  dlopen is looked up, since naming it draws a
   warning from the linker of a static program. */
__attribute__((__noinline__, __cold__)) static void *
C2CUDA_LOCAL(load)(const char *path, struct C2CUDA_LOCAL(text) * why)
{
    const int now_and_for_good = 0x1002; /* RTLD_NOW | RTLD_NODELETE */
    void *(*load)(const char *, int) =
        __extension__(void *(*)(const char *, int)) C2CUDA_LOCAL(dlsym)(0, "dlopen");
    void *library = load ? load(path, now_and_for_good) : 0;
    void *entry = library ? C2CUDA_LOCAL(dlsym)(library, "c2cuda_runtime_open") : 0;

    /* The program must not find our error there. */
    if (!entry && C2CUDA_LOCAL(dlerror)) {
        C2CUDA_LOCAL(add)(why, ": ", 1);
        C2CUDA_LOCAL(add)(why, C2CUDA_LOCAL(dlerror)(), 1);
    }
    return entry;
}

/* Return the runtime, or else null and the reason in WHY. */
static const struct c2cuda_runtime *C2CUDA_LOCAL(open_runtime)(struct C2CUDA_LOCAL(text) * why)
{
    const unsigned long loader_address = 7; /* AT_BASE, which is 0 in a static program. */
    void *entry;

    if (C2CUDA_LOCAL(linked_open))
        return C2CUDA_LOCAL(linked_open)();
    C2CUDA_LOCAL(add)(why, "the runtime library does not load", 0);
    if (!C2CUDA_LOCAL(dlsym) || !C2CUDA_LOCAL(getauxval) ||
        !C2CUDA_LOCAL(getauxval)(loader_address) || C2CUDA_LOCAL(is_torn)) {
        C2CUDA_LOCAL(add)
        (why,
         C2CUDA_LOCAL(is_torn) ? ": a fork came while it was loading" : ": the program is static",
         0);
        return 0;
    }
    __atomic_add_fetch(&C2CUDA_LOCAL(loaders), 1, __ATOMIC_SEQ_CST);
    entry = C2CUDA_LOCAL(load)(C2CUDA_RUNTIME_PATH, why);
    if (!entry)
        entry = C2CUDA_LOCAL(load)("libc2cuda.so.1", why);
    __atomic_sub_fetch(&C2CUDA_LOCAL(loaders), 1, __ATOMIC_SEQ_CST);
    return entry ? (__extension__(const struct c2cuda_runtime *(*)(void)) entry)() : 0;
}

/* Signals wait meanwhile, since a handler may hold a region too. */
__attribute__((__noinline__, __cold__)) static const struct c2cuda_runtime *
C2CUDA_LOCAL(find_runtime)(void)
{
    enum {
        BLOCK = 0,
        SET_MASK = 2,
        MASK_WORDS = 16
    };
    static const unsigned long all[MASK_WORDS] = {-1UL};
    unsigned long blocked[MASK_WORDS];
    const struct c2cuda_runtime *runtime;
    struct C2CUDA_LOCAL(text) why;
    int has_blocked, unused = 0; /* A static program has only the functions that it calls. */
    int *const error = C2CUDA_LOCAL(errno_location) ? C2CUDA_LOCAL(errno_location)() : &unused;
    const int saved_errno = *error;

    has_blocked = C2CUDA_LOCAL(mask_signals) && !C2CUDA_LOCAL(mask_signals)(BLOCK, all, blocked);
    why.length = 0;
    runtime = C2CUDA_LOCAL(open_runtime)(&why);
    if (runtime && runtime->version < C2CUDA_ABI_VERSION) {
        runtime = 0;
        why.length = 0;
        C2CUDA_LOCAL(add)(&why, "the runtime library is too old", 0);
    }
    if (!runtime)
        C2CUDA_LOCAL(explain)(&why);
    else if (C2CUDA_LOCAL(start_team))
        runtime->note_openmp();
    if (has_blocked)
        (void)C2CUDA_LOCAL(mask_signals)(SET_MASK, blocked, 0);
    *error = saved_errno;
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
    const long enough = 4000000;
    static long forgone;

    return __atomic_load_n(&C2CUDA_LOCAL(found), __ATOMIC_RELAXED) == &C2CUDA_LOCAL(unsought) &&
           work < (double)enough &&
           __atomic_add_fetch(&forgone, (long)work, __ATOMIC_RELAXED) < enough;
}

#undef C2CUDA_WEAK
