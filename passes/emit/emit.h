/* emit.h: the generated files of one source file; see struct passes. */
#ifndef C2CUDA_EMIT_H
#define C2CUDA_EMIT_H

#include "passes/analysis/survey.h"
#include "passes/emit/code.h"
#include "passes/passes.h"

void name_unit(struct unit *unit);
void write_kernels(const struct unit *unit, enum c2cuda_target target, FILE *out);
void write_host(const struct unit *unit, const char *why_no_cuda, FILE *out);

/* Set the kernel symbol of each region that has a plan for a device. */
void name_kernels(const struct unit *unit);
/* A hash of all that the device kernels of R rest on.  It clears R's kernel symbol. */
uint64_t device_fingerprint(struct region *r);
/* Of CODE but for its #line directives, which depend on where it stands and is built. */
uint64_t hash_without_places(const char *code);

/* For R, which has its symbol. */
struct emitter emitter_for(struct region *r, FILE *out);

/* The parts of those.  Host code finds constants, arrays, shared scalars and the counters of its
   own loops in one structure, PREFIX_environment. */

/* The tile functions of the CPU plan, and PREFIX_on_cpu. */
void emit_cpu_code(struct emitter *e);
/* The functions of one of its kernels. */
void emit_cpu_kernel(struct emitter *e, const struct kernel *kernel);
/* End the parameters of a function with the arrays in NEEDS, or the arguments of a call with those
   of "environment".  Only in parameters does GCC make use of restrict. */
void emit_array_parameters(struct emitter *e, const struct needs *needs);
void emit_array_arguments(struct emitter *e, const struct needs *needs);
/* The functions of each STMT_CONTRACT in BODY. */
void emit_contraction_routines(struct emitter *e, struct stmt *body);
/* The kernels of the GPU plan, in a device's dialect. */
void emit_kernels(struct emitter *e);
void emit_device_kernel(struct emitter *e, const struct kernel *kernel);
/* What they need of an OpenCL device. */
struct c2cuda_capacity capacity_needed(struct region *r);
/* How many threads of a block exchange values through local memory there. */
int shuffled_lanes(const struct kernel *kernel);
/* PREFIX_kernel_names and PREFIX_on_device, which launches them. */
void emit_device_driver(struct emitter *e);
/* PREFIX_perform, which makes a call that was put off. */
void emit_performer(struct emitter *e);
/* The structure and the functions of each survey. */
void emit_sweeps(struct emitter *e);
/* In the entry: run SURVEY, whose NEEDS are defined, and define its findings. */
void emit_survey(struct emitter *e, const struct survey *survey, struct needs needs);
/* Once the footprints are defined: start again if SURVEY read what a device had changed. */
void emit_freshness_check(struct emitter *e, const struct survey *survey);
struct needs survey_needs(struct region *r, const struct survey *survey);
/* The environment's type. */
void emit_environment(struct emitter *e, bool has_device);

/* The symbols of a region's device code.  Each is null if there is none of that kind. */
struct device_code {
    const char *cuda, *opencl;
    const char *why_absent; /* Set if CUDA is null. */
};

static inline bool has_kernels(const struct device_code *code)
{
    return code->cuda || code->opencl;
}

/* The region's descriptor and its entry. */
void emit_entry(struct emitter *e, const struct device_code *code);

/* In the entry, once their footprints are defined: the list "arrays" for the runtime. */
void emit_arrays(struct emitter *e, bool has_device);
/* The constants that the environment holds. */
struct list environment_constants(struct region *r, bool has_device);
/* Declare a local copy of each of VARS, from the environment. */
void emit_unpacking(struct emitter *e, struct list vars);
/* Start the function PREFIX_NAME that runs the host loops of PLAN, up to those loops. */
void emit_driver_start(struct emitter *e, const char *name, const struct plan *plan);
/* Store the outer counters of LAUNCH in the environment. */
void emit_outer_counters(struct emitter *e, const struct stmt *launch);

struct instruction_set {
    const char *name, *target; /* The attribute of a function that may use it. */
};

extern const struct instruction_set instruction_sets[C2CUDA_ISA_COUNT];
/* The instruction set whose code runs where ISA is the best that there is. */
int isa_in_use(const struct region *r, int isa);
/* The rest of a CPU function for ISA: BODY, which has NEEDS, and the closing brace. */
void emit_function_body(struct emitter *e, int isa, const struct needs *needs, struct stmt *body);

/* Is the runtime told of ARRAY, and at which position among those? */
bool is_given_to_runtime(const struct array *array);
int array_number(const struct region *r, const struct array *array);

#endif
