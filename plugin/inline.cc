#include "plugin/inline.h"

#include <tree-inline.h>
#include <tree-into-ssa.h>
#include <tree-pass.h>

#include "plugin/call-graph.h"
#include "plugin/piece.h"
#include "plugin/pragma.h"

namespace c2cuda
{
namespace
{

/* An inlined callee's objects stay on the stack while the caller calls other functions. */
constexpr HOST_WIDE_INT largest_frame = HOST_WIDE_INT{256} * 1024;

bool leads_to_loops(function *fun, std::set<function *> &seen)
{
    if (!seen.insert(fun).second)
        return false;
    if (loops_for_fn(fun) && loops_for_fn(fun)->tree_root->inner)
        return true;
    for (const cgraph_edge *e = cgraph_node::get(fun->decl)->callees; e; e = e->next_callee)
        if (function *callee = unmarked_callee(e->call_stmt);
            callee && leads_to_loops(callee, seen))
            return true;
    return false;
}

HOST_WIDE_INT frame_size(function *fun)
{
    HOST_WIDE_INT size = 0;
    unsigned i = 0;
    tree decl = NULL_TREE;
    FOR_EACH_LOCAL_DECL (fun, i, decl)
        if (VAR_P(decl) && !is_global_var(decl))
            size += std::clamp<HOST_WIDE_INT>(int_size_in_bytes(TREE_TYPE(decl)), 0, largest_frame);
    return size;
}

/* Would a copy of STMT define an assembler symbol again, or see another function's frame? */
bool is_tied_to_its_place(const gimple *stmt)
{
    if (const gasm *text = dyn_cast<const gasm *>(stmt))
        return strpbrk(gimple_asm_string(text), ":.=") != nullptr;
    return gimple_call_builtin_p(stmt, BUILT_IN_RETURN_ADDRESS) ||
           gimple_call_builtin_p(stmt, BUILT_IN_FRAME_ADDRESS);
}

bool can_be_copied(function *fun)
{
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, fun)
        for (const gimple *stmt : statements_of(bb))
            if (is_tied_to_its_place(stmt))
                return false;
    return true;
}

/* Ask GCC whether the body can be copied, apart from whether the user wants calls inlined. */
bool has_inlinable_body(tree decl)
{
    const bool was_uninlinable = DECL_UNINLINABLE(decl), was_quiet = DECL_NO_INLINE_WARNING_P(decl);
    const int had_no_inline = flag_no_inline;
    DECL_UNINLINABLE(decl) = 0;
    DECL_NO_INLINE_WARNING_P(decl) = 1;
    flag_no_inline = 0;
    const bool is_inlinable = tree_inlinable_function_p(decl);
    DECL_UNINLINABLE(decl) = was_uninlinable;
    DECL_NO_INLINE_WARNING_P(decl) = was_quiet;
    flag_no_inline = had_no_inline;
    return is_inlinable;
}

/* GCC puts an argument in the place of its parameter.  With a copy for each, names that PHIs
   connect still never live at once, which the lifter relies on. */
void copy_arguments(gcall *call)
{
    gimple_stmt_iterator at = gsi_for_stmt(call);
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        if (TREE_CODE(argument) != SSA_NAME)
            continue;
        gassign *copy = gimple_build_assign(make_ssa_name(TREE_TYPE(argument)), argument);
        gimple_set_location(copy, gimple_location(call));
        gsi_insert_before(&at, copy, GSI_SAME_STMT);
        gimple_call_set_arg(call, i, gimple_assign_lhs(copy));
    }
    update_stmt(call);
}

/* GCC inlines the other always_inline calls later.  This mark stops it from reporting them now. */
void excuse_calls(const cgraph_node *caller)
{
    for (cgraph_edge *e = caller->callees; e; e = e->next_callee)
        e->indirect_inlining_edge = 1;
}

/* Record in the call graph that CALL is inlined.  The callee itself is kept. */
void mark_inlined(gcall *call)
{
    cgraph_node *caller = cgraph_node::get(cfun->decl);
    cgraph_edge *e = caller->get_edge(call);
    cgraph_node *callee = e->callee->ultimate_alias_target();
    cgraph_node *copy =
        callee->create_clone(callee->decl, e->count, false, vNULL, true, caller, nullptr, nullptr);
    e->redirect_callee(copy);
    e->inline_failed = CIF_OK;
    caller->remove_all_references(); /* The inliner does not keep them up. */
    excuse_calls(caller);
    excuse_calls(copy);
}

} // namespace

function *unmarked_callee(const gimple *stmt)
{
    tree decl = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : NULL_TREE;
    cgraph_node *node = decl ? cgraph_node::get(decl) : nullptr;
    node = node ? node->ultimate_alias_target() : nullptr;
    /* The C library's headers wrap some builtins in inline functions. */
    if (!node || !node->has_gimple_body_p() || (fndecl_built_in_p(decl) && DECL_EXTERNAL(decl)))
        return nullptr;
    const auto is_in_it = [&](const request &r) { return r.function == DECL_UID(node->decl); };
    function *fun = DECL_STRUCT_FUNCTION(node->decl);
    return gimple_in_ssa_p(fun) && std::none_of(requests().begin(), requests().end(), is_in_it)
               ? fun
               : nullptr;
}

bool reaches_loops(function *fun)
{
    std::set<function *> seen;
    return leads_to_loops(fun, seen);
}

int statement_count(function *fun)
{
    int count = 0;
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, fun)
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(bb); !gsi_end_p(at);
             gsi_next_nondebug(&at))
            count++;
    return count;
}

bool can_inline(const gcall *call)
{
    function *callee = unmarked_callee(call);
    tree decl = callee->decl;
    const bool is_plain_call =
        !gimple_call_va_arg_pack_p(call) && !DECL_STATIC_CHAIN(decl) &&
        types_compatible_p(gimple_call_fntype(call), TREE_TYPE(decl)) &&
        gimple_call_num_args(call) == static_cast<unsigned>(list_length(DECL_ARGUMENTS(decl)));
    const bool returns = EDGE_COUNT(EXIT_BLOCK_PTR_FOR_FN(callee)->preds) > 0;
    return is_plain_call && returns && !stdarg_p(TREE_TYPE(decl)) && !cfun->calls_setjmp &&
           !cfun->has_nonlocal_label && body_of(gimple_call_fndecl(call)) &&
           opts_for_fn(decl) == opts_for_fn(cfun->decl) &&
           target_opts_for_fn(decl) == target_opts_for_fn(cfun->decl) &&
           frame_size(callee) < largest_frame && can_be_copied(callee) && has_inlinable_body(decl);
}

void inline_call(gcall *call)
{
    copy_arguments(call);
    cgraph_edge::rebuild_edges();
    mark_inlined(call);
    optimize_inline_calls(cfun->decl);
    calculate_dominance_info(CDI_DOMINATORS);
    fix_loop_structure(nullptr);
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa);
    free_dominance_info(CDI_DOMINATORS);
    cgraph_edge::rebuild_edges();
}

} // namespace c2cuda
