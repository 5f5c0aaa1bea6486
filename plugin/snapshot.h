/* snapshot.h: taking back what the search for pieces does to a function.

   That search adds blocks and PHIs.  GCC removes them again, but its choices depend on how blocks,
   edges, names and uses are numbered and ordered, so the function might get other code. */
#ifndef C2CUDA_PLUGIN_SNAPSHOT_H
#define C2CUDA_PLUGIN_SNAPSHOT_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* The flow graph, loops and SSA form of the current function.  While it lives, blocks and edges may
   be split and edges led to new blocks, but nothing may be removed and no garbage collected. */
class flow_snapshot
{
  public:
    /* Dominators are lost. */
    flow_snapshot();

    /* Make the function what it was, or else leave it as it is.  Dominators must have been freed.
       The blocks and loops that are newer than the snapshot must not be used again. */
    void restore() const;

  private:
    std::vector<std::pair<void *, size_t>> places;
    std::vector<char> bytes; /* Of each of those in turn. */
    std::vector<std::pair<basic_block, std::vector<gphi *>>> phis;
    bool is_complete = true;

    void keep(void *place, size_t size);
    template <typename T> void keep(T &object);
    template <typename T> void keep_vector(vec<T, va_gc> *&items);
    void keep_statement(gimple *stmt);
    void keep_block(basic_block bb);
    void keep_loops();
    void keep_names();
};

} // namespace c2cuda

#endif
