/* driver.h: the driver API's types, and what its implementation shares.

   The types are compatible with those of cuda.h.  Every implementation runs under one lock, after
   the checks that calls.def names, and all work is finished when it returns. */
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
typedef unsigned CUdevice_attribute, CUfunction_attribute;
typedef struct context *CUcontext;
typedef struct module *CUmodule;
typedef struct kernel *CUfunction;
typedef struct stream *CUstream;
typedef struct event *CUevent;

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

enum {
    ARCHITECTURE = 80,
    MAX_BLOCK_DEPTH = 64,
    MAX_PARAMETERS = 32764,
    MAX_SHARED = 48 << 10,
    MAX_SHARED_OPT_IN = 163 << 10,
    MAX_CONSTANT = 64 << 10,
    MAX_PITCH = INT32_MAX
};

#define CALL(name, needs, implementation, parameters, arguments) CUresult implementation parameters;
#define ALIAS(name, needs, implementation, parameters, arguments)
#define QUEUED ALIAS
#include "testsuite/gpusim/driver/calls.def"
#undef CALL
#undef ALIAS
#undef QUEUED

/* What the environment asks for. */
struct settings {
    unsigned max_grid[3];
    uint64_t memory;
    bool device_hidden;
    char failing_function[64];
    uint64_t failing_call; /* Counted from 1. */
    CUresult failure;      /* CUDA_SUCCESS for the one that suits the function. */
};

extern struct settings settings;

/* Fill SETTINGS, and open the log.  A bad value is a fault. */
void settings_read(void);

/* Return what a call gets that needs cuInit, or that needs a current context. */
CUresult driver_check(void);
CUresult context_check(void);

/* Make ERROR the result of every later use of the context, if it is of the lasting kind. */
void context_note_error(CUresult error);

/* Note that the process is the child of a fork. */
void driver_forked(void);

/* The objects that callers hold, all of which belong to the context. */
enum handle_kind {
    HANDLE_MODULE,
    HANDLE_FUNCTION,
    HANDLE_STREAM,
    HANDLE_EVENT
};

void handle_add(enum handle_kind kind, void *object);
bool handle_is_live(enum handle_kind kind, const void *object);

/* Release OBJECT, if it is live.  A module takes its functions with it. */
CUresult handle_destroy(enum handle_kind kind, void *object);

#endif
