/* port.h: each region as a function that needs no c2cuda, in CUDA and in C with OpenMP.

   The code is for a person to read and take over, so its loops keep the order of the source where
   that can be parallel.  Regions are lifted anew for it, and the object cannot depend on it. */
#ifndef C2CUDA_PORT_H
#define C2CUDA_PORT_H

#include "passes/ir/region.h"

/* Its regions are as they were lifted, and have a refusal if that failed.  An object that the
   function has no name for has no layout.  END is unknown if the region is a loop and no more. */
struct port_region {
    struct location start, end;
    struct region *whole;
    struct region *const *pieces; /* Those that were improved, if the whole was refused. */
    int piece_count;
};

struct port_unit {
    const char *stem; /* Of the two files' names, without a folder. */
    const struct port_region *regions;
    int region_count;
};

void write_ports(const struct port_unit *unit, FILE *cuda, FILE *openmp);

#endif
