/* page.h: the page, and its parts. */
#ifndef C2CUDA_TOOLS_PAGE_H
#define C2CUDA_TOOLS_PAGE_H

#include "tools/html.h"
#include "tools/study.h"

void print_page(FILE *out, struct study *study);

/* Totals, and a row for each region. */
void print_overview(FILE *out, const struct study *study);
/* The calls of REGION, their times, and why they fell back. */
void print_usage(FILE *out, const struct region *region);
/* How many of its loops were improved. */
void print_score(FILE *out, const struct region *region);

/* Add a notice for each source that is not as it was compiled. */
void check_sources(struct study *study);

enum table_kind {
    TABLE_VARIABLES,
    TABLE_DEPENDENCES,
    TABLE_CHECKS
};

/* These take the report of a region. */
void print_source(FILE *out, const json_t *region);
void print_kernels(FILE *out, const json_t *region);
void print_table(FILE *out, const json_t *region, enum table_kind kind);

#endif
