/* opcode.h: from the spelling of an opcode to its meaning. */
#ifndef GPUSIM_OPCODE_H
#define GPUSIM_OPCODE_H

#include "testsuite/gpusim/machine/kernel.h"

enum {
    OPCODE_SIZE = 96
};

/* Sort the suffixes of OPCODE into MODE, and leave the rest in NAME.  So "ld.global.v2.f64" is
   named "ld", and a suffix that is not understood gives a name that no operation has. */
void opcode_split(const char *opcode, struct mode *mode, char name[OPCODE_SIZE]);

/* Give IN, which has its mode and operands, the operation NAME.  Return false if none fits. */
bool opcode_bind(struct instruction *in, const char *name);

#endif
