/* report.h: report=FILE, whose format doc/report.md gives.

   All of it is read off the analysis and the plans once the code has been generated.  So it may
   add to a region, but cannot change what the program does. */
#ifndef C2CUDA_REPORT_H
#define C2CUDA_REPORT_H

#include "passes/passes.h"
#include "passes/report/json.h"

/* See struct passes. */
int write_report(const struct report_unit *unit, const char *path);

/* The parts of that.  Each adds members to the object that is open in J. */
void report_variables(struct json *j, struct region *r);
void report_dependences(struct json *j, struct region *r);
/* R has a plan. */
void report_checks(struct json *j, struct region *r);
/* TRANSFORMATIONS are those of R. */
void report_plans(struct json *j, struct region *r, const struct report_unit *unit,
                  struct list transformations);

/* The source files that have been read. */
struct library {
    struct arena *arena;
    struct list files;
};

void report_listings(struct json *j, struct library *library, const struct report_region *region);

/* Make ENTRY an item of the "units" of the file at PATH, in place of one with the same first line.
   Its other lines start with a space.  If IS_EMPTY, only remove that one.  Other compilers may do
   the same meanwhile.  Return 0 or an error number. */
int store_entry(const char *path, const char *entry, bool is_empty);

/* Return what is left to read of DESCRIPTOR with a null byte after it, and store its SIZE; or null,
   with errno set, if it is not a regular file or cannot be read.  The caller frees it. */
char *read_regular_file(int descriptor, size_t *size);

#endif
