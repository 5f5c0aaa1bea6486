/* passes.h: what the plugin asks of the passes.

   They live in a shared object of their own, because some builds of GCC export another isl.  The
   plugin links only the files of ir/ that build a region. */
#ifndef C2CUDA_PASSES_H
#define C2CUDA_PASSES_H

#include "passes/ir/region.h"

enum outcome {
    OUTCOME_IMPROVED,  /* The region has a plan, and its remarks cover all of its loops. */
    OUTCOME_UNCHANGED, /* Nothing in it can gain, and its remarks say why for each loop. */
    OUTCOME_REFUSED    /* Its refusal says why.  The loops inside may do better one by one. */
};

/* The improved regions of one source file. */
struct unit {
    struct region *const *regions;
    int region_count;
    const char *source_name;  /* Without its folder. */
    const char *runtime_path; /* Where the program looks for libc2cuda first. */
    bool wants_opencl;
    /* Set by name_unit, like what follows.  Under -fno-trapping-math GCC 12 would turn
       (double)(int)x into trunc(x), whose zero has a sign. */
    bool truncates_reals;
    /* Every symbol of the generated code contains TAG, a hash of that code and of TAG before. */
    char tag[17];
    /* Hidden: "void STAY_SYMBOL(struct c2cuda_stay *, enum c2cuda_visit, const void *, long)" is
       the runtime's visit. */
    char stay_symbol[48];
    /* Hidden; the plugin defines them as the fatbin, and as the OpenCL text with a null byte. */
    char cuda_symbol[48], opencl_symbol[48];
};

/* A piece that was run and not refused. */
struct report_piece {
    struct region *region;
    bool is_in_stay;
};

/* What became of the code between two pragmas. */
struct report_region {
    const char *function;
    struct location start, end;
    const char *refusal; /* Why it was not taken whole, or null. */
    const struct remark *verdicts;
    const struct report_piece *pieces;
    int verdict_count, piece_count;
};

/* What report=FILE says of one source file. */
struct report_unit {
    const char *source;
    bool has_cuda, has_opencl;
    const struct report_region *regions;
    int region_count;
};

struct port_unit;
struct rule_error;

struct passes {
    /* Analyse and transform a lifted region. */
    enum outcome (*run)(struct region *r);
    /* Set the unit's tag and symbols, and the symbol of each region. */
    void (*name_unit)(struct unit *unit);
    /* Write the .cu or the .cl file, as TARGET says; or nothing, if no region has device code. */
    void (*write_kernels)(const struct unit *unit, enum c2cuda_target target, FILE *out);
    /* Write the C file that defines each region's symbol, weak and hidden.  WHY_NO_CUDA is null
       if there is a fatbin, and otherwise says why not, for the profile. */
    void (*write_host)(const struct unit *unit, const char *why_no_cuda, FILE *out);
    /* Free R, whether or not it has been run. */
    void (*release)(struct region *r);
    /* The name of pass number INDEX, or null after the last. */
    const char *(*pass_name)(int index);
    /* Put UNIT in the report at PATH, in place of any earlier one for its source.  This comes after
       all code has been written.  Return 0 or an error number. */
    int (*write_report)(const struct report_unit *unit, const char *path);
    /* Write the stand-alone CUDA and OpenMP files; see port/port.h. */
    void (*write_ports)(const struct port_unit *unit, FILE *cuda, FILE *openmp);
    /* See rules/rulebook.h. */
    bool (*read_rules)(struct rulebook *book, const char *file, const char *text, size_t size,
                       struct rule_error *error);
    /* Read the tuning file at PATH into TUNING.  Return null, or what is wrong with it.  If this
       IS_TRIAL, the code need only run on this processor. */
    const char *(*open_tuning)(const char *path, bool is_trial, const struct tuning **tuning);
    /* A verdict on the choices that tuning has made for R, or null if it has made none. */
    const char *(*describe_choices)(struct region *r);
    /* Describe UNIT to c2cuda-tune, in a new file in the folder PATH.  This comes after all code
       has been written.  Return 0 or an error number. */
    int (*write_trial)(const struct unit *unit, const char *path);
};

extern const struct passes c2cuda_passes;

#endif
