/* SPDX-License-Identifier: MIT-0 */
/* What generated host code is written in terms of.  It follows the bootstrap. */

#define bool _Bool
#define INLINE static inline __attribute__((always_inline))
#define FOR_AVX2 __attribute__((target("avx2,fma,bmi,bmi2")))
#define FOR_AVX512                                                                                 \
    __attribute__((                                                                                \
        target("avx2,fma,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq,prefer-vector-width=512")))

/* An entry also evaluates what the original would skip, which may overflow. */
#define ENTRY __attribute__((weak, visibility("hidden"), optimize("wrapv", "fp-contract=off")))
/* A call whose loops are all shorter than this need not come to the entry. */
#define LIMIT __attribute__((weak, visibility("hidden"))) unsigned long
#define SWEEP __attribute__((optimize("wrapv", "fp-contract=off"))) static

/* Define what follows the original loops of a watched call. */
#define FINISH(prefix)                                                                             \
    __attribute__((weak, visibility("hidden"))) void prefix##_finish(const char *slots)            \
    {                                                                                              \
        C2CUDA_LOCAL(runtime)()->finish(&prefix##_region, slots);                                  \
    }

/* What the code between the pieces of a region calls, when its stay holds something. */
__attribute__((weak, visibility("hidden"))) void C2CUDA_LOCAL(visit)(struct c2cuda_stay *stay,
                                                                     enum c2cuda_visit visit,
                                                                     const void *address, long size)
{
    C2CUDA_LOCAL(runtime)()->visit(stay, visit, address, size);
}

/* Addresses that are known to be readable. */
struct window {
    unsigned long begin, size;
};

/* Return the pages that hold SIZE bytes at ADDRESS, joined to KNOWN if all between can be read too,
   or an empty window.  It reaches ahead, so that a walk through an array asks seldom. */
__attribute__((noinline, unused)) static struct window
widened(const struct c2cuda_runtime *runtime, struct window known, unsigned long address, long size)
{
    const unsigned long page = 4096, ahead = 64 * page, farthest = 1uL << 30;
    const unsigned long begin = address & -page, end = (address + size + page - 1) & -page;
    const unsigned long known_end = known.begin + known.size;
    if (known.size && begin >= known.begin && end - known_end < farthest) {
        if (runtime->readable((void *)known_end, end + ahead - known_end))
            return (struct window){known.begin, end + ahead - known.begin};
        if (runtime->readable((void *)known_end, end - known_end))
            return (struct window){known.begin, end - known.begin};
    } else if (known.size && known.begin - begin < farthest &&
               runtime->readable((void *)begin, known.begin - begin)) {
        return (struct window){begin, known_end - begin};
    }
    return (struct window){begin, runtime->readable((void *)address, size) ? end - begin : 0};
}

INLINE bool is_in_window(struct window window, unsigned long address, long size)
{
    return address - window.begin < window.size && address - window.begin + size <= window.size;
}

/* The rows of a table of tables or of structures in order, with null for those that cannot be
 * reached. */
struct row_list {
    const struct c2cuda_runtime *runtime;
    void **rows; /* Null if there are too many. */
    long count;
};

static inline void release_rows(struct row_list *list)
{
    list->runtime->release(list->rows);
}

#define ROW_LIST __attribute__((cleanup(release_rows))) struct row_list

static inline void *entry_at(const struct c2cuda_runtime *runtime, struct window *known,
                             void *const *entry)
{
    if (!is_in_window(*known, (unsigned long)entry, sizeof *entry))
        *known = widened(runtime, *known, (unsigned long)entry, sizeof *entry);
    return known->size ? *entry : 0;
}

static inline struct row_list new_row_list(const struct c2cuda_runtime *runtime, long height,
                                           long width)
{
    const long most = 1L << 26;
    if (width <= 0 || height <= 0)
        return (struct row_list){runtime, runtime->allocate(0), 0};
    return (struct row_list){
        runtime, height > most / width ? 0 : runtime->allocate(height * width * sizeof(void *)), 0};
}

static inline struct row_list list_rows(const struct c2cuda_runtime *runtime, void *const *tables,
                                        long first_table, long last_table, long first, long last)
{
    struct row_list list = new_row_list(runtime, last_table - first_table + 1, last - first + 1);
    struct window known[2] = {0};
    for (long i = first_table; i <= last_table && list.rows; i++) {
        void *const *table = entry_at(runtime, &known[0], tables + i);
        for (long j = first; j <= last; j++)
            list.rows[list.count++] = table ? entry_at(runtime, &known[1], table + j) : 0;
    }
    return list;
}

static inline struct row_list list_members(const struct c2cuda_runtime *runtime,
                                           void *const *members, long step, long first, long last)
{
    struct row_list list = new_row_list(runtime, last - first + 1, 1);
    struct window known = {0};
    for (long i = first; i <= last && list.rows; i++)
        list.rows[list.count++] = entry_at(runtime, &known, members + i * step);
    return list;
}

// clang-format off
#define least(a, b) ({ __auto_type x = (a); __auto_type y = (b); x < y ? x : y; })
#define greatest(a, b) ({ __auto_type x = (a); __auto_type y = (b); x > y ? x : y; })
#define magnitude(a) ({ __auto_type x = (a); x < 0 ? -x : x; })
#define floor_divide(a, b) ({ __auto_type x = (a); __auto_type y = (b); x / y - (x % y < 0); })
#define swap_fields(y, mask, bits) (y = (y & mask) << bits | (y >> bits & mask))
#define reverse_bits(a, size) \
    ({ unsigned y = __builtin_bswap32(a); swap_fields(y, 0x0f0f0f0f, 4); \
       swap_fields(y, 0x33333333, 2); (long)swap_fields(y, 0x55555555, 1) * (size) >> 32; })
#define same_bits(to, from, a) ((union { from given; to wanted; }){a}.wanted)

#define is_minus_one(y) ((y) < 0 && (y) + 1 == 0)
#define safe_divide(a, b) \
    ({ __auto_type x = (a); __auto_type y = (b); !y ? 0 : is_minus_one(y) ? -x : x / y; })
#define safe_remainder(a, b) \
    ({ __auto_type x = (a); __auto_type y = (b); !y || is_minus_one(y) ? 0 : x % y; })
#define safe_floor_divide(a, b) ({ long n = (a), d = (b); d > 0 ? floor_divide(n, d) : 0; })

#define stay_scalar() __asm__("")

/* In an entry.  A scalar that cannot be read is one that the original does not read. */
#define slot(type, offset) (*(type *)(slots + (offset)))
#define is_held() (stay && stay->held)
#define will(what, address, size) \
    (is_held() ? runtime->visit(stay, C2CUDA_VISIT_##what, (void *)(address), size) : (void)0)
#define is_stale(address, size) (is_held() && runtime->is_stale(stay, (void *)(address), size))
#define least_work(region) __atomic_load_n(&region.least_work, __ATOMIC_RELAXED)
#define skip_below(limit, length) \
    (__atomic_load_n(&limit, __ATOMIC_RELAXED) != length ? __atomic_store_n(&limit, length, __ATOMIC_RELAXED) : (void)0, 0)
#define give_up(region, reason) (will(LEAVE, 0, 0), runtime->decline(region, reason))
#define mapped(type, address) \
    ({ const unsigned long at = (address); \
       if ((at & -4096uL) != readable_page) earlier_page = readable_page; \
       readable_page = at & -4096uL; *(type *)at; })
#define if_readable(is_read, type, address) \
    ({ const unsigned long from = (address); \
       (is_read) || (from & -4096uL) == readable_page || (from & -4096uL) == earlier_page || \
       (C2CUDA_LOCAL(runtime)() && C2CUDA_LOCAL(runtime)()->readable((void *)from, sizeof(type))) \
           ? mapped(type, from) : 0; })
#define store_if_changed(type, address, before, after) \
    if (__builtin_memcmp(&(before), &(after), sizeof(type) == 16 && __LDBL_MANT_DIG__ == 64 ? 10 : sizeof(type))) \
        will(WRITE, address, sizeof(type)), *(type *)(address) = (after)

#define threads_repay(overhead) \
    (!runtime->is_choosing || (overhead) < work / 16 || \
     work + (overhead) < 0.8 * work * runtime->threads)
#define new_table(length, unit) ((length) < 1L << 40 ? runtime->allocate((length) * (unit)) : 0)
#define widest(function) (runtime->isa >= C2CUDA_ISA_AVX2 ? function##_avx2 : function)
#define sweep(function, survey, parts, work) \
    runtime->share(function, &survey, parts, work, C2CUDA_LOCAL(forked))

/* In a sweep. */
#define probed(known, bytes, element) \
    (*({ __auto_type at = &(element); \
         if (__builtin_expect(!is_in_window(known, (unsigned long)at, bytes), 0) && \
             !(known = widened(environment->runtime, known, (unsigned long)at, bytes)).size) { \
             __atomic_store_n(&environment->has_failed, 1, __ATOMIC_RELAXED); \
             return; \
         } \
         at; }))
#define report(beats, finding, own) \
    for (long seen = __atomic_load_n(&(finding), __ATOMIC_RELAXED); own beats seen && \
         !__atomic_compare_exchange_n(&(finding), &seen, own, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED);)

/* In a kernel whose only failing call is sqrt. */
#define flagged_root(root, a) ({ __auto_type x = (a); is_negative |= x < 0; root(x); })
#define pass_on_domain_error() \
    if (is_negative) \
        environment->call->runtime->note_errno(environment->call, C2CUDA_EDOM, (long[]){0}, 1)

/* In a kernel with other such calls. */
#define cleared_errno() ({ int *location = C2CUDA_LOCAL(errno_location)(); *location = 0; location; })
#define pass_on_errno(length, ...) \
    if (__builtin_expect(*error, 0)) { \
        environment->call->runtime->note_errno(environment->call, *error, (long[]){__VA_ARGS__}, length); \
        *error = 0; \
    }

/* For the calls that are put off. */
#define precedes_failure(iteration) \
    ((iteration) < __atomic_load_n(&environment->failure, __ATOMIC_RELAXED))
#define with_record(words) \
    for (long *record = environment->call->runtime->note_output(environment->call); record; record = 0)
#define put_argument(type, at, value) __builtin_memcpy(record + at, &(type){value}, sizeof(type))
#define get_argument(type, at) ({ type value; __builtin_memcpy(&value, record + at, sizeof value); value; })

/* In the function that drives a device. */
#define by_value(object) {C2CUDA_ARGUMENT_VALUE, 0, sizeof(object), &(object)}
/* The BYTES of array NUMBER from FROM on, as far as the call reaches them. */
#define table_by_value(number, from, bytes) \
    {C2CUDA_ARGUMENT_VALUE, 0, bytes, \
     C2CUDA_LOCAL(copy_table)((char[bytes]){0}, &call->arrays[number], from, bytes)}
static inline void *C2CUDA_LOCAL(copy_table)(char *table, const struct c2cuda_array *array, long from,
                                             long bytes)
{
    const long begin = greatest(array->touched.begin, from), end = least(array->touched.end, from + bytes);
    if (begin < end)
        __builtin_memcpy(table + begin - from, array->base + begin, end - begin);
    return table;
}
/* Would the points of a launch fill less than an eighth of its tiles? */
#define points_in_tile(d, size) greatest(least(last[d] - first[d] + 1, size), 0)
#define are_tiles_empty(x, y, z) \
    (8 * points_in_tile(0, x) * points_in_tile(1, y) * points_in_tile(2, z) < (x) * (y) * (z))
#define keep_to_slab(axis, cut) \
    (first[axis] = greatest(first[axis], call->slab[cut].first), \
     last[axis] = least(last[axis], call->slab[cut].last))
#define launch_kernel(kernel, ...) \
    call->runtime->launch(call, &(struct c2cuda_launch){ \
        kernel, {last[0] - first[0] + 1, last[1] - first[1] + 1, last[2] - first[2] + 1}, \
        __VA_ARGS__, sizeof arguments / sizeof *arguments, arguments, fill})
// clang-format on
