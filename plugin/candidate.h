/* candidate.h: the parts of a region that may become pieces. */
#ifndef C2CUDA_PLUGIN_CANDIDATE_H
#define C2CUDA_PLUGIN_CANDIDATE_H

#include <functional>

#include "plugin/piece.h"

namespace c2cuda
{

/* A loop, a call or a large copy, which may become a piece. */
struct candidate {
    basic_block entry;
    loop_p loop;
    gimple *stmt;
    basic_block after; /* For a statement: with ENTRY, the bounds of its piece. */
};

/* Return ITEMS, moved only as far as it takes for each to follow those that dominate it.  A piece
   is then lifted after all the pieces that can define its inputs. */
template <typename Item, typename Entry>
std::vector<Item> dominators_first(const std::vector<Item> &items, Entry entry)
{
    std::vector<Item> sorted;
    for (const Item &item : items) {
        const auto is_dominated = [&](const Item &other) {
            return dominated_by_p(CDI_DOMINATORS, entry(other), entry(item));
        };
        sorted.insert(std::find_if(sorted.begin(), sorted.end(), is_dominated), item);
    }
    return sorted;
}

/* The outermost loops inside OUTER that pass TEST, in the order of the function. */
template <typename Test> std::vector<loop_p> loops_in(const class loop *outer, Test test)
{
    std::vector<loop_p> loops;
    for (loop_p inner = outer->inner; inner; inner = inner->next) {
        const std::vector<loop_p> more = test(inner) ? std::vector{inner} : loops_in(inner, test);
        loops.insert(loops.end(), more.begin(), more.end());
    }
    std::sort(loops.begin(), loops.end(), [](const class loop *a, const class loop *b) {
        return a->header->index < b->header->index;
    });
    return loops;
}

/* The calls and copies that may gain and pass TEST, apart from those inside LOOPS. */
std::vector<gimple *> statements_beside(const std::vector<loop_p> &loops,
                                        const std::function<bool(const gimple *)> &test);

/* Each statement gets blocks of its own. */
std::vector<candidate> candidates(const std::vector<loop_p> &loops,
                                  const std::vector<gimple *> &statements);

/* The piece of a loop reaches no further than LIMIT. */
std::optional<piece> isolate(const candidate &c, basic_block limit);

} // namespace c2cuda

#endif
