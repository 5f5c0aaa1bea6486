#include "plugin/candidate.h"

#include "plugin/inline.h"

namespace c2cuda
{
namespace
{

/* A copy or a fill of fewer bytes takes less time than offering it to the runtime. */
constexpr HOST_WIDE_INT least_block_move = 4096;

bool does_looping(gimple *stmt)
{
    if (stmt_ends_bb_p(stmt) && !find_fallthru_edge(gimple_bb(stmt)->succs))
        return false;
    /* GCC turns a memcpy of a whole array into an assignment. */
    if (is_gimple_assign(stmt))
        return !gimple_clobber_p(stmt) &&
               int_size_in_bytes(TREE_TYPE(gimple_assign_lhs(stmt))) >= least_block_move;
    if (function *callee = unmarked_callee(stmt))
        return reaches_loops(callee);
    if (!gimple_call_builtin_p(stmt, BUILT_IN_MEMCPY) &&
        !gimple_call_builtin_p(stmt, BUILT_IN_MEMMOVE) &&
        !gimple_call_builtin_p(stmt, BUILT_IN_MEMSET))
        return false;
    tree size = gimple_call_arg(stmt, 2);
    return !tree_fits_shwi_p(size) || tree_to_shwi(size) >= least_block_move;
}

/* Inlining may remove the blocks that only an exception leads to. */
std::set<basic_block> ordinary_blocks()
{
    std::set<basic_block> seen;
    for (std::vector<basic_block> pending = {ENTRY_BLOCK_PTR_FOR_FN(cfun)}; !pending.empty();) {
        basic_block bb = pending.back();
        pending.pop_back();
        for (edge e : bb->succs)
            if (!(e->flags & EDGE_EH) && seen.insert(e->dest).second)
                pending.push_back(e->dest);
    }
    return seen;
}

} // namespace

std::vector<gimple *> statements_beside(const std::vector<loop_p> &loops,
                                        const std::function<bool(const gimple *)> &test)
{
    const std::set<basic_block> ordinary = ordinary_blocks();
    std::vector<gimple *> found;
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, cfun) {
        const auto holds_it = [&](loop_p loop) { return flow_bb_inside_loop_p(loop, bb); };
        if (ordinary.count(bb) && std::none_of(loops.begin(), loops.end(), holds_it))
            for (gimple *stmt : statements_of(bb))
                if (does_looping(stmt) && test(stmt))
                    found.push_back(stmt);
    }
    return found;
}

std::vector<candidate> candidates(const std::vector<loop_p> &loops,
                                  const std::vector<gimple *> &statements)
{
    std::vector<candidate> all;
    all.reserve(loops.size() + statements.size());
    for (loop_p loop : loops)
        all.push_back({loop->header, loop, nullptr, nullptr});
    for (gimple *stmt : statements) {
        const piece part = isolate_statement(stmt);
        all.push_back({part.before, nullptr, stmt, part.after});
    }
    return dominators_first(all, [](const candidate &c) { return c.entry; });
}

std::optional<piece> isolate(const candidate &c, basic_block limit)
{
    return c.loop ? isolate_loop(c.loop, limit) : piece(c.entry, c.after);
}

} // namespace c2cuda
