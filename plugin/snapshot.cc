/* The snapshot holds the bytes of each object that splitting may change.  Once those are back,
   nothing points to the new objects, and the collector takes them. */
#include "plugin/snapshot.h"

#include "plugin/piece.h"

namespace c2cuda
{
namespace
{

std::vector<gphi *> phis_of(basic_block bb)
{
    std::vector<gphi *> found;
    for (gphi_iterator at = gsi_start_phis(bb); !gsi_end_p(at); gsi_next(&at))
        found.push_back(at.phi());
    return found;
}

} // namespace

void flow_snapshot::keep(void *place, size_t size)
{
    const char *const first = static_cast<const char *>(place);
    places.emplace_back(place, size);
    bytes.insert(bytes.end(), first, first + size);
}

template <typename T> void flow_snapshot::keep(T &object)
{
    keep(&object, sizeof(T)); // NOLINT(bugprone-sizeof-expression)
}

/* A vector that grows is freed, so GCC gets a copy.  The owner of ITEMS must have been kept. */
template <typename T> void flow_snapshot::keep_vector(vec<T, va_gc> *&items)
{
    items = vec_safe_copy(items);
}

void flow_snapshot::keep_statement(gimple *stmt)
{
    keep(stmt, gimple_size(gimple_code(stmt), gimple_num_ops(stmt)));
    if (const gswitch *choice = dyn_cast<gswitch *>(stmt))
        for (unsigned i = 0; i < gimple_switch_num_labels(choice); i++)
            keep(CASE_LABEL(gimple_switch_label(choice, i)));
    if (const gasm *text = dyn_cast<gasm *>(stmt))
        for (unsigned i = 0; i < gimple_asm_nlabels(text); i++)
            keep(TREE_VALUE(gimple_asm_label_op(text, i)));
}

void flow_snapshot::keep_block(basic_block bb)
{
    keep(*bb);
    keep_vector(bb->preds);
    keep_vector(bb->succs);
    for (edge e : bb->preds) {
        keep(*e);
        /* Giving such a loop a preheader changes the tables of exceptions. */
        is_complete &= !(e->flags & EDGE_EH) || bb->loop_father->header != bb;
    }
    if (bb->index < NUM_FIXED_BLOCKS)
        return;
    phis.emplace_back(bb, phis_of(bb));
    for (gphi *phi : phis.back().second) {
        keep(*phi);
        for (unsigned i = 0; i < gimple_phi_num_args(phi); i++)
            keep(*gimple_phi_arg(phi, i));
    }
    for (gimple *stmt : statements_of(bb))
        keep_statement(stmt);
}

void flow_snapshot::keep_loops()
{
    /* Fixing them frees some. */
    is_complete &= !loops_state_satisfies_p(LOOPS_NEED_FIXUP);
    keep(*current_loops);
    keep_vector(current_loops->larray);
    for (loop_p loop : *current_loops->larray) {
        if (loop) {
            keep(*loop);
            keep_vector(loop->superloops);
        }
    }
}

/* A new name may take the place of a free one. */
void flow_snapshot::keep_names()
{
    gimple_df &flow = *cfun->gimple_df;
    for (vec<tree, va_gc> **names : {&flow.ssa_names, &flow.free_ssanames}) {
        keep(*names);
        keep_vector(*names);
        for (tree name : *names)
            if (name)
                keep(name->ssa_name);
    }
    for (tree name : flow.ssa_names) {
        if (!name)
            continue;
        const ssa_use_operand_t *const root = &SSA_NAME_IMM_USE_NODE(name);
        for (ssa_use_operand_t *use = root->next; use != root; use = use->next)
            keep(*use);
    }
}

flow_snapshot::flow_snapshot()
{
    free_dominance_info(CDI_DOMINATORS);
    free_dominance_info(CDI_POST_DOMINATORS);
    keep(*cfun->cfg);
    keep_vector(basic_block_info_for_fn(cfun));
    keep_vector(label_to_block_map_for_fn(cfun));
    basic_block bb = nullptr;
    FOR_ALL_BB_FN (bb, cfun)
        keep_block(bb);
    keep_loops();
    keep_names();
}

void flow_snapshot::restore() const
{
    /* A PHI that has been replaced by a larger one is on GCC's list of free ones. */
    const auto are_in_place = [](const auto &own) { return phis_of(own.first) == own.second; };
    if (!is_complete || !std::all_of(phis.begin(), phis.end(), are_in_place))
        return;
    const char *next = bytes.data();
    for (const auto &[place, size] : places) {
        memcpy(place, next, size);
        next += size;
    }
}

} // namespace c2cuda
