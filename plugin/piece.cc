#include "plugin/piece.h"

#include <tree-ssa.h>

namespace c2cuda
{
namespace
{

gimple *final_stmt(basic_block bb)
{
    return gsi_stmt(gsi_last_nondebug_bb(bb));
}

/* The header's test if that leaves LOOP, as in a "for" or "while", and otherwise its first. */
gimple *exit_test(const class loop *loop)
{
    gimple *first = nullptr;
    for (edge exit : get_loop_exit_edges(loop)) {
        gimple *test = final_stmt(exit->src);
        if (!test || !gimple_has_location(test))
            continue;
        if (exit->src == loop->header)
            return test;
        if (!first || gimple_lineno(test) < gimple_lineno(first))
            first = test;
    }
    return first;
}

bool stores_to(const class loop *loop, tree decl)
{
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, cfun) {
        if (!flow_bb_inside_loop_p(loop, bb))
            continue;
        for (gimple_stmt_iterator at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at))
            if (gimple_get_lhs(gsi_stmt(at)) == decl)
                return true;
    }
    return false;
}

/* The variable that LOOP steps and that VALUE is computed from, or null. */
const char *counter_behind(const class loop *loop, tree value)
{
    while (TREE_CODE(value) == SSA_NAME) {
        const gimple *definition = SSA_NAME_DEF_STMT(value);
        if (!gimple_bb(definition) || !flow_bb_inside_loop_p(loop, gimple_bb(definition)))
            return nullptr;
        if (gimple_code(definition) == GIMPLE_PHI && gimple_bb(definition) == loop->header)
            return FLOAT_TYPE_P(TREE_TYPE(value)) ? nullptr : user_name(value);
        if (!is_gimple_assign(definition))
            return nullptr;
        value = gimple_assign_rhs1(definition);
    }
    return DECL_P(value) && stores_to(loop, value) ? user_name(value) : nullptr;
}

/* Does every way from START end in a call that does not return, before it reaches LIMIT or LOOP? */
bool only_fails(basic_block start, const class loop *loop, basic_block limit)
{
    std::set<basic_block> seen = {start};
    for (std::vector<basic_block> pending = {start}; !pending.empty();) {
        basic_block bb = pending.back();
        pending.pop_back();
        if (bb == limit || bb == loop->header || bb == EXIT_BLOCK_PTR_FOR_FN(cfun))
            return false;
        for (edge e : bb->succs)
            if (seen.insert(e->dest).second)
                pending.push_back(e->dest);
    }
    return true;
}

/* Follow the exits of LOOP until all lead to one block, and return the edges into that.  Return
   none if they cannot be followed so far.  Failures, as of an assertion, need not lead there. */
std::vector<edge> meeting_edges(const class loop *loop, basic_block limit)
{
    std::vector<edge> edges;
    for (edge exit : get_loop_exit_edges(loop))
        edges.push_back(exit);
    const auto count_into = [&](basic_block bb) -> size_t {
        return std::count_if(edges.begin(), edges.end(), [&](edge e) { return e->dest == bb; });
    };
    const auto can_be_followed = [&](edge e) {
        return limit && e->dest != limit && EDGE_COUNT(e->dest->succs) > 0 &&
               !bb_has_abnormal_pred(e->dest) && count_into(e->dest) == EDGE_COUNT(e->dest->preds);
    };

    const auto drop_failures = [&] {
        const auto fails = [&](edge e) { return only_fails(e->dest, loop, limit); };
        if (!std::all_of(edges.begin(), edges.end(), fails))
            edges.erase(std::remove_if(edges.begin(), edges.end(), fails), edges.end());
    };

    for (drop_failures(); !edges.empty() && count_into(edges.front()->dest) < edges.size();
         drop_failures()) {
        const auto next = std::find_if(edges.begin(), edges.end(), can_be_followed);
        if (next == edges.end())
            return {};
        basic_block passed = (*next)->dest;
        edges.erase(std::remove_if(next, edges.end(), [&](edge e) { return e->dest == passed; }),
                    edges.end());
        for (edge e : passed->succs)
            edges.push_back(e);
    }
    return edges;
}

/* Lead EDGES, which end in one block, through a new one.  Return the edge out of that. */
edge merge_edges(const std::vector<edge> &edges)
{
    if (edges.size() == 1)
        return edges.front();
    basic_block join = split_edge(edges.front());
    edge merged = single_succ_edge(join);
    for (gphi_iterator at = gsi_start_phis(merged->dest); !gsi_end_p(at); gsi_next(&at)) {
        gphi *phi = create_phi_node(copy_ssa_name(gimple_phi_result(at.phi())), join);
        add_phi_arg(phi, PHI_ARG_DEF_FROM_EDGE(at.phi(), merged), single_pred_edge(join),
                    UNKNOWN_LOCATION);
        SET_USE(PHI_ARG_DEF_PTR_FROM_EDGE(at.phi(), merged), gimple_phi_result(phi));
    }

    /* A block on each edge keeps two that have one source apart. */
    for (size_t i = 1; i < edges.size(); i++)
        flush_pending_stmts(redirect_edge_and_branch(single_succ_edge(split_edge(edges[i])), join));
    free_dominance_info(CDI_DOMINATORS);
    calculate_dominance_info(CDI_DOMINATORS);
    return merged;
}

} // namespace

std::set<basic_block> blocks_leading_to(std::vector<basic_block> ends, std::set<basic_block> stops)
{
    std::set<basic_block> found = std::move(stops);
    while (!ends.empty()) {
        basic_block bb = ends.back();
        ends.pop_back();
        if (found.insert(bb).second)
            for (edge e : bb->preds)
                ends.push_back(e->src);
    }
    return found;
}

edge only_way_out(basic_block bb)
{
    const gcond *test = safe_dyn_cast<gcond *>(final_stmt(bb));
    if (!test || !(gimple_cond_true_p(test) || gimple_cond_false_p(test)))
        return nullptr;
    edge if_true = nullptr, if_false = nullptr;
    extract_true_false_edges_from_block(bb, &if_true, &if_false);
    return gimple_cond_true_p(test) ? if_true : if_false;
}

std::vector<basic_block> blocks_that_run(edge entry, const std::vector<basic_block> &blocks)
{
    std::set<basic_block> unreached(blocks.begin(), blocks.end());
    for (std::vector<basic_block> pending = {entry->dest}; !pending.empty();) {
        basic_block bb = pending.back();
        pending.pop_back();
        if (!unreached.erase(bb))
            continue;
        const edge only = only_way_out(bb);
        for (edge e : bb->succs)
            if (!only || e == only)
                pending.push_back(e->dest);
    }
    std::vector<basic_block> reached;
    std::copy_if(blocks.begin(), blocks.end(), std::back_inserter(reached),
                 [&](basic_block bb) { return !unreached.count(bb); });
    return reached;
}

piece::piece(basic_block before, basic_block after) : before(before), after(after)
{
    std::vector<basic_block> pending = {before};
    while (!pending.empty()) {
        basic_block bb = pending.back();
        pending.pop_back();
        for (edge e : bb->succs)
            if (e->dest != after && e->dest != before && members.insert(e->dest).second)
                pending.push_back(e->dest);
    }

    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, cfun)
        if (contains(bb))
            blocks.push_back(bb);
}

bool piece::contains(basic_block bb) const
{
    return members.count(bb) != 0;
}

bool piece::contains(const gimple *stmt) const
{
    return contains(gimple_bb(stmt));
}

bool piece::is_closed() const
{
    if (!after || !contains(single_pred(after)) || contains(single_pred(before)) ||
        contains(EXIT_BLOCK_PTR_FOR_FN(cfun)))
        return false;
    for (basic_block bb : blocks)
        for (edge e : bb->preds)
            if (e->src != before && !contains(e->src))
                return false;
    return true;
}

std::optional<piece> isolate_loop(loop_p loop, basic_block limit)
{
    const std::vector<edge> exits = meeting_edges(loop, limit);
    const auto is_unusual = [](edge e) {
        return (e->flags & EDGE_COMPLEX) || e->dest == EXIT_BLOCK_PTR_FOR_FN(cfun);
    };
    edge entry = loop_preheader_edge(loop);
    if (exits.empty() || is_unusual(entry) || std::any_of(exits.begin(), exits.end(), is_unusual))
        return std::nullopt;
    basic_block before = split_edge(entry);
    const piece found(before, split_edge(merge_edges(exits)));
    return found.is_closed() ? std::optional(found) : std::nullopt;
}

piece isolate_statement(gimple *stmt)
{
    gimple_stmt_iterator previous = gsi_for_stmt(stmt);
    gsi_prev(&previous);
    basic_block before = split_edge(split_block(gimple_bb(stmt), gsi_stmt(previous)));
    basic_block bb = gimple_bb(stmt);
    return {before, split_edge(stmt_ends_bb_p(stmt) ? find_fallthru_edge(bb->succs)
                                                    : split_block(bb, stmt))};
}

basic_block replace_by_block(gimple *stmt)
{
    edge rest = split_block(gimple_bb(stmt), stmt);
    gimple_stmt_iterator at = gsi_for_stmt(stmt);
    unlink_stmt_vdef(stmt);
    gsi_remove(&at, true);
    release_defs(stmt);
    return split_edge(rest);
}

std::vector<gimple *> statements_of(basic_block bb)
{
    std::vector<gimple *> found;
    for (gimple_stmt_iterator at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at))
        found.push_back(gsi_stmt(at));
    return found;
}

location_t loop_location(const class loop *loop)
{
    if (const gimple *test = exit_test(loop))
        return gimple_location(test);
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, cfun) {
        const gimple *stmt = flow_bb_inside_loop_p(loop, bb) ? final_stmt(bb) : nullptr;
        if (stmt && gimple_has_location(stmt))
            return gimple_location(stmt);
    }
    return UNKNOWN_LOCATION;
}

location_t last_location(const class loop *loop, location_t start)
{
    location_t last = start;
    basic_block *const blocks = get_loop_body(loop);
    for (unsigned i = 0; i < loop->num_nodes; i++)
        for (const gimple *stmt : statements_of(blocks[i]))
            if (!is_gimple_debug(stmt) && gimple_filename(stmt) == LOCATION_FILE(start) &&
                gimple_lineno(stmt) > LOCATION_LINE(last))
                last = gimple_location(stmt);
    free(blocks);
    return last;
}

std::string loop_title(const class loop *loop)
{
    if (const gcond *test = safe_dyn_cast<gcond *>(exit_test(loop)))
        for (tree operand : {gimple_cond_lhs(test), gimple_cond_rhs(test)})
            if (const char *counter = counter_behind(loop, operand))
                return std::string("loop over '") + counter + "'";
    return "loop";
}

const char *user_name(tree value)
{
    tree decl = TREE_CODE(value) == SSA_NAME ? SSA_NAME_VAR(value) : value;
    if (!decl || !DECL_P(decl) || !DECL_NAME(decl))
        return nullptr;
    /* Only GCC's own names hold a dot. */
    const char *name = IDENTIFIER_POINTER(DECL_NAME(decl));
    return strchr(name, '.') ? nullptr : name;
}

} // namespace c2cuda
