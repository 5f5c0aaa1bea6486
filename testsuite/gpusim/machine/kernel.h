/* kernel.h: a decoded kernel.

   An instruction acts on a whole warp.  Each operand is a row of the warp's register file, with one
   64-bit value for each lane; constants and special registers have rows too.  Bits beyond the
   width of an operand's type mean nothing.  Calls are inlined, so there is no stack. */
#ifndef GPUSIM_KERNEL_H
#define GPUSIM_KERNEL_H

#include "testsuite/gpusim/machine/footprint.h"

enum {
    WARP_SIZE = 32,
    MAX_BLOCK_THREADS = 1024,
    MAX_WARPS = MAX_BLOCK_THREADS / WARP_SIZE,
    MAX_OPERANDS = 6,
    NO_ROW = 0 /* Holds zeros, and stands for an absent operand. */
};

/* Shared or local variable N lies at (N + 1) << SLOT_LOG in its space, far from the others. */
enum {
    SLOT_LOG = 20
};

/* Where those spaces lie among generic addresses.  Neither is valid on the host. */
#define SHARED_WINDOW (0x5aULL << 56)
#define LOCAL_WINDOW (0x4cULL << 56)

enum type_kind {
    TYPE_NONE = 0,
    TYPE_INTEGER = 1,
    TYPE_FLOAT = 2,
    TYPE_PREDICATE = 4,
    TYPE_ANY = 7
};

struct type {
    enum type_kind kind;
    unsigned bits;
    uint64_t mask; /* BITS ones. */
    uint64_t sign; /* The sign bit of a signed integer, and otherwise 0. */
};

enum space {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_CONSTANT,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_PARAMETER
};

enum rounding {
    ROUND_NEAREST,
    ROUND_ZERO,
    ROUND_DOWN,
    ROUND_UP
};

/* A comparison is the set of the outcomes that satisfy it. */
enum outcome {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8
};

/* What the suffixes of an opcode say. */
struct mode {
    struct type type, source; /* The first type named, and the last. */
    enum space space;
    enum rounding rounding;
    unsigned comparison;
    unsigned elements; /* Of a vector. */
    bool to_integral, flush, saturate;
    bool atomic;    /* The access does not race with others like it. */
    bool read_only; /* The load uses the non-coherent cache. */
};

enum flow {
    FLOW_NEXT,
    FLOW_BRANCH,
    FLOW_EXIT,
    FLOW_BARRIER,   /* The handler, if any, runs when the block has arrived. */
    FLOW_COLLECTIVE /* The handler runs when the lanes named by the last operand have arrived. */
};

struct counters;
struct warp;
struct instruction;

/* Carry out IN for the set LANES of WARP. */
typedef void handler(struct warp *warp, const struct instruction *in, uint32_t lanes);

struct instruction {
    handler *run;
    handler *track; /* See tracker_for in undefined.h. */
    handler *count; /* See counter_for in counters.h. */
    enum flow flow;
    uint32_t guard; /* A predicate's row, or NO_ROW. */
    bool guard_negated;
    uint32_t target; /* Of a branch. */
    unsigned operand_count;
    uint32_t operands[MAX_OPERANDS]; /* As written, with vectors flattened. */
    uint32_t second_result;          /* What follows '|', or NO_ROW. */
    uint64_t offset;                 /* Added to an address. */
    struct mode mode;
    const char *opcode;
    int line;
};

/* The first four have x, y and z, in that order. */
enum special {
    SPECIAL_TID = 0,
    SPECIAL_NTID = 3,
    SPECIAL_CTAID = 6,
    SPECIAL_NCTAID = 9,
    SPECIAL_LANEID = 12,
    SPECIAL_WARPID,
    SPECIAL_LANEMASK_EQ,
    SPECIAL_LANEMASK_LT,
    SPECIAL_LANEMASK_LE,
    SPECIAL_LANEMASK_GT,
    SPECIAL_LANEMASK_GE,
    SPECIAL_DYNAMIC_SHARED,
    SPECIAL_COUNT
};

struct constant {
    uint32_t row;
    uint64_t value;
};

/* A kernel's parameter within their buffer, or a local variable within a thread's frame. */
struct field {
    uint64_t offset, size;
    bool is_argument; /* Or the result, of a call. */
};

struct kernel {
    const char *name;
    VECTOR(struct instruction) code;
    uint32_t row_count;
    VECTOR(struct constant) constants;
    uint32_t special_rows[SPECIAL_COUNT]; /* NO_ROW for those that it does not read. */
    VECTOR(struct field) parameters;
    VECTOR(struct field) locals;
    VECTOR(struct buffer *) shared; /* The first is the dynamic one: null between launches. */
    uint64_t parameter_size, frame_size, static_shared_size;
    unsigned max_threads;
    unsigned required_block[3]; /* Zeros if any shape will do. */
    int max_dynamic_shared;
    bool has_barrier;
    struct warp *warps[MAX_WARPS]; /* Kept from one launch to the next. */
};

struct geometry {
    unsigned grid[3], block[3];
    unsigned dynamic_shared;
};

/* Run KERNEL to its end, and return what it touched.  PARAMETERS holds its PARAMETER_SIZE bytes.
   COUNTERS may be null. */
struct footprint kernel_run(struct kernel *kernel, const struct geometry *geometry,
                            unsigned char *parameters, struct counters *counters);
void kernel_free(struct kernel *kernel);

static inline uint64_t slot_address(size_t index)
{
    return (uint64_t)(index + 1) << SLOT_LOG;
}

/* Return what turns an address in SPACE into a generic one. */
static inline uint64_t window_of(enum space space)
{
    if (space == SPACE_SHARED)
        return SHARED_WINDOW;
    return space == SPACE_LOCAL ? LOCAL_WINDOW : 0;
}

static inline enum space space_of(uint64_t generic)
{
    if (generic >> 48 == SHARED_WINDOW >> 48)
        return SPACE_SHARED;
    return generic >> 48 == LOCAL_WINDOW >> 48 ? SPACE_LOCAL : SPACE_GLOBAL;
}

/* Return the bytes that one lane accesses in IN. */
static inline unsigned access_size(const struct instruction *in)
{
    return in->mode.type.bits / 8 * in->mode.elements;
}

#endif
