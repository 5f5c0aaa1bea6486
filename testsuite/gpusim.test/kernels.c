/* Check the results of kernels.cu, none of which may be taken for a fault. */
#include "testsuite/gpusim.test/harness.h"

#include <math.h>

static bool holds(CUdeviceptr device, const void *expected, size_t size)
{
    static char found[1 << 16];

    MUST(cuMemcpyDtoH(found, device, size));
    return memcmp(found, expected, size) == 0;
}

static CUdeviceptr uninitialised(size_t size)
{
    CUdeviceptr device;

    MUST(cuMemAlloc(&device, size));
    return device;
}

static void test_biased_pointers(void)
{
    float x[1000], y[COUNT(x)], a = 0.3F;
    long first = 1L << 40, last = first + (long)COUNT(x) - 1;

    for (size_t i = 0; i < COUNT(x); i++) {
        x[i] = (float)random_bits();
        y[i] = (float)random_bits();
    }
    CUdeviceptr bias = first * sizeof(float);
    CUdeviceptr biased_x = upload(x, sizeof x) - bias, biased_y = upload(y, sizeof y) - bias;
    launch("saxpy", 3, 70, (void *[]){&first, &last, &a, &biased_x, &biased_y});
    for (size_t i = 0; i < COUNT(x); i++)
        y[i] = fmaf(a, x[i], y[i]);
    check(holds(biased_y + bias, y, sizeof y), "fused saxpy through biased pointers");
}

static void test_coordinates(void)
{
    int expected[2 * 3 * 4 * 5 * 3 * 7];
    CUdeviceptr out = uninitialised(sizeof expected);

    for (size_t i = 0; i < COUNT(expected); i++)
        expected[i] = (int)i;
    MUST(try_launch("coordinates", (struct shape){{2, 3, 4}, {5, 3, 7}, 0}, (void *[]){&out}));
    check(holds(out, expected, sizeof expected), "three-dimensional grids and blocks");
}

static void test_parameters(void)
{
    struct {
        char tag;
        double weight;
        short parts[3];
    } record = {4, 0.25, {10, 20, 30}};
    signed char c = -3;
    bool b = true;
    short s = -1000;
    int which = 2;
    CUdeviceptr out = uninitialised(sizeof(double));

    launch("parameters", 1, 1, (void *[]){&c, &record, &b, &s, &which, &out});
    check(holds(out, &(double){-3 + 1 + 30 - 1000}, sizeof(double)), "parameters of every size");
}

static void test_tiled_product(void)
{
    enum {
        N = 24
    };
    double a[N * N], b[N * N], c[N * N] = {0};
    int n = N;

    for (int i = 0; i < N * N; i++) {
        a[i] = (double)random_bits();
        b[i] = (double)(int64_t)random_bits();
    }
    for (int i = 0; i < N * N; i++)
        for (int k = 0; k < N; k++)
            c[i] = fma(a[i / N * N + k], b[k * N + i % N], c[i]);
    CUdeviceptr da = upload(a, sizeof a), db = upload(b, sizeof b), dc = uninitialised(sizeof c);
    MUST(try_launch("tiled_product", (struct shape){{3, 3, 1}, {8, 8, 1}, 0},
                    (void *[]){&n, &da, &db, &dc}));
    check(holds(dc, c, sizeof c), "tiled matrix product");
}

static void test_total(void)
{
    int values[4 * 2 * 1024], sum = 0;
    CUdeviceptr out = upload(&sum, sizeof sum);

    for (size_t i = 0; i < COUNT(values); i++)
        sum += values[i] = (int)(random_bits() % 1000);
    CUdeviceptr in = upload(values, sizeof values);
    MUST(try_launch("total", (struct shape){{2, 1, 1}, {1024, 1, 1}, 32 * sizeof(int)},
                    (void *[]){&in, &out}));
    check(holds(out, &sum, sizeof sum), "sum by shuffles and shared memory");
}

static void test_histogram(void)
{
    unsigned char values[5 * 200];
    int expected[16] = {0};
    CUdeviceptr bins = upload(expected, sizeof expected);

    for (size_t i = 0; i < COUNT(values); i++) {
        values[i] = (unsigned char)random_bits();
        expected[values[i] % 16]++;
    }
    CUdeviceptr in = upload(values, sizeof values);
    launch("histogram", 5, 200, (void *[]){&in, &bins});
    check(holds(bins, expected, sizeof expected), "histogram");
}

static void test_atomics(void)
{
    enum {
        N = 150
    };
    const int before[11] = {0, -1};
    int after[11] = {255, ~255, 0, 5 - (N - 1), -1, N % 7, 7 - N % 7, N - 1, 1, 2 * N, 3 * N};
    CUdeviceptr out = upload(before, sizeof before), sum = upload(&(double){0}, sizeof(double));

    for (int i = 0; i < N; i++)
        after[2] ^= i * i;
    launch("atomics", 3, N / 3, (void *[]){&out, &sum});
    check(holds(out, after, sizeof after), "integer atomics");
    check(holds(sum, &(double){0.25 * N * (N - 1)}, sizeof(double)), "floating-point atomics");
}

/* A signed value of BITS bits is compared at the top of a word. */
static void fold(uint64_t *cells, uint64_t value, int bits)
{
    const int shift = 64 - bits;

    value = value << shift >> shift;
    cells[0] += value;
    cells[1] = (int64_t)(value << shift) < (int64_t)(cells[1] << shift) ? value : cells[1];
    cells[2] = value > cells[2] ? value : cells[2];
    cells[3] &= value;
    cells[4] |= value;
    cells[5] ^= value;
    cells[6] += value;
}

static void test_folds(void)
{
    uint64_t values[128], wide[7] = {[3] = UINT64_MAX}, halves[7] = {[3] = UINT64_MAX};
    uint32_t narrow[7] = {[3] = UINT32_MAX};
    CUdeviceptr narrow_out = upload(narrow, sizeof narrow), wide_out = upload(wide, sizeof wide);

    for (size_t i = 0; i < COUNT(values); i++) {
        values[i] = (random_bits() | 0x0010000000100000) & ~0x0200000002000000UL;
        fold(halves, values[i], 32);
        fold(wide, values[i], 64);
    }
    for (int i = 0; i < 7; i++)
        narrow[i] = (uint32_t)halves[i];
    CUdeviceptr in = upload(values, sizeof values);
    launch("folds", 2, 64, (void *[]){&narrow_out, &wide_out, &in});
    check(holds(narrow_out, narrow, sizeof narrow), "32-bit atomics, shared and then global");
    check(holds(wide_out, wide, sizeof wide), "64-bit atomics, shared and then global");
}

static void test_collectives(void)
{
    unsigned expected[64][12];
    CUdeviceptr out = uninitialised(sizeof expected);

    for (unsigned t = 0; t < 64; t++) {
        unsigned *mine = expected[t];
        mine[0] = t % 8 < 3 ? t : t - 3;
        mine[1] = t % 16 < 13 ? t + 3 : t;
        mine[2] = t ^ 5;
        mine[3] = 3 * (t / 4 * 4 + 2);
        mine[4] = 0x22222222;
        mine[5] = t < 32 ? 2 : 1;
        mine[6] = 0xffU << t % 32 / 8 * 8;
        mine[7] = t < 32;
        mine[8] = 22;
        mine[9] = 1;
        mine[10] = t / 32 * 32 + t % 2;
        mine[11] = t % 32;
    }
    launch("collectives", 1, 64, (void *[]){&out});
    check(holds(out, expected, sizeof expected), "shuffles, votes, matches and counting barriers");
}

static void test_bytes(void)
{
    const unsigned char expected[] = {1, 1, 1, 1, 0, 1, 2, 0, 1, 2, 0xa5, 0xa5};
    CUdeviceptr out = uninitialised(sizeof expected);

    launch("bytes", 3, 2, (void *[]){&out, &out});
    check(holds(out, expected, sizeof expected), "neighbouring bytes, and poison in the gap");
}

static void test_variables(void)
{
    CUdeviceptr counters, weights, out = uninitialised(4 * sizeof(int));
    size_t size;

    MUST(cuModuleGetGlobal(&counters, &size, module, "counters"));
    MUST(cuModuleGetGlobal(&weights, NULL, module, "weights"));
    MUST(cuMemsetD32(counters + sizeof(int), 10, 1));
    MUST(cuMemcpyHtoD(weights, &(int){7}, sizeof(int)));
    launch("variables", 1, 4, (void *[]){&out});
    check(size == 3 * sizeof(int) && holds(out, (int[]){70, 20, 30, -40}, 4 * sizeof(int)),
          "global and constant variables");
}

/* nvcc emits these only now and then.  This replaces the module. */
static void test_branch_table(void)
{
    static const char ptx[] =
        ".version 7.0\n"
        ".target sm_75\n"
        ".address_size 64\n"
        ".entry jump(.param .u64 out) { .reg .b32 %r<3>; .reg .b64 %a<2>;\n"
        "mov.u32 %r0, %tid.x; ld.param.u64 %a0, [out]; mad.wide.u32 %a1, %r0, 4, %a0;\n"
        "table: .branchtargets zero, one;\n"
        "brx.idx %r0, table;\n"
        "zero: st.u32 [%a1], 7; ret;\n"
        "one: set.lt.u32.s32 %r1, -1, %r0; st.u32 [%a1], %r1; }\n";
    CUdeviceptr out = uninitialised(2 * sizeof(int));

    MUST(cuModuleLoadData(&module, ptx));
    launch("jump", 1, 2, (void *[]){&out});
    check(holds(out, (int[]){7, -1}, 2 * sizeof(int)), "a branch table, and 'set'");
}

int main(int argc, char **argv)
{
    start(argv[argc - 1]);
    test_biased_pointers();
    test_coordinates();
    test_parameters();
    test_tiled_product();
    test_total();
    test_histogram();
    test_atomics();
    test_folds();
    test_collectives();
    test_bytes();
    test_variables();
    test_branch_table();
}
