/* automatic.h: where "regions=auto" may put regions that nobody asked for. */
#ifndef C2CUDA_PLUGIN_AUTOMATIC_H
#define C2CUDA_PLUGIN_AUTOMATIC_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* A region may load the runtime, allocate memory and start threads.  Some functions run where that
   is not safe, and some have nothing to gain by it. */
class function_screen
{
  public:
    /* Survey the file's functions. */
    function_screen();

    /* Has FUN loops that the user wrote and could want to hear about? */
    static bool has_own_loops(function *fun);

    /* Why the loops of FUN must stay as they are, as a clause of a verdict, or null. */
    const char *objection_to(function *fun) const;

  private:
    std::map<const function *, const char *> objections;

    void bar_with_callees(cgraph_node *node, const char *objection);
};

} // namespace c2cuda

#endif
