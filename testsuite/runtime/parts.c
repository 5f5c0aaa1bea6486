/* parts.c: the runtime's pure functions: policy, tile plans, overlap, boxes and masks. */
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "runtime/cache.h"
#include "runtime/cgroup.h"
#include "runtime/memory.h"
#include "runtime/overlap.h"
#include "runtime/pace.h"
#include "runtime/policy.h"
#include "runtime/slabs.h"
#include "runtime/tiles.h"
#include "testsuite/runtime/support.h"

/* Each later dimension slides by SKEW with the first.  If the tiling is uneven, the second ends at
   the diagonal. */
struct shape {
    long extent[3], skew;
    struct c2cuda_tiling tiling;
};

static long narrowings;

static void narrow_shape(const void *environment, int dimension, struct c2cuda_range *box)
{
    const struct shape *shape = environment;

    box[dimension] = (struct c2cuda_range){0, shape->extent[dimension] - 1};
    if (dimension) {
        box[dimension].first += shape->skew * box[0].first;
        box[dimension].last += shape->skew * box[0].last;
    }
    if (dimension == 1 && shape->tiling.uneven)
        box[1].last = box[0].last;
    narrowings++;
}

static struct grid grid_of(struct shape *shape)
{
    struct grid grid;

    shape->tiling.narrow = narrow_shape;
    CHECK(grid_start(&grid, &shape->tiling, shape, C2CUDA_ISA_BASELINE));
    return grid;
}

/* The points of tile NUMBER, in a rectangle. */
static double tile_points(const struct grid *grid, int depth, long number)
{
    double points = 1;

    for (int d = depth - 1; d >= 0; d--) {
        long start = number % grid_tiles(grid, d) * grid->size[d];

        points *= (double)min_long(grid->size[d], range_length(grid->bounds[d]) - start);
        number /= grid_tiles(grid, d);
    }
    return points;
}

static void check_balance(struct shape shape, int threads)
{
    struct grid grid = grid_of(&shape);
    const struct share_plan plan = share_plan(&grid, threads, false);
    long tile = 0;

    for (int d = 0; d < plan.depth; d++) {
        CHECK(grid.size[d] <= shape.tiling.size[d]);
        CHECK(grid.size[d] % shape.tiling.multiple[d] == 0 || grid.size[d] == shape.extent[d]);
    }
    if (shape.tiling.uneven) {
        CHECK(plan.tiles >= 8L * threads);
        return;
    }
    for (int member = 1; member <= plan.threads; member++) {
        double share = 0;

        for (long end = share_start(&grid, &plan, member, plan.threads); tile < end; tile++)
            share += tile_points(&grid, plan.depth, tile);
        CHECK(0.9 * share <= plan.points / threads);
    }
    CHECK(tile == plan.tiles);
}

static void shares_balance(void)
{
    const long uncut = 1L << 40;
    const struct shape shapes[] = {
        {{1000003}, 0, {1, 1, 0, .size = {uncut}, {16}}},
        {{1000, 1100, 1200}, 0, {3, 2, 0, .size = {96, 256, 256}, {6, 16, 1}}},
        {{100, 100, 100}, 0, {3, 3, 0, .size = {uncut, uncut, uncut}, {1, 1, 16}}},
        {{100, 100000}, 0, {2, 2, 0, .size = {96, 256}, {6, 16}}},
        {{3, 500000}, 0, {2, 2, 0, .size = {uncut, uncut}, {1, 16}}},
        {{2000, 2000}, 0, {2, 1, 1, .size = {uncut, uncut}, {1, 16}}},
    };

    for (size_t i = 0; i < COUNT(shapes); i++)
        for (int threads = 2; threads <= 64; threads++)
            check_balance(shapes[i], threads);
}

/* Such a tile copies the operands of its edges. */
static void packing_tiles_stay_square(void)
{
    for (int threads = 2; threads <= 32; threads++) {
        struct shape shape = {{620, 660}, 0, {2, 2, 0, .size = {504, 512}, {24, 64}, .packs = 1}};
        struct grid grid = grid_of(&shape);
        const struct share_plan plan = share_plan(&grid, threads, false);

        CHECK(plan.tiles > threads || grid.size[0] * grid.size[1] < 200L * 200);
        CHECK(grid.size[0] <= 3 * grid.size[1] && grid.size[1] <= 3 * grid.size[0]);
        CHECK(plan.tiles < 2 * 8L * threads); /* A step at most doubles them. */
    }
}

static void tiles_even_out_before_they_multiply(void)
{
    struct shape shape = {{620}, 0, {1, 1, 0, .size = {504}, {24}}};
    struct grid grid = grid_of(&shape);

    CHECK(share_plan(&grid, 2, false).tiles == 2 && grid.size[0] == 312);
}

/* The leader plans alone, so its share of the work must not grow with the threads. */
static void plans_for_many_threads(void)
{
    const int threads = 64;
    const long uncut = 1L << 40;
    struct shape shapes[] = {
        {{256}, 0, {1, 1, 1, .size = {8}, {1}}}, /* The parts of a reduction. */
        {{200001}, 0, {1, 1, 0, .size = {512}, {8}}},
        {{2800, 2800}, 0, {2, 2, 0, .size = {32, 512}, {1, 8}}},
        {{1250, 1250}, 0, {2, 2, 1, .size = {32, 512}, {1, 8}}},
        {{2000, 2000, 2000}, 0, {3, 2, 0, .size = {96, 256, 256}, {6, 16, 1}}},
        {{2000, 2000, 2000}, 0, {3, 2, 1, .size = {96, 256, 256}, {6, 16, 1}}},
        {{158, 178, 198}, 0, {3, 3, 0, .size = {16, 16, 512}, {1, 1, 8}}},
        {{100, 100, 100}, 0, {3, 3, 1, .size = {uncut, uncut, uncut}, {1, 1, 8}}},
        {{500, 2000, 2000}, 2, {3, 0, 0, .size = {16, 32, 512}, {1, 1, 8}}},
        {{2500, 2500}, 0, {2, 0, 1, .size = {32, 512}, {1, 8}}},
    };

    for (size_t i = 0; i < COUNT(shapes); i++) {
        struct grid grid = grid_of(&shapes[i]);

        narrowings = 0;
        if (grid.tiling->independent) {
            const struct share_plan plan = share_plan(&grid, threads, false);

            CHECK(plan.threads == threads);
            CHECK(plan.tiles >= (grid.tiling->uneven ? 4 : 1) * threads);
            CHECK(plan.tiles <= 32L * threads);
        } else {
            CHECK(pipeline_plan(&grid, threads, 1e10, false) == threads);
        }
        CHECK(narrowings <= 8L * threads);
    }
}

static void light_tiles_grow(void)
{
    static const struct {
        double work;
        int threads;
        long size;
    } table[] = {{1e12, 2, 32},  {3e9, 2, 32}, {3e8, 2, 320},
                 {3e8, 64, 320}, {0, 64, 768}, {0, 1000, 32}};

    for (size_t i = 0; i < COUNT(table); i++) {
        struct shape shape = {{3200000, 2}, 0, {2, 1, 0, .size = {32, 512}, {1, 8}}};
        struct grid grid = grid_of(&shape);

        share_coarsen(&grid, table[i].threads, table[i].work);
        CHECK(grid.size[0] == table[i].size && grid.size[1] == 2);
    }
}

static void threads_start_as_work_grows(void)
{
    CHECK(policy_threads_started(2 * POLICY_START_WORK - 1, 64) == 1);
    CHECK(policy_threads_started(2 * POLICY_START_WORK, 64) == 2);
    CHECK(policy_threads_started(1e300, 64) == 64);
    /* No other number finishes sooner. */
    for (long work = 1000000; work < 1L << 32; work *= 2) {
        const int chosen = policy_threads_started((double)work, 64);

        for (long other = 1; other <= 64; other++)
            CHECK(work / chosen + (long)chosen * POLICY_START_WORK <=
                  work / other + other * POLICY_START_WORK);
    }
}

/* Return the time of that many LAUNCHES over the least, if each takes 1 alone and SHARED on
   THREADS.  Every so often one is interrupted, which is not counted. */
static double paced_slowdown(struct pace *pace, long launches, int threads, double shared)
{
    double total = 0;

    for (long i = 0; i < launches; i++) {
        const double time = pace->is_alone ? 1 : shared;

        pace_count(pace, 1e5, threads, 1e4 * (i % 23 ? time : 1000));
        total += time;
    }
    return total / (double)launches / (shared < 1 ? shared : 1);
}

static void pace_finds_the_faster_way(void)
{
    struct pace pace = {0};

    CHECK(paced_slowdown(&pace, 200, 2, 0.5) == 1);
    CHECK(paced_slowdown(&pace, 100000, 2, 0.5) < 1.03);
    CHECK(paced_slowdown(&pace, 100000, 2, 7) < 1.15);
    CHECK(paced_slowdown(&pace, 100000, 2, 0.5) < 1.1);
    CHECK(paced_slowdown(&pace, 100000, 2, 1.1) < 1.11);
    for (long launches = 10; launches <= 1000000; launches += launches / 4)
        CHECK(paced_slowdown(&(struct pace){0}, launches, 64, 1.0 / 64) < 1.1);
}

static void multiples_yield_to_named_target(void)
{
    struct shape shape = {{10}, 0, {1, 1, 0, .size = {64}, {16}}};
    struct grid grid = grid_of(&shape);

    CHECK(share_plan(&grid, 8, false).threads == 1);
    CHECK(share_plan(&grid, 8, true).threads == 2);
}

static void pipelines_fill(void)
{
    struct shape table = {{20000, 20000}, 0, {2, 0, 0, .size = {1L << 40, 4096}, {1, 16}}};
    struct shape stencil = {{500, 1000000}, 2, {2, 0, 0, .size = {64, 2048}, {1, 16}}};

    for (int threads = 2; threads <= 64; threads++)
        for (int i = 0; i < 2; i++) {
            struct grid grid = grid_of(i ? &table : &stencil);

            CHECK(pipeline_plan(&grid, threads, 2e9, false) == threads);
            /* In units of one tile's time. */
            long rows = grid_tiles(&grid, 0), columns = grid_tiles(&grid, 1);
            long duration = divide_up(rows, threads) * columns + threads - 1;
            CHECK((double)(rows * columns) >= 0.8 * (double)(duration * threads));
        }
}

static void cache_shares(void)
{
    CHECK(cache_share("512K\n", "1\n") == 512 << 10);
    CHECK(cache_share("1280K\n", "00000001,00000001\n") == 640 << 10);
    CHECK(cache_share("4096K\n", "0f0\n") == 1 << 20);
    CHECK(cache_share("1024K\n", "") == 1 << 20);
    CHECK(cache_share("256K\n", "ff\n") == CACHE_LEAST);
    CHECK(cache_share("99999999999999999999K\n", "1\n") == CACHE_MOST);
    CHECK(cache_share("", "") == C2CUDA_USUAL_CACHE);
    CHECK(cache_share("-1K", "1") == C2CUDA_USUAL_CACHE);
}

static void tiles_follow_cache(void)
{
    static const struct {
        unsigned elastic;
        long kibibytes, size[3];
    } table[] = {{0, 2048, {96, 256, 100}},  {3, 512, {96, 256, 100}},   {3, 2048, {192, 512, 100}},
                 {3, 128, {48, 128, 100}},   {3, 1024, {132, 352, 100}}, {2, 4096, {96, 1100, 100}},
                 {7, 4096, {192, 512, 200}}, {4, 128, {96, 256, 64}}};

    for (size_t i = 0; i < COUNT(table); i++) {
        struct shape shape = {{1000, 1100, 1200}, 0, {3, 2, .size = {96, 256, 100}, {6, 16, 64}}};

        shape.tiling.multiple[2] = table[i].elastic == 4 ? 64 : 1;
        shape.tiling.elastic = table[i].elastic;
        struct grid grid = grid_of(&shape);
        grid_fit_cache(&grid, table[i].kibibytes << 10);
        CHECK(memcmp(grid.size, table[i].size, sizeof table[i].size) == 0);
    }
}

static void overlap(void)
{
    char memory[64];
    struct c2cuda_array arrays[] = {{.base = memory + 32, .touched = {-32, 32}, .written = {-8, 8}},
                                    {.base = memory}};
    static const struct {
        struct c2cuda_span touched;
        bool conflict;
    } table[] = {{{0, 24}, false},  {{0, 25}, true},   {{39, 64}, true},
                 {{40, 64}, false}, {{30, 30}, false}, {{LONG_MIN, LONG_MAX}, true}};

    for (size_t i = 0; i < COUNT(table); i++) {
        arrays[1].touched = table[i].touched;
        CHECK(overlap_find(arrays, 2).kind == (table[i].conflict ? OVERLAP_ARRAYS : OVERLAP_NONE));
    }
    CHECK(overlap_find(arrays, 2).array == 0 && overlap_find(arrays, 2).other == 1);
    arrays[1].flags = C2CUDA_ARRAY_APART;
    CHECK(overlap_find(arrays, 2).kind == OVERLAP_NONE);
}

enum {
    MOST_ROWS = 4,
    CELLS = 256
};

/* Who uses each cell of some memory, which has room for spans on both sides. */
struct usage {
    char *cells[CELLS];
    int users[CELLS];
    bool written[CELLS];
};

static void use(struct usage *usage, const char *base, struct c2cuda_span span, bool writes)
{
    for (long at = span.begin; base && at < span.end; at += sizeof(char *)) {
        long cell = (base + at - (char *)usage->cells) / (long)sizeof(char *);

        usage->users[cell] += !writes;
        usage->written[cell] |= writes;
    }
}

/* Return a random array in USAGE's cells, whose table, if it has one, is at cell TABLE. */
static struct c2cuda_array random_array(struct usage *usage, long table)
{
    const long cell = sizeof(char *), begin = random_between(-8, 4), length = random_between(1, 8);
    const long first = random_between(0, length), end = random_between(first, length);
    struct c2cuda_array array = {.base = (char *)&usage->cells[table],
                                 .touched = {begin * cell, (begin + length) * cell},
                                 .written = {(begin + first) * cell, (begin + end) * cell},
                                 .rows = {-1, random_between(-2, MOST_ROWS - 2)}};

    if (random_between(0, 3) == 0) {
        array.base = (char *)&usage->cells[random_between(16, CELLS - 16)];
        use(usage, array.base, array.touched, false);
        use(usage, array.base, array.written, true);
        return array;
    }
    array.flags = C2CUDA_ARRAY_ROWS | (random_between(0, 1) ? C2CUDA_ARRAY_UNSURE : 0);
    use(usage, array.base, (struct c2cuda_span){-cell, (array.rows.last + 1) * cell}, false);
    for (long i = array.rows.first; i <= array.rows.last; i++) {
        char *row =
            random_between(0, 7) ? (char *)&usage->cells[random_between(16, CELLS - 16)] : NULL;

        usage->cells[table + i] = row;
        use(usage, row, array.touched, false);
        use(usage, row, array.written, true);
    }
    return array;
}

static void overlap_of_rows(void)
{
    int outcomes[2] = {0};

    for (int round = 0; round < 50000; round++) {
        struct usage usage = {0};
        struct c2cuda_array arrays[3];
        bool expected = false;

        for (long i = 0; i < 3; i++)
            arrays[i] = random_array(&usage, 50 + 60 * i);
        for (int i = 0; i < CELLS; i++)
            expected |= usage.written[i] && usage.users[i] > 1;
        CHECK((overlap_find(arrays, 3).kind != OVERLAP_NONE) == expected);
        outcomes[expected]++;
    }
    CHECK(outcomes[0] > 5000 && outcomes[1] > 5000);
}

static void overlap_of_wild_rows(void)
{
    char memory[64];
    char *table[] = {(char *)-8L, memory, (char *)8, NULL, NULL};
    struct c2cuda_array array = {.base = (char *)table,
                                 .flags = C2CUDA_ARRAY_ROWS | C2CUDA_ARRAY_MASKED,
                                 .touched = {0, 64},
                                 .written = {0, 64},
                                 .rows = {0, COUNT(table) - 1}};

    CHECK(overlap_find(&array, 1).kind == OVERLAP_NONE);
    table[3] = memory + 63;
    CHECK(overlap_find(&array, 1).kind == OVERLAP_ROWS);
    array.base = NULL;
    CHECK(overlap_find(&array, 1).kind == OVERLAP_NONE);
    array.rows.last = INT_MAX;
    CHECK(overlap_find(&array, 1).kind == OVERLAP_UNKNOWN);
}

static void readable(void)
{
    const long page = page_size();
    char *pages = map_pages(6);

    CHECK(mprotect(pages + 2 * page, (size_t)page, PROT_NONE) == 0);
    CHECK(munmap(pages + 4 * page, (size_t)page) == 0);
    errno = EXDEV;
    CHECK(!memory_readable(NULL, 1) && memory_readable(NULL, 0));
    CHECK(memory_readable(pages, 2 * page) && !memory_readable(pages, 2 * page + 1));
    CHECK(memory_readable(pages + 2 * page - 1, 1) && !memory_readable(pages + 2 * page - 1, 2));
    CHECK(!memory_readable(pages + 2 * page, 1) && !memory_readable(pages + 4 * page + 5, 1));
    CHECK(!memory_readable(pages + page, 3 * page) && !memory_readable(pages + 3 * page, 3 * page));
    CHECK(!memory_readable(pages, LONG_MAX) && !memory_readable((void *)-8L, 16));
    CHECK(errno == EXDEV);

    const struct c2cuda_span part =
        first_readable_part(pages + 3 * page, (struct c2cuda_span){-9, 2 * page + 9});
    CHECK(part.begin == 0 && part.end == page);
}

static void mark_box(const struct c2cuda_box *box, int dimension, char *at)
{
    if (dimension == box->rank) {
        memset(at, 1, (size_t)box->run);
        return;
    }
    for (long k = 0; k < box->count[dimension]; k++)
        mark_box(box, dimension + 1, at + k * box->stride[dimension]);
}

static void copy_box(struct c2cuda_box box, char *to, const char *from)
{
    const long rows = box.rank ? box.count[box.rank - 1] : 1;
    const long pitch = box.rank ? box.stride[box.rank - 1] : 0;
    struct box_walk walk = {.offset = box.start};

    do
        copy_rows(to + walk.offset, pitch, from + walk.offset, pitch, box.run, rows);
    while (box_next_plane(&box, &walk));
}

static void boxes(void)
{
    enum {
        SIZE = 400,
        BASE = 20
    };

    for (int round = 0; round < 5000; round++) {
        char named[SIZE] = {0}, stored[SIZE] = {0}, staged[SIZE];
        struct c2cuda_box box = {.start = random_between(-BASE, BASE), .run = random_between(1, 8)};

        for (long rank = random_between(0, 3); box.rank < rank; box.rank++) {
            box.count[box.rank] = random_between(0, 4);
            box.stride[box.rank] = random_between(0, 24);
        }
        for (int i = 0; i < SIZE; i++)
            staged[i] = (char)(i % 100 + 1);
        const struct c2cuda_span span = box_span(&box);
        mark_box(&box, 0, named + BASE + box.start);
        if (span_size(span))
            copy_box(box_merge_runs(&box), stored + BASE, staged + BASE);
        for (int i = 0; i < SIZE; i++)
            CHECK(stored[i] == (named[i] ? staged[i] : 0));
        if (span_size(span))
            CHECK(box_is_contiguous(&box) ==
                  !memchr(named + BASE + span.begin, 0, (size_t)span_size(span)));
    }
}

static struct c2cuda_box random_stripes(void)
{
    struct c2cuda_box box = {
        .start = random_between(0, 40), .run = random_between(1, 5), .rank = 2};

    box.stride[0] = 30;
    box.stride[1] = 7;
    for (int d = 0; d < box.rank; d++)
        box.count[d] = random_between(1, 4);
    return box;
}

static void stripes(void)
{
    enum {
        SIZE = 200
    };
    int contained = 0;

    for (int round = 0; round < 5000; round++) {
        const struct c2cuda_box box = random_stripes(), inner = random_stripes();
        const struct c2cuda_span span = {random_between(0, 90), random_between(90, SIZE)};
        char named[SIZE] = {0}, inner_named[SIZE] = {0}, copied[SIZE] = {0}, ones[SIZE];

        mark_box(&box, 0, named + box.start);
        mark_box(&inner, 0, inner_named + inner.start);
        memset(ones, 1, sizeof ones);
        CHECK(box_ascends(&box));
        box_copy_part(&box, span, copied + span.begin, ones);
        for (int i = 0; i < SIZE; i++) {
            CHECK(copied[i] == (named[i] && span.begin <= i && i < span.end));
            CHECK(named[i] || !inner_named[i] || !box_contains(&box, &inner));
        }
        contained += box_contains(&box, &inner);
    }
    CHECK(contained > 0);
}

static void masks(void)
{
    char to[] = "..............";

    mask_store("\1\1\0\0\1\0\1\1", 7, 2, to, "aabbccddeeffgghh");
    CHECK(strcmp(to, "aabb....ee..gg") == 0);
}

/* Panels of columns lie among each other, so each brings back nearly the whole matrix. */
static void marked_panels(void)
{
    const long side = 101, size = side * side * (long)sizeof(double), whole = size + side * side;
    const struct c2cuda_range all = {0, side - 1};
    const struct c2cuda_shape shape = {.rank = 2,
                                       .stride = {side * (long)sizeof(double), sizeof(double)},
                                       .touched = {all, all},
                                       .needed = {{0, -1}},
                                       .written = {all, all},
                                       .cuts = {{0, 1, 0, 0}, {1, 1, 0, 0}}};
    struct c2cuda_array array = {.flags = C2CUDA_ARRAY_MASKED,
                                 .grain = sizeof(double),
                                 .touched = {0, size},
                                 .written = {0, size},
                                 .shape = &shape};
    const struct c2cuda_call call = {
        .array_count = 1, .arrays = &array, .slabs = {.rank = 2, .whole = {all, all}}};
    const struct slicing rows = {{1, side}, 1, true}, panels = {{side, 21}, 1, true};

    CHECK(slicing_cost(&call, &rows).marked == (double)whole);
    CHECK(slicing_cost(&call, &panels).marked > 4.9 * (double)whole);
    array.flags = 0;
    CHECK(slicing_cost(&call, &panels).marked == 0);
}

static void put_file(const char *folder, const char *name, const char *text)
{
    char path[64];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    CHECK(mkdir(folder, 0700) == 0 || errno == EEXIST);
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void control_groups(void)
{
    put_file("groups", "memory.max", "max\n");
    put_file("groups/job", "memory.max", "1000\n");
    put_file("groups/job", "memory.current", "900\n");
    put_file("groups/job", "memory.stat", "anon 600\ninactive_file 200\nactive_file 50\n");
    put_file("groups/job/step", "memory.max", "5000\n");
    put_file("groups/job/full", "memory.max", "10\n");
    put_file("groups/job/full", "memory.current", "11\n");
    CHECK(cgroup_available_memory("0::/job/step\n", "groups") == 350);
    CHECK(cgroup_available_memory("0::/job/full", "groups") == 0);
    CHECK(isinf(cgroup_available_memory("0::/jobless\n", "groups")));
    CHECK(isinf(cgroup_available_memory("", "groups")));

    const char *const in_container = "5:cpu:/job\n4:memory:/docker/f00d\n0::/\n";
    put_file("groups/memory", "memory.limit_in_bytes", "9223372036854771712\n");
    CHECK(isinf(cgroup_available_memory(in_container, "groups")));
    put_file("groups/memory", "memory.limit_in_bytes", "8000000000\n");
    put_file("groups/memory", "memory.usage_in_bytes", "3000000000\n");
    put_file("groups/memory", "memory.stat", "cache 9\ninactive_file 9\ntotal_inactive_file 7\n");
    CHECK(cgroup_available_memory(in_container, "groups") == 5000000007);
}

const struct test_case test_cases[] = {
    {"shares-balance", shares_balance},
    {"packing-tiles", packing_tiles_stay_square},
    {"even-tiles", tiles_even_out_before_they_multiply},
    {"many-threads", plans_for_many_threads},
    {"light-tiles", light_tiles_grow},
    {"thread-starts", threads_start_as_work_grows},
    {"pace", pace_finds_the_faster_way},
    {"multiples", multiples_yield_to_named_target},
    {"pipelines-fill", pipelines_fill},
    {"cache-shares", cache_shares},
    {"control-groups", control_groups},
    {"elastic", tiles_follow_cache},
    {"overlap", overlap},
    {"overlap-rows", overlap_of_rows},
    {"overlap-wild", overlap_of_wild_rows},
    {"readable", readable},
    {"boxes", boxes},
    {"stripes", stripes},
    {"masks", masks},
    {"marked-panels", marked_panels},
    {NULL, NULL},
};
