/* calls.c: a user of c2cuda.h, with a region of its own.  It runs in a folder that holds
   kernels.fatbin and kernels.cl, on the target that the environment gives it.

   calls all           everything that leaves the device working
   calls try FILE...   one round of calls with each CUDA file, and the status and message
   calls fault         a kernel that faults, and what comes after it */
#undef NDEBUG
#include <assert.h>
#include <c2cuda.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    N = 1000 /* It leaves a partial block. */
};

static const int n = N;
static int a[N], b[N];
static c2cuda_module *module;

#define SUCCEEDS(call) expect(__LINE__, call, C2CUDA_OK, "")
#define FAILS(call, status, words) expect(__LINE__, call, status, words)
#define VALUE(variable) c2cuda_value(&(variable), sizeof(variable))
#define IN(array) c2cuda_in(array, sizeof(array))

static void expect(int line, c2cuda_status status, c2cuda_status wanted, const char *words)
{
    if (status == wanted && strstr(c2cuda_message(), words))
        return;
    fprintf(stderr, "line %d: status %d, not %d: %s\n", line, status, wanted, c2cuda_message());
    exit(1);
}

static int is_cuda(void)
{
    return strcmp(c2cuda_target_of(module), "cuda") == 0;
}

static c2cuda_status add_in_shape(c2cuda_launch_shape shape, int *c)
{
    return c2cuda_call(module, "add", shape, VALUE(n), IN(a), IN(b), c2cuda_out(c, sizeof a));
}

static c2cuda_status add(c2cuda_arg left, c2cuda_arg right, c2cuda_arg sum)
{
    return c2cuda_call(module, "add", c2cuda_shape_1d(N, 64), VALUE(n), left, right, sum);
}

/* Whether C is A times TIMES_A plus B times TIMES_B. */
static int is_sum(const int *c, int times_a, int times_b)
{
    for (int i = 0; i < N; i++)
        if (c[i] != times_a * a[i] + times_b * b[i])
            return 0;
    return 1;
}

static void add_in_region(int *c)
{
#pragma kernel_start
    for (int i = 0; i < N; i++)
        c[i] += a[i];
#pragma kernel_end
}

static void test_directions(void)
{
    int c[N + 1] = {[N] = 77};
    const int half = N / 2;

    errno = EDOM;
    SUCCEEDS(add(IN(a), IN(b), c2cuda_out(c, sizeof a)));
    assert(errno == EDOM && is_sum(c, 1, 1) && c[N] == 77);
    add_in_region(c);
    SUCCEEDS(add(c2cuda_in(c, sizeof a), c2cuda_in(c, sizeof a), c2cuda_out(c, sizeof a)));
    assert(is_sum(c, 4, 2));

    /* An "in" does not come back, whatever the kernel does to it. */
    SUCCEEDS(add(IN(a), IN(b), c2cuda_in(c, sizeof a)));
    SUCCEEDS(add_in_shape(c2cuda_shape_1d(0, 64), c));
    assert(is_sum(c, 4, 2));

    const c2cuda_launch_shape shape = c2cuda_shape_1d(N, 64);
    SUCCEEDS(
        c2cuda_call(module, "add", shape, VALUE(half), IN(a), IN(b), c2cuda_inout(c, sizeof a)));
    assert(c[half - 1] == a[half - 1] + b[half - 1] && c[half] == 4 * a[half] + 2 * b[half]);
    SUCCEEDS(c2cuda_call(module, "add", shape, VALUE(half), IN(a), IN(b), c2cuda_out(c, sizeof a)));
    assert(c[half - 1] == a[half - 1] + b[half - 1] && c[half] == 0 && c[N - 1] == 0);
}

static void test_values_and_shapes(void)
{
    const struct {
        int slope;
        long offset;
    } line = {3, 1L << 40};
    const char shift = 2;
    const long count = 3;
    long values[] = {1, 2, 3, 4};
    int box[3][5][7];

    SUCCEEDS(c2cuda_call(module, "apply", c2cuda_shape_1d(3, 2), VALUE(shift), VALUE(line),
                         VALUE(count), c2cuda_inout(values, sizeof values)));
    assert(values[0] == (3 + line.offset) * 4 && values[2] == (9 + line.offset) * 4);
    assert(values[3] == 4);
    SUCCEEDS(c2cuda_call(module, "coordinates", c2cuda_shape_3d(7, 5, 3, 4, 2, 2),
                         c2cuda_out(box, sizeof box), c2cuda_in(NULL, 0)));
    for (int i = 0; i < 3 * 5 * 7; i++)
        assert(box[i / 35][i / 7 % 5][i % 7] == i / 35 * 100 + i / 7 % 5 * 10 + i % 7);
    SUCCEEDS(c2cuda_call(module, "coordinates", c2cuda_shape_2d(7, 5, 4, 2),
                         c2cuda_out(box, sizeof box), c2cuda_in(NULL, 0)));
    assert(box[0][4][6] == 46 && box[1][0][0] == 0);
    SUCCEEDS(c2cuda_call_array(module, "nothing", c2cuda_shape_1d(1, 1), NULL, 0));
}

static c2cuda_status reverse(int *c, size_t block, int start, size_t shared)
{
    return c2cuda_call(module, "reverse", c2cuda_shape_1d(128, block),
                       c2cuda_inout(c, 128 * sizeof *c), VALUE(start), c2cuda_shared(shared));
}

/* CUDA gives a block over 48 KiB only on request. */
static void test_shared_memory(void)
{
    const int far = is_cuda() ? 15000 : 4000;
    int c[128];

    memcpy(c, a, sizeof c);
    SUCCEEDS(reverse(c, 64, 0, 64 * sizeof *c));
    for (int i = 0; i < 128; i++)
        assert(c[i] == a[i ^ 63]);
    SUCCEEDS(reverse(c, 64, far, (far + 64) * sizeof *c));
    assert(memcmp(c, a, sizeof c) == 0);
    FAILS(reverse(c, 64, 0, 1 << 30), C2CUDA_BAD_SHAPE, "1073741824 bytes of shared memory");
    FAILS(reverse(c, 64, 0, SIZE_MAX), C2CUDA_BAD_SHAPE, "bytes of shared memory");
    FAILS(reverse(c, 128, 0, 512), C2CUDA_BAD_SHAPE, is_cuda() ? "may have 64" : "64 by 1 by 1");
}

/* Leave A plus three times B in C.  The module releases the buffers. */
static c2cuda_status accumulate(int *c)
{
    c2cuda_buffer *sum, *step;
    c2cuda_status status = c2cuda_allocate(&sum, module, sizeof a);

    if (!status)
        status = c2cuda_allocate(&step, module, sizeof b);
    if (!status)
        status = c2cuda_upload(step, 0, b, sizeof b);
    for (int i = 0; i < 3 && !status; i++)
        status = add(i ? c2cuda_kept(sum) : IN(a), c2cuda_kept(step), c2cuda_kept(sum));
    return status ? status : c2cuda_download(sum, 0, c, sizeof a);
}

static void test_buffers(void)
{
    const size_t large = 11 << 20; /* More than the runtime stages at once. */
    unsigned char *sent = malloc(large), *back = malloc(large);
    c2cuda_buffer *buffer, *empty;
    int c[N];

    SUCCEEDS(accumulate(c));
    assert(is_sum(c, 1, 3) && sent && back);
    for (size_t i = 0; i < large; i++)
        sent[i] = (unsigned char)(1 + i % 251);
    SUCCEEDS(c2cuda_allocate(&buffer, module, large));
    SUCCEEDS(c2cuda_allocate(&empty, module, 0));
    SUCCEEDS(c2cuda_upload(buffer, 3, sent, large - 4));
    SUCCEEDS(c2cuda_download(buffer, 2, back, large - 2));
    assert(!back[0] && memcmp(back + 1, sent, large - 4) == 0 && !back[large - 3]);
    SUCCEEDS(c2cuda_upload(empty, 0, NULL, 0));
    FAILS(c2cuda_upload(buffer, 1, sent, large), C2CUDA_BAD_ARGUMENT, "do not fit");
    FAILS(c2cuda_download(buffer, SIZE_MAX, back, 2), C2CUDA_BAD_ARGUMENT, "do not fit");
    FAILS(c2cuda_download(buffer, 0, NULL, 2), C2CUDA_BAD_ARGUMENT, "memory is null");
    FAILS(c2cuda_upload(NULL, 0, sent, 2), C2CUDA_BAD_ARGUMENT, "buffer is null");
    c2cuda_free(buffer);
    c2cuda_free(empty);
    FAILS(c2cuda_allocate(&buffer, module, SIZE_MAX), C2CUDA_NO_MEMORY, "too many");
    c2cuda_free(buffer);
    FAILS(c2cuda_allocate(&buffer, NULL, 1), C2CUDA_BAD_ARGUMENT, "module is null");
    FAILS(c2cuda_allocate(NULL, module, 1), C2CUDA_BAD_ARGUMENT, "nowhere");
    free(sent);
    free(back);
}

static void test_bad_calls(void)
{
    const c2cuda_launch_shape one = c2cuda_shape_1d(1, 1);
    const c2cuda_status bad = C2CUDA_BAD_ARGUMENT;
    const long wide = N;
    int c[N] = {0};
    const c2cuda_arg out = c2cuda_out(c, sizeof c);

    FAILS(c2cuda_call(module, "sub", one, IN(a)), C2CUDA_NO_KERNEL, "has no kernel 'sub'");
    if (is_cuda())
        FAILS(c2cuda_call_array(module, "mangled", one, NULL, 0), C2CUDA_NO_KERNEL, "extern \"C\"");
    FAILS(c2cuda_call(NULL, "add", one, IN(a)), bad, "module is null");
    FAILS(c2cuda_call(module, NULL, one, IN(a)), bad, "name is null");
    FAILS(c2cuda_call_array(module, "add", one, NULL, 4), bad, "arguments are null");
    FAILS(c2cuda_call_array(module, "add", one, &out, SIZE_MAX), bad, "too many");
    FAILS(c2cuda_call(module, "add", one, VALUE(n), IN(a), out), bad, "takes 4 arguments, not 3");
    FAILS(c2cuda_call(module, "nothing", one, out), bad, "takes 0 arguments, not 1");
    FAILS(c2cuda_call(module, "add", one, VALUE(wide), IN(a), IN(b), out), bad,
          is_cuda() ? "argument 1 is a value of 8 bytes, but the kernel takes 4" : "size");
    FAILS(c2cuda_call(module, "add", one, IN(a), IN(a), IN(b), out), bad, "1 is a pointer");
    FAILS(add(VALUE(n), IN(b), out), bad, "argument 2 is a value");
    FAILS(add(IN(a), c2cuda_in(NULL, 4), out), bad, "argument 3 is null");
    FAILS(add(IN(a), c2cuda_kept(NULL), out), bad, "argument 3 is null");
    FAILS(add(IN(a), (c2cuda_arg){b, 0, 0}, out), bad, "argument 3 does not come from");
    FAILS(add(IN(a), c2cuda_inout(&c[N - 1], 4), out), bad, "argument 4 overlaps");
    FAILS(add(IN(a), c2cuda_in(b, SIZE_MAX), out), C2CUDA_NO_MEMORY, "too many");
    FAILS(add_in_shape(c2cuda_shape_1d(N, 0), c), C2CUDA_BAD_SHAPE, "along x, not 0");
    FAILS(add_in_shape(c2cuda_shape_2d(N, 1, 1, 1 << 20), c), C2CUDA_BAD_SHAPE, "along y");
    FAILS(add_in_shape(c2cuda_shape_2d(N, 1, 256, 256), c), C2CUDA_BAD_SHAPE, "not 65536");
    FAILS(add_in_shape(c2cuda_shape_1d((size_t)-N, 64), c), C2CUDA_BAD_SHAPE, "blocks along x");
    assert(is_sum(c, 0, 0));
    SUCCEEDS(add(IN(a), IN(b), out));
    assert(is_sum(c, 1, 1));
}

/* Load SIZE bytes at CODE, for the target of the main module. */
static c2cuda_status load_bytes(c2cuda_module **out, const void *code, size_t size)
{
    return c2cuda_load_memory(out, code, size, code, size);
}

static void test_bad_modules(void)
{
    static const char cuda[] = ".version 6.5\n.target sm_75\n.address_size 64\n"
                               ".visible .const .b8 huge[70000];\n";
    static const char opencl[] = "__kernel void f(void) { first_fault; second_fault; }";
    c2cuda_module *other = module;

    FAILS(c2cuda_load(&other, "absent", "absent"), C2CUDA_BAD_FILE, "read absent: No such file");
    assert(!other && !*c2cuda_target_of(other));
    FAILS(c2cuda_load(&other, ".", "."), C2CUDA_BAD_FILE, "not a regular file");
    FAILS(c2cuda_load(&other, NULL, NULL), C2CUDA_BAD_ARGUMENT, "no code");
    FAILS(c2cuda_load(NULL, "kernels.fatbin", "kernels.cl"), C2CUDA_BAD_ARGUMENT, "nowhere");
    FAILS(c2cuda_load(&other, "kernels.cl", "kernels.fatbin"), C2CUDA_BAD_MODULE, " is not ");
    FAILS(load_bytes(&other, "", 0), C2CUDA_BAD_MODULE, "(memory) is not ");
    FAILS(c2cuda_load_memory(&other, cuda, sizeof cuda, opencl, sizeof opencl), C2CUDA_BAD_MODULE,
          is_cuda() ? "constant data" : "second_fault");
    if (is_cuda())
        FAILS(c2cuda_load(&other, "/proc/self/exe", NULL), C2CUDA_BAD_MODULE, "for the host");
    c2cuda_release(other);
}

/* A buffer serves a second module, whose code is gone from memory. */
static void test_second_module(void)
{
    static char code[1 << 20];
    FILE *file = fopen(is_cuda() ? "kernels.fatbin" : "kernels.cl", "rb");
    c2cuda_module *other;
    c2cuda_buffer *sum;
    int c[N];

    assert(file);
    const size_t size = fread(code, 1, sizeof code, file);
    fclose(file);
    memset(code + size, '#', 16);
    if (is_cuda())
        FAILS(load_bytes(&other, code, size - 1), C2CUDA_BAD_MODULE, "cut short");
    SUCCEEDS(load_bytes(&other, code, size));
    memset(code, 0, size);
    SUCCEEDS(c2cuda_allocate(&sum, module, sizeof c));
    SUCCEEDS(c2cuda_call(other, "add", c2cuda_shape_1d(N, 64), VALUE(n), IN(a), IN(a),
                         c2cuda_kept(sum)));
    c2cuda_release(other);
    SUCCEEDS(c2cuda_download(sum, 0, c, sizeof c));
    assert(is_sum(c, 2, 0));
}

/* Each thread has its own shape, and its own message. */
static void *work(void *number)
{
    const size_t block = 32 << (uintptr_t)number;
    char name[32];
    int c[N];

    assert(!*c2cuda_message());
    snprintf(name, sizeof name, "absent%zu_", block);
    FAILS(c2cuda_call(module, name, c2cuda_shape_1d(1, 1), IN(a)), C2CUDA_NO_KERNEL, name);
    for (int round = 0; round < 5; round++) {
        SUCCEEDS(add_in_shape(c2cuda_shape_1d(N, block), c));
        add_in_region(c);
        assert(is_sum(c, 2, 1));
        SUCCEEDS(accumulate(c));
        assert(is_sum(c, 1, 3) && strstr(c2cuda_message(), name));
    }
    return NULL;
}

static void test_threads(void)
{
    pthread_t threads[4];

    for (uintptr_t i = 0; i < 4; i++) {
        const int error = pthread_create(&threads[i], NULL, work, (void *)i);
        assert(!error);
    }
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void test_fork(void)
{
    int c[N], status = 1;

    if (fork() == 0) {
        FAILS(add(IN(a), IN(b), c2cuda_out(c, sizeof c)), C2CUDA_DEVICE_FAILED, "child of a fork");
        c2cuda_release(module);
        FAILS(c2cuda_load(&module, "kernels.fatbin", "kernels.cl"), C2CUDA_NO_DEVICE, "fork");
        _exit(0);
    }
    wait(&status);
    assert(status == 0);
}

static void test_all(void)
{
    SUCCEEDS(c2cuda_load(&module, "kernels.fatbin", "kernels.cl"));
    test_threads();
    test_directions();
    test_values_and_shapes();
    test_shared_memory();
    test_buffers();
    test_bad_calls();
    test_bad_modules();
    test_second_module();
    test_fork();
    puts(c2cuda_target_of(module));
    c2cuda_release(module);
}

/* Any failure will do, if it has a message; but a success must be right. */
static void try_file(const char *cuda_file)
{
    int c[N] = {0}, tile[128];
    c2cuda_status status = c2cuda_load(&module, cuda_file, "kernels.cl");

    memcpy(tile, a, sizeof tile);
    if (!status)
        status = accumulate(c);
    if (!status)
        status = reverse(tile, 64, 0, sizeof tile);
    assert(status ? *c2cuda_message() : is_sum(c, 1, 3) && tile[0] == a[63]);
    printf("%d %s\n", status, status ? c2cuda_message() : c2cuda_target_of(module));
    c2cuda_release(module);
}

/* The kernel loads from a null pointer.  The simulator would end the process for that, so it is
   given a sound one, and told to fail. */
static void test_fault(void)
{
    int c[N] = {0};

    SUCCEEDS(c2cuda_load(&module, "kernels.fatbin", NULL));
    FAILS(add(IN(a), getenv("GPUSIM_FAIL") ? IN(b) : c2cuda_in(NULL, 0), c2cuda_out(c, sizeof c)),
          C2CUDA_DEVICE_FAILED, "illegal memory access");
    FAILS(add(IN(a), IN(b), c2cuda_out(c, sizeof c)), C2CUDA_DEVICE_FAILED, "cannot be used");
    c2cuda_release(module);
    add_in_region(c);
    assert(is_sum(c, 1, 0));
}

int main(int count, char **words)
{
    assert(count > 1);
    for (int i = 0; i < N; i++) {
        a[i] = i * i + 1;
        b[i] = 7 - 3 * i;
    }
    if (strcmp(words[1], "all") == 0)
        test_all();
    if (strcmp(words[1], "fault") == 0)
        test_fault();
    for (int i = 2; i < count; i++)
        try_file(words[i]);
    return 0;
}
