/* driver.h: the driver API's types, and what its implementation shares.

   The types are compatible with those of cuda.h.  Every implementation runs under one lock, after
   the checks that calls.def names. */
#ifndef GPUSIM_DRIVER_H
#define GPUSIM_DRIVER_H

#include "testsuite/gpusim/driver/report.h"

typedef enum {
#define RESULT(name, code, description) name = (code),
#include "testsuite/gpusim/driver/errors.def"
#undef RESULT
} CUresult;

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef unsigned CUdevice_attribute, CUfunction_attribute, CUjit_option, CUstreamCaptureMode;
typedef struct context *CUcontext;
typedef struct module *CUmodule;
typedef struct kernel *CUfunction;
typedef struct stream *CUstream;
typedef struct event *CUevent;
typedef struct graph *CUgraph, *CUgraphExec;
typedef struct node_name *CUgraphNode;
typedef size_t (*CUoccupancyB2DSize)(int threads);

/* Stands for the stream in a copy or fill that has no Async in its name. */
#define IN_TURN ((CUstream)UINTPTR_MAX)

/* One side of a copy of rows. */
struct plane {
    size_t x, y;
    unsigned memory_type;
    unsigned char *host;
    CUdeviceptr device;
    void *array;
    size_t pitch;
};

typedef struct {
    struct plane from, to;
    size_t width, height;
} CUDA_MEMCPY2D;

/* One side of a copy of slices of rows. */
struct volume {
    size_t x, y, z, level;
    unsigned memory_type;
    unsigned char *host;
    CUdeviceptr device;
    void *array, *reserved;
    size_t pitch, height;
};

typedef struct {
    struct volume from, to;
    size_t width, height, depth;
} CUDA_MEMCPY3D;

typedef struct {
    CUfunction function;
    struct geometry geometry;
    void **arguments, **extra;
    void *library_kernel;
    CUcontext context;
} CUDA_KERNEL_NODE_PARAMS;

typedef struct {
    unsigned result;
    CUgraphNode node, from_node;
} CUgraphExecUpdateResultInfo;

enum {
    ARCHITECTURE = 80,
    MAX_BLOCK_DEPTH = 64,
    MAX_PARAMETERS = 32764,
    MAX_SHARED = 48 << 10,
    MAX_SHARED_OPT_IN = 163 << 10,
    MAX_CONSTANT = 64 << 10,
    MAX_PITCH = INT32_MAX,
    RESERVED_SHARED = 1 << 10, /* By the driver, in each block. */
    PROCESSOR_THREADS = 2048,
    PROCESSOR_BLOCKS = 32,
    PROCESSOR_SHARED = MAX_SHARED_OPT_IN + RESERVED_SHARED
};

#define CALL(name, needs, implementation, parameters, arguments) CUresult implementation parameters;
#define ALIAS(name, needs, implementation, parameters, arguments)
#include "testsuite/gpusim/driver/calls.def"
#undef CALL
#undef ALIAS

/* Set HEIGHT rows, each of WIDTH items of UNIT bytes, to VALUE. */
CUresult fill(CUdeviceptr to, size_t pitch, size_t unit, unsigned value, size_t width,
              size_t height, CUstream stream);

/* What the environment asks for. */
struct settings {
    unsigned max_grid[3];
    uint64_t memory;
    int device_count; /* Of those that are visible. */
    int processor_count;
    bool is_integrated;
    char failing_function[64];
    uint64_t failing_call; /* Counted from 1. */
    bool fails_for_good;   /* So do the calls after it. */
    CUresult failure;      /* CUDA_SUCCESS for the one that suits the function. */
};

extern struct settings settings;

/* Fill SETTINGS, and open the log.  A bad value is a fault. */
void settings_read(void);

static inline bool device_exists(CUdevice device)
{
    return device >= 0 && device < settings.device_count;
}

/* Return what a call gets that needs cuInit, or that needs a current context. */
CUresult driver_check(void);
CUresult context_check(void);

/* It is a fault if a stream is being captured in a mode that forbids the function CALLER. */
void capture_check_unsafe(const char *caller);

/* Make ERROR the result of every later use of a context, if it is of the lasting kind. */
void context_note_error(CUresult error);

/* Note that the process is the child of a fork. */
void driver_forked(void);

/* The objects that callers hold, each of which belongs to a context. */
enum handle_kind {
    HANDLE_MODULE,
    HANDLE_FUNCTION,
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_GRAPH,
    HANDLE_EXECUTABLE
};

struct handle {
    enum handle_kind kind;
    void *object;
};

void handle_add(enum handle_kind kind, void *object);
bool handle_is_live(enum handle_kind kind, const void *object);

/* Release OBJECT, if it is live.  A module takes its functions with it. */
CUresult handle_destroy(enum handle_kind kind, void *object);

void graph_free(struct graph *graph);

#endif
