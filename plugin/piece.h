/* piece.h: parts of the current function's flow graph with one entry and one exit. */
#ifndef C2CUDA_PLUGIN_PIECE_H
#define C2CUDA_PLUGIN_PIECE_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* BEFORE and AFTER are empty blocks that no other piece shares, with one edge in and one out.  They
   are not among the piece's blocks. */
class piece
{
  public:
    /* Take all that BEFORE reaches without passing AFTER, which may be null. */
    piece(basic_block before, basic_block after);

    bool contains(basic_block bb) const;
    bool contains(const gimple *stmt) const;
    /* Is it entered only through BEFORE, and left only through AFTER? */
    bool is_closed() const;

    basic_block before, after;
    std::vector<basic_block> blocks; /* In the order of the function. */

  private:
    std::set<basic_block> members;
};

/* Return STOPS, and the blocks from which one of ENDS can be reached without passing those. */
std::set<basic_block> blocks_leading_to(std::vector<basic_block> ends,
                                        std::set<basic_block> stops = {});

/* The edge that is taken if BB ends in a constant test, as a fork does (omp-fork.h), or null. */
edge only_way_out(basic_block bb);
/* Those of BLOCKS that ENTRY leads to without going against such a test. */
std::vector<basic_block> blocks_that_run(edge entry, const std::vector<basic_block> &blocks);

/* Return the piece that is LOOP and what runs between its exits and the place where they meet.
   There is none unless they meet before any other loop, and no later than LIMIT, or at once if that
   is null. */
std::optional<piece> isolate_loop(loop_p loop, basic_block limit);

/* Return the piece of STMT, which must fall through.  It is not closed if STMT may also throw. */
piece isolate_statement(gimple *stmt);

/* Replace the statement STMT by an empty block, and return that. */
basic_block replace_by_block(gimple *stmt);

/* The statements of BB, without its PHIs. */
std::vector<gimple *> statements_of(basic_block bb);

/* The place of the test that ends LOOP. */
location_t loop_location(const class loop *loop);
/* The last place in LOOP that is in the file of START, or else START. */
location_t last_location(const class loop *loop, location_t start);
/* "loop over 'i'", or "loop" if it has no evident counter. */
std::string loop_title(const class loop *loop);

/* The name that the user gave to a declaration, or to the variable of an SSA name, or null. */
const char *user_name(tree value);

} // namespace c2cuda

#endif
