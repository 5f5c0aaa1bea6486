/* visits.h: what original code must announce while a device may hold arrays. */
#ifndef C2CUDA_PLUGIN_VISITS_H
#define C2CUDA_PLUGIN_VISITS_H

#include "plugin/gcc.h"

namespace c2cuda
{

struct visit {
    ir::c2cuda_visit kind;
    /* Expressions that can be evaluated just before the statement.  Null unless KIND needs them. */
    tree address = NULL_TREE, size = NULL_TREE;
    tree object = NULL_TREE; /* The variable that holds those bytes, if that is evident. */
};

/* Return the visits that must come before STMT.  Of the current function's automatic variables,
   pieces can reach only those in EXPOSED.  A LEAVE comes alone. */
std::vector<visit> visits_before(gimple *stmt, const std::set<tree> &exposed);

/* Return visits that allow all of VISITS and depend on no value, so that a loop can make them once,
   before it starts. */
std::vector<visit> hoisted(const std::vector<visit> &visits);

} // namespace c2cuda

#endif
