/* call-graph.h: what a function does, with all that it calls. */
#ifndef C2CUDA_PLUGIN_CALL_GRAPH_H
#define C2CUDA_PLUGIN_CALL_GRAPH_H

#include "plugin/gcc.h"

namespace c2cuda
{

struct behaviour {
    /* One thing that it does besides giving a result, as words that can follow its name: "changes
       'count'".  Empty if there is none, and only then is the rest complete. */
    std::string effect;
    ir::why why = ir::WHY_NONE; /* The reason that the effect has of its own, if any. */
    /* The references by which it loads what is neither constant nor its own.  NULL_TREE stands for
       any load at all. */
    std::vector<tree> loads;
};

/* The body that a call to DECL is sure to run, or null. */
function *body_of(tree decl);

/* Without a body, all that is known of DECL is whether it is declared const or pure. */
behaviour behaviour_of(tree decl);

} // namespace c2cuda

#endif
