/* Compare each expression in arithmetic.def with the host's result, on edge cases and at random.
   Kernels are launched from a floating-point environment that would spoil their results. */
#include "testsuite/gpusim.test/arithmetic.h"
#include "testsuite/gpusim.test/harness.h"

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum {
    POINTS = 5000,
    EDGES = 16,
    SSE_FLUSH_BITS = 0x8040
};

struct format {
    size_t size;
    bool is_float;
};

struct test {
    const char *name;
    struct format operand, result;
    unsigned ulps;
    int rounding;
    void (*on_host)(const void *operands, void *result);
};

#define PAIR(name, T, R, ulps, rounding, device, host)                                             \
    static void host_##name(const void *operands, void *result)                                    \
    {                                                                                              \
        T a = ((const T *)operands)[0], b = ((const T *)operands)[1];                              \
        T c = ((const T *)operands)[2];                                                            \
        (void)a, (void)b, (void)c;                                                                 \
        *(R *)result = (R)(host);                                                                  \
    }
#include "testsuite/gpusim.test/arithmetic.def"
#undef PAIR

static const struct test tests[] = {
#define PAIR(name, T, R, ulps, rounding, device, host)                                             \
    {"test_" #name, {sizeof(T), #T[0] == 'f'}, {sizeof(R), #R[0] == 'f'}, ulps, rounding,          \
     host_##name},
#include "testsuite/gpusim.test/arithmetic.def" /* NOLINT(readability-duplicate-include) */
};

static bool environment_kept = true;

static u64 float_bits(size_t size, f64 number)
{
    f32 narrow = (f32)number;
    u64 bits = 0;

    memcpy(&bits, size == sizeof narrow ? (void *)&narrow : (void *)&number, size);
    return bits;
}

static u64 edge_case(struct format format, size_t which)
{
    const u64 top = 1ULL << (8 * format.size - 1);
    const u64 integers[EDGES] = {
        0,          1,
        2,          7,
        31,         32,
        64,         255,
        -1ULL,      -2ULL,
        top,        top - 1,
        top + 1,    0xffffffff,
        1ULL << 32, (1ULL << 60) + (1ULL << 36) + 1}; /* Rounding twice spoils it. */
    const f64 floats[EDGES] = {0,       -0.0,     1,         -1,          0.5,     -2.5,
                               3,       INFINITY, -INFINITY, NAN,         FLT_MAX, FLT_TRUE_MIN,
                               DBL_MIN, 0x1p31,   -0x1p63,   DBL_TRUE_MIN};

    return format.is_float ? float_bits(format.size, floats[which]) : integers[which];
}

static bool is_nan(size_t size, u64 bits)
{
    return (bits & (UINT64_MAX >> (65 - 8 * size))) > float_bits(size, INFINITY);
}

/* Half of the floats are of moderate size, and the others are any bits but a signalling NaN. */
static u64 random_case(struct format format)
{
    u64 bits = random_bits();

    if (!format.is_float)
        return random_bits() % 2 ? bits : (u64)((s64)bits >> random_bits() % 64);
    if (random_bits() % 2 || is_nan(format.size, bits))
        return float_bits(format.size, ldexp((f64)(s64)bits, (int)(random_bits() % 14) - 66));
    return bits;
}

static void make_operands(struct format format, unsigned char *operands)
{
    for (size_t i = 0; i < 3 * POINTS; i++) {
        size_t point = i / 3, which = i % 3 == 1 ? point / EDGES : point * (1 + i % 3);
        u64 bits = point < EDGES * EDGES ? edge_case(format, which % EDGES) : random_case(format);
        memcpy(operands + i * format.size, &bits, format.size);
    }
}

static void launch_hostile(const char *name, void **arguments)
{
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
#ifdef __SSE__
    unsigned control = _mm_getcsr() | SSE_FLUSH_BITS;
    _mm_setcsr(control);
#endif
    errno = EILSEQ;
    launch(name, 3, 100, arguments);
    environment_kept &=
        errno == EILSEQ && fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT);
#ifdef __SSE__
    environment_kept &= _mm_getcsr() == control;
#endif
    fesetenv(FE_DFL_ENV);
}

static void run_on_device(const struct test *test, const void *operands, void *results)
{
    long n = POINTS;
    CUdeviceptr in = upload(operands, 3 * POINTS * test->operand.size), out;

    MUST(cuMemAlloc(&out, POINTS * test->result.size));
    launch_hostile(test->name, (void *[]){&n, &in, &out});
    MUST(cuMemcpyDtoH(results, out, POINTS * test->result.size));
    MUST(cuMemFree(in));
    MUST(cuMemFree(out));
}

static bool agree(const struct test *test, u64 device, u64 host)
{
    if (test->result.is_float && is_nan(test->result.size, host))
        return is_nan(test->result.size, device);
    return (device > host ? device - host : host - device) <= test->ulps;
}

static bool passes(const struct test *test, unsigned char *operands, unsigned char *results)
{
    make_operands(test->operand, operands);
    run_on_device(test, operands, results);
    for (size_t i = 0; i < POINTS; i++) {
        u64 device = 0, host = 0;
        memcpy(&device, results + i * test->result.size, test->result.size);
        fesetround(test->rounding);
        test->on_host(operands + 3 * i * test->operand.size, &host);
        fesetround(FE_TONEAREST);
        if (!agree(test, device, host)) {
            fprintf(stderr, "%s: point %zu is %#" PRIx64 ", not %#" PRIx64 "\n", test->name, i,
                    device, host);
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    static u64 operands[3 * POINTS], results[POINTS];

    start(argv[argc - 1]);
    for (size_t i = 0; i < COUNT(tests); i++)
        check(passes(&tests[i], (unsigned char *)operands, (unsigned char *)results),
              tests[i].name);
    check(environment_kept, "errno and the floating-point environment are kept");
}
