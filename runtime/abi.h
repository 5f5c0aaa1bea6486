/* abi.h: the interface between compiled objects and libc2cuda.

   This text is pasted into every generated host file, so it includes no header.  An object must
   run with every later runtime: add fields at the end of a structure, raise the version, and read
   a new field only from objects whose version has it. */
#ifndef C2CUDA_ABI_H
#define C2CUDA_ABI_H

enum {
    C2CUDA_ABI_VERSION = 1,
    C2CUDA_MAX_TILE_RANK = 6,
    C2CUDA_MAX_BOX_RANK = 6,
    C2CUDA_MAX_CUTS = 2,
    C2CUDA_MAX_PANEL_ROWS = 6,
    C2CUDA_PANEL_STEPS = 256,
    C2CUDA_PANEL_PITCH = C2CUDA_PANEL_STEPS + 16, /* Rows must not share their cache sets. */
    C2CUDA_MAX_ORDER = 32,
    C2CUDA_WORK_PER_THREAD = 20000, /* Of one launch, for each thread that it keeps busy. */
    C2CUDA_USUAL_CACHE = 512 << 10  /* The second-level cache that the compiler sizes tiles for. */
};

enum c2cuda_target {
    C2CUDA_TARGET_AUTO,
    C2CUDA_TARGET_CUDA,
    C2CUDA_TARGET_OPENCL,
    C2CUDA_TARGET_CPU,
    C2CUDA_TARGET_SERIAL
};

/* What an entry tells the program. */
enum c2cuda_outcome {
    C2CUDA_ORIGINAL, /* Nothing has changed, and the original loops must run. */
    C2CUDA_DONE,
    C2CUDA_WATCHED /* Like the first, and the runtime's finish must follow them. */
};

/* The instruction sets that a CPU kernel is compiled for. */
enum c2cuda_isa {
    C2CUDA_ISA_BASELINE,
    C2CUDA_ISA_AVX2,   /* With FMA, BMI and BMI2. */
    C2CUDA_ISA_AVX512, /* F, VL, BW and DQ. */
    C2CUDA_ISA_COUNT
};

/* Bytes BEGIN up to but not including END, counted from an array's base.  Either may be negative.
   Empty unless BEGIN < END. */
struct c2cuda_span {
    long begin, end;
};

/* FIRST to LAST, both included.  Empty if LAST < FIRST. */
struct c2cuda_range {
    long first, last;
};

/* RUN bytes at START + sum (k[d] * STRIDE[d]) from the base, for all 0 <= k[d] < COUNT[d] and
   d < RANK.  Strides are not negative. */
struct c2cuda_box {
    long start, run;
    int rank;
    long count[C2CUDA_MAX_BOX_RANK], stride[C2CUDA_MAX_BOX_RANK];
};

enum c2cuda_array_flag {
    /* NEEDED may include bytes that are not mapped; kernels do not read those. */
    C2CUDA_ARRAY_UNSURE = 1,
    /* Device kernels mark what they store in a mask, one byte for each GRAIN bytes, and STORED
       means nothing.  WRITTEN.BEGIN is a multiple of GRAIN, and WRITTEN may cover unmapped bytes.
     */
    C2CUDA_ARRAY_MASKED = 2,
    /* Storage that no other array can overlap. */
    C2CUDA_ARRAY_APART = 4,
    /* Read once on entry.  It takes part in the overlap check, and no kernel uses it. */
    C2CUDA_ARRAY_ENTRY_ONLY = 8,
    /* BASE is a table of pointers, whose entries ROWS are read.  The spans and the box hold for
       each of those rows, counted from its pointer, and the rows must not conflict with each other
       either.  On a device, the array and its mask are each a table of device addresses.  If the
       array is UNSURE or MASKED, entries may be unreadable or wild; kernels do not use those. */
    C2CUDA_ARRAY_ROWS = 16
};

/* The point P along a cut of struct c2cuda_slabs reaches only subscripts from SCALE * P + LOW to
   SCALE * P + HIGH in DIMENSION.  SCALE is 0 if nothing is known. */
struct c2cuda_cut {
    int dimension;
    long scale, low, high;
};

/* An array as a box of GRAINs, for a device. */
struct c2cuda_shape {
    int rank;
    long stride[C2CUDA_MAX_BOX_RANK]; /* In bytes.  It is 0 for the subscript of a table. */
    /* Subscripts that cover what the array's spans of these names do. */
    struct c2cuda_range touched[C2CUDA_MAX_BOX_RANK], needed[C2CUDA_MAX_BOX_RANK],
        written[C2CUDA_MAX_BOX_RANK];
    struct c2cuda_cut cuts[C2CUDA_MAX_CUTS];
    /* Null, or where in the environment the kernels take STRIDE[0] from, in grains.  The runtime
       may lay the array out with another.  It then has two dimensions and no table, is only
       read, and is not UNSURE. */
    long *pitch;
};

/* The memory that one call reaches through one pointer.  The call may leave the original loops
   only if no array's WRITTEN meets another's TOUCHED. */
struct c2cuda_array {
    const char *name;
    char *base;
    unsigned flags;
    int alignment;                    /* What a device needs of BASE. */
    int grain;                        /* See C2CUDA_ARRAY_MASKED. */
    struct c2cuda_span touched;       /* Covers every access. */
    struct c2cuda_span written;       /* Covers every store. */
    struct c2cuda_span needed;        /* Covers every load of a value from before the call. */
    struct c2cuda_box stored;         /* Exactly what is stored, if WRITTEN is not empty. */
    struct c2cuda_range rows;         /* See C2CUDA_ARRAY_ROWS. */
    const struct c2cuda_shape *shape; /* Or null. */
};

typedef void c2cuda_tile_function(const void *environment, const struct c2cuda_range *tile);

/* A CPU kernel: a space of RANK dimensions that the runtime cuts into rectangular tiles.

   Tiles that differ in one of the first INDEPENDENT dimensions never conflict.  Otherwise a tile
   must follow each tile whose coordinates are all less than or equal to its own, which holds in
   lexicographic order, and in a pipeline over the first dimension when INDEPENDENT is 0. */
struct c2cuda_tiling {
    int rank, independent;
    int uneven;                          /* Tiles of one size differ in their work. */
    long size[C2CUDA_MAX_TILE_RANK];     /* What suits the caches. */
    long multiple[C2CUDA_MAX_TILE_RANK]; /* Sizes that are not a multiple of this run slower. */
    /* Set BOX[DIMENSION] to cover the points that lie in BOX[0] to BOX[DIMENSION - 1], which must
       not be empty. */
    void (*narrow)(const void *environment, int dimension, struct c2cuda_range *box);
    c2cuda_tile_function *run[C2CUDA_ISA_COUNT]; /* None is null. */
    /* Bit D is set if SIZE[D] suits C2CUDA_USUAL_CACHE.  The runtime scales those sizes alike, in
       whole multiples, so that their product follows the cache that a thread really has. */
    unsigned elastic;
    /* Null, or whether TILE is one of those that run fast.  Others are best cut up, in the hope of
       parts that are. */
    int (*is_regular)(const void *environment, const struct c2cuda_range *tile);
    int packs; /* Each tile copies the operands of its edges, so tiles are best large and square. */
};

/* Some points of a contraction, and where their values are kept.  Each buffer has a run of memory
   for each value, as long as its widest value needs:

   STATES, for each row from ROW on and each of its states: WIDTH lanes from BLOCK_LANE.
   ROW_PANEL, for each row from ROW on and each operand: C2CUDA_PANEL_PITCH steps from BLOCK_STEP.
   LANE_PANEL, for each step from BLOCK_STEP and each operand: a tile's lanes from STRIP_LANE. */
struct c2cuda_patch {
    long row;
    int has_steps; /* It is known that each point has some. */
    struct c2cuda_range lanes, steps;
    long block_lane, block_step, strip_lane, width;
    void *states, *row_panel, *lane_panel;
};

typedef void c2cuda_patch_function(const void *frame, const struct c2cuda_patch *patch);

/* Independent points in rows and lanes.  Each takes a range of steps in order, which change its
   state by operands that depend on the step and on either the row or the lane. */
struct c2cuda_contraction {
    int rows, lanes; /* Of a register tile. */
    int state_bytes, row_bytes,
        lane_bytes; /* Of a point, and of each kind's operands for a step. */
    struct c2cuda_range (*lanes_of)(const void *frame, long row);
    /* Defined for any row and lane.  Each bound only rises or only falls with either. */
    struct c2cuda_range (*steps_of)(const void *frame, long row, long lane);
    /* For the LANES of one ROW: make the states, or do what follows the last step. */
    c2cuda_patch_function *begin, *end;
    c2cuda_patch_function *advance; /* Likewise, take those of STEPS that each point has. */
    /* Fill a panel for STEPS, which some point of ROW, or of each of LANES, must take. */
    c2cuda_patch_function *pack_row, *pack_lanes;
    c2cuda_patch_function *foresee;  /* Prefetch what PACK_ROW would load. */
    c2cuda_patch_function *multiply; /* Take STEPS from the panels, for a whole register tile. */
};

enum c2cuda_argument_kind {
    C2CUDA_ARGUMENT_VALUE,  /* SIZE bytes at VALUE. */
    C2CUDA_ARGUMENT_ARRAY,  /* The device address that stands for the base of array ARRAY. */
    C2CUDA_ARGUMENT_MASK,   /* A device address M: M[k] marks the grain at base + k * GRAIN. */
    C2CUDA_ARGUMENT_ERRORS, /* The device address of an unsigned that gathers c2cuda_error bits. */
    /* The device address of longs: how many records have been asked for, how many there is room
       for, and then that room.  A thread takes the next by an atomic addition to the first,
       and drops the record if that is beyond the room. */
    C2CUDA_ARGUMENT_OUTPUT
};

enum c2cuda_error {
    C2CUDA_ERROR_DOMAIN = 1, /* EDOM */
    C2CUDA_ERROR_RANGE = 2,  /* ERANGE */
    C2CUDA_ERROR_NAN = 4     /* In a minimum or maximum that forgets what came before it. */
};

struct c2cuda_argument {
    enum c2cuda_argument_kind kind;
    int array, size;
    const void *value;
};

/* All that a launch does: its first point stores the SIZE bytes at VALUE at START from the base of
   ARRAY, which has no mask or table, and each step along an axis stores them STRIDE bytes further.
 */
struct c2cuda_fill {
    int array, size;
    const void *value;
    long start, stride[3];
};

/* A device kernel over EXTENT points in x, y and z.  Each thread strides by the size of the grid,
   so any grid gives the same result.  Nothing runs if an extent is below 1. */
struct c2cuda_launch {
    int kernel; /* An index into the region's KERNEL_NAMES. */
    long extent[3];
    int block[3]; /* The preferred shape. */
    /* Zeroes, or the points that a whole block takes at once.  BLOCK is then the only shape. */
    int tile[3];
    int argument_count;
    const struct c2cuda_argument *arguments;
    const struct c2cuda_fill *fill; /* Or null. */
};

enum c2cuda_region_flag {
    C2CUDA_REGION_FAST_MATH = 1,     /* A device may run it whatever the floating-point mode. */
    C2CUDA_REGION_NO_FLOATS = 2,     /* Likewise, since it has no floating-point operation. */
    C2CUDA_REGION_RAISES_ERRORS = 4, /* Kernels take C2CUDA_ARGUMENT_ERRORS. */
    /* The environment points to memory that is freed when the entry returns. */
    C2CUDA_REGION_BORROWS = 8,
    C2CUDA_REGION_OWN_BLOCKS = 16,  /* The user chose the shape of its blocks. */
    C2CUDA_REGION_SAME_ON_CPU = 32, /* ON_CPU gives the bits of the original. */
    /* So does a device, for this region and for every other that shares a stay with it. */
    C2CUDA_REGION_SAME_ON_DEVICE = 64,
    C2CUDA_REGION_DOUBLES = 128, /* It computes with them. */
    C2CUDA_REGION_DENSE = 256,   /* Its work is in contractions, whose operations are quick. */
    /* The edges of a tile may give other bits than its middle, as where products are fused. */
    C2CUDA_REGION_TILES_SHOW = 512,
    C2CUDA_REGION_QUICK = 1024, /* It has only the operations that vectors are good at. */
    /* The data decide the work, which may be far from the estimate. */
    C2CUDA_REGION_GUESSED = 2048,
    C2CUDA_REGION_OPENMP = 4096 /* Its original loops run on OpenMP's threads. */
};

/* What OpenCL leaves optional. */
enum c2cuda_feature {
    C2CUDA_FEATURE_DOUBLES = 1,
    C2CUDA_FEATURE_SUBNORMALS = 2,     /* Of floats, with infinities and rounding to nearest. */
    C2CUDA_FEATURE_EXACT_DIVISION = 4, /* And square roots, of floats. */
    C2CUDA_FEATURE_LONG_ATOMICS = 8
};

/* What an OpenCL device offers, or a region needs. */
struct c2cuda_capacity {
    unsigned features;
    int local_bytes, threads; /* For one block. */
    int parameter_bytes;      /* Of one kernel. */
};

struct c2cuda_call;

/* The calls that a region puts off, such as printf.  Each is a record of WORDS longs, of which the
   first ORDER say when the original would have made it.  When the region's results are in host
   memory, run has PERFORM make them on the caller's thread, in the lexicographic order of those
   times.  Equal times come from one thread, and keep the order in which it recorded them.  PERFORM
   may set errno, and need not return. */
struct c2cuda_output {
    int order, words; /* Both 0 if the region has no such calls. */
    void (*perform)(const void *environment, const long *record);
};

/* One passage through a marked region that runs as several calls, with original code between them.
   A device may keep arrays from one call to the next, so that host memory is out of date.  It lives
   on the caller's stack, and starts as zeroes. */
struct c2cuda_stay {
    void *held;  /* The runtime's own.  While it is null, the host need announce nothing. */
    long own[3]; /* Likewise, but it holds nothing that needs to be released. */
};

/* What the host is about to do, during a stay. */
enum c2cuda_visit {
    C2CUDA_VISIT_READ,     /* Load SIZE bytes at ADDRESS, if they are mapped. */
    C2CUDA_VISIT_WRITE,    /* Store to some or all of those bytes, and perhaps load them first. */
    C2CUDA_VISIT_READ_ANY, /* Load from anywhere. */
    C2CUDA_VISIT_LEAVE     /* Anything at all.  HELD is null afterwards; the stay may go on. */
};

typedef void c2cuda_part_function(void *data, long first, long last);

/* What is fixed about a region.  It lives in the object, which may be unloaded. */
struct c2cuda_region {
    int version; /* The object's C2CUDA_ABI_VERSION. */
    const char *file, *function;
    int line;
    unsigned flags;
    enum c2cuda_target preferred; /* The target clause. */
    /* Under auto, an entry declines a call with less.  The runtime may raise it at any time. */
    int least_work;
    /* Run the region through run_tiles.  Null if it has no CPU code. */
    void (*on_cpu)(struct c2cuda_call *call);
    /* Run the region through launch, stopping if that fails.  Null if it has no device code. */
    void (*on_device)(struct c2cuda_call *call);
    const char *why_no_device; /* Set if ON_DEVICE or CUDA_IMAGE is null. */
    /* A fatbin and OpenCL C, shared by the regions of one source file.  Either may be null. */
    const void *cuda_image;
    const char *opencl_source;
    struct c2cuda_capacity opencl_needs;
    int kernel_count;
    const char *const *kernel_names;
    struct c2cuda_output output;
    void *state; /* The runtime's own; null at first. */
};

/* RANK cuts, each an axis that all the kernels of a call have.  Points that differ along a cut
   share nothing that is stored, so ON_DEVICE can run for one box of them after another: a slab.  It
   then stores all that the whole call would within the subscripts that the arrays' cuts give. */
struct c2cuda_slabs {
    int rank;
    struct c2cuda_range whole[C2CUDA_MAX_CUTS];
    long multiple[C2CUDA_MAX_CUTS]; /* The points that a block takes along each cut. */
    long block_points;              /* Those that it takes in all. */
};

/* One entry into a region.  It lives on the caller's stack. */
struct c2cuda_call {
    const struct c2cuda_runtime *runtime;
    struct c2cuda_region *region;
    /* The generated code's own.  It starts with a pointer to this call, and has no pointer into
       itself.  The APART arrays that have a base lie in it.  In a stay, ON_CPU may be run long
       afterwards on a copy, whose call has no ARRAYS. */
    void *environment;
    long environment_size;
    struct c2cuda_stay *stay; /* Or null.  When run returns 0, it holds nothing. */
    int array_count;
    const struct c2cuda_array *arrays;
    double work;       /* About how many simple operations the call performs. */
    double launches;   /* About how many kernels a device would launch. */
    double chain;      /* About how many of WORK a device must perform one after another. */
    double records;    /* About how many records of output there are if every branch is taken. */
    long scratch_size; /* How many bytes ON_CPU needs at SCRATCH. */
    void *scratch;     /* Set by the runtime for ON_CPU: aligned to 64, and not cleared. */
    int forked;        /* The process is the child of a fork since the object was loaded. */
    void *state;       /* The runtime's own, during run. */
    struct c2cuda_slabs slabs;
    struct c2cuda_range slab[C2CUDA_MAX_CUTS]; /* Set by the runtime for ON_DEVICE. */
    void *trial;                               /* The runtime's own; null at first. */
};

/* One operation of a script.  runtime/script.h has the meanings.  FILE and TEXT are offsets in the
   script's text. */
struct c2cuda_step {
    unsigned char op, type, from, flags;
    int to, left, right;
    int line, file, text;
};

/* A region's original loops, in a form that the runtime can interpret. */
struct c2cuda_script {
    unsigned flags;
    int step_count, register_count;
    const struct c2cuda_step *steps;
    const long double *reals;
    const char *text; /* Strings, of which the first is empty. */
    /* Call a pure function.  RECORD has two longs for its address and for each argument, and takes
       the result. */
    void (*invoke)(int number, long *record);
};

enum c2cuda_result_kind {
    C2CUDA_RESULT_ARRAY,   /* The call's array NUMBER.  FIELD holds its base. */
    C2CUDA_RESULT_CELL,    /* A scalar of TYPE at ROOT, whose new value FIELD gets. */
    C2CUDA_RESULT_VARIABLE /* Likewise, in the argument block.  It is the script's register NUMBER.
                            */
};

/* Something that a call stores to. */
struct c2cuda_result {
    enum c2cuda_result_kind kind;
    int number, type;          /* The type of an array is 0 unless all its elements have one. */
    unsigned char may_round;   /* Floating-point arithmetic can have a say in it. */
    unsigned char may_regroup; /* A reduction clause names it. */
    unsigned char is_member;   /* The array is a member of the structure at ROOT. */
    unsigned char is_nested;   /* It is a table of tables, whose entries COLUMNS are read. */
    /* Bit N is set if the script's vouched loop N needs the clause for it.  Later loops share the
       last bit. */
    unsigned long vouched;
    void *field; /* In the environment. */
    const char *name;
    const char *layout; /* Null, or that of what NAME names, which is at ROOT. */
    const char *root;
    /* For each dimension whose stride varies, and then zeroes: that stride without its constant
       factor, and the farthest byte that the call reaches within it. */
    struct {
        long length, reach;
    } pitches[C2CUDA_MAX_BOX_RANK];
    /* With a table, whose row I is at its entry FIRST_ENTRY + I * ENTRY_STEP.  Otherwise 0. */
    long first_row, first_entry, entry_step;
    struct c2cuda_range columns;
};

/* What libc2cuda offers.  No function here changes errno, but for run as the region would, and
   those that only run's kernels and drivers call. */
struct c2cuda_runtime {
    int version;
    /* A call that would not gain may take the original loops without telling the runtime. */
    int may_skip;
    /* Under auto, an entry asks this once, before it does anything costly, and then ends with run
       or decline.  The arguments are as in struct c2cuda_call.  Return null, or why to decline. */
    const char *(*consider)(struct c2cuda_region *region, struct c2cuda_stay *stay, double work,
                            double launches);
    /* Check for overlap, choose a target and run CALL there. */
    enum c2cuda_outcome (*run)(struct c2cuda_call *call);
    /* Record that a call of REGION takes the original loops, and why.  It is never DONE. */
    enum c2cuda_outcome (*decline)(struct c2cuda_region *region, const char *reason);
    /* Return whether the caller has enabled a floating-point trap that an entry into REGION could
       set off where the original would not. */
    int (*may_trap)(const struct c2cuda_region *region);
    /* The program links OpenMP, so it may have teams whose threads must outlast a region. */
    void (*note_openmp)(void);
    /* Return whether SIZE bytes at ADDRESS can be read without a fault. */
    int (*readable)(const void *address, long size);
    /* Run every tile of TILING, which together hold about WORK operations, and wait for them. */
    void (*run_tiles)(struct c2cuda_call *call, const struct c2cuda_tiling *tiling,
                      const void *environment, double work);
    /* Queue LAUNCH after those before it.  Return 0 if the device has failed. */
    int (*launch)(struct c2cuda_call *call, const struct c2cuda_launch *launch);
    /* Record, from any thread, that the original would set errno to VALUE at the time ORDER, a
       vector of LENGTH <= C2CUDA_MAX_ORDER numbers.  The lexicographically last wins, and among
       equals the last recorded. */
    void (*note_errno)(struct c2cuda_call *call, int value, const long *order, int length);
    /* Return room for the next record of output, from any thread of ON_CPU.  It must be filled
       before that thread asks again.  Never null. */
    long *(*note_output)(struct c2cuda_call *call);
    /* Bring host memory up to date for VISIT.  Any visit may leave STAY holding nothing. */
    void (*visit)(struct c2cuda_stay *stay, enum c2cuda_visit visit, const void *address,
                  long size);
    /* Return whether only the device has the value of any of SIZE bytes at ADDRESS.  Likewise. */
    int (*is_stale)(const struct c2cuda_stay *stay, const void *address, long size);

    /* For an entry, before run.  THREADS is how many the process may use. */
    int threads;
    int is_choosing; /* C2CUDA_TARGET is auto, so an entry may make cost tests of its own. */
    /* Call PART for ranges that make up 0 to COUNT - 1, on as many threads as WORK operations in
       all repay, in any order, and wait for them.  FORKED is as in struct c2cuda_call. */
    void (*share)(c2cuda_part_function *part, void *data, long count, double work, int forked);
    /* Return SIZE bytes of zeroes, or null.  RELEASE takes that, or null. */
    void *(*allocate)(long size);
    void (*release)(void *memory);

    /* The bytes of second-level cache that one thread may count on: 128 KiB to 4 MiB. */
    long cache_size;

    /* Run the rows FIRST_ROW to LAST_ROW of a contraction on this thread.  VARIANTS has one for
       each instruction set.  Return 0, having done nothing, if it is too small or memory has run
       out. */
    int (*contract)(const struct c2cuda_contraction *variants, const void *frame, long first_row,
                    long last_row);
    enum c2cuda_isa isa; /* The best that may be used. */

    /* The original loops of a watched call of REGION have ended, on the thread that entered it.
       SLOTS, its argument block, has their final values.  Loops that exit do not get here. */
    void (*finish)(struct c2cuda_region *region, const char *slots);
    /* Null unless C2CUDA_VERIFY is set, and then it stands for run.  It may change CALL and its
       environment.  SLOTS is the argument block. */
    int (*verify)(struct c2cuda_call *call, const struct c2cuda_script *script, const char *slots,
                  const struct c2cuda_result *results, int count);
};

/* The one symbol that libc2cuda exports to objects. */
const struct c2cuda_runtime *c2cuda_runtime_open(void);

#endif
