/* clauses.h: what follows "#pragma kernel_start". */
#ifndef C2CUDA_PLUGIN_CLAUSES_H
#define C2CUDA_PLUGIN_CLAUSES_H

#include "plugin/gcc.h"

namespace c2cuda
{

struct clauses {
    /* The DECL_UID of each variable in a reduction clause.  Unlike a reference from the marker,
       that neither counts as a use nor takes an address. */
    std::set<unsigned> regrouped;
    std::set<std::string> regrouped_members; /* As they are written, such as "p->sum". */
    bool independent = false;
    ir::c2cuda_target preferred = ir::C2CUDA_TARGET_AUTO;
    std::vector<int> block;
};

/* Parse the rest of the pragma at WHERE, reporting the first error in it. */
clauses parse_clauses(location_t where);

/* Return GIVEN for the GIMPLE of the current function, where a pointer stands for each array of
   variable length. */
clauses with_array_pointers(clauses given);

} // namespace c2cuda

#endif
