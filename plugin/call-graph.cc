#include "plugin/call-graph.h"

#include "plugin/c-library.h"
#include "plugin/lifter.h"
#include "plugin/origins.h"

#include <calls.h>

namespace c2cuda
{
namespace
{

template <typename Visit> void for_each_statement(function *fun, Visit visit)
{
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, fun)
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(bb); !gsi_end_p(at);
             gsi_next_nondebug(&at))
            visit(gsi_stmt(at));
}

/* Does it live no longer than the call that it belongs to? */
bool is_automatic(tree origin)
{
    if (origin && TREE_CODE(origin) == SSA_NAME)
        return gimple_call_builtin_p(SSA_NAME_DEF_STMT(origin), BUILT_IN_ALLOCA_WITH_ALIGN);
    return origin && DECL_P(origin) && !is_global_var(origin);
}

/* The objects that OPERAND may lie in.  None unless it is in memory. */
origins objects_of(tree operand)
{
    tree base = operand && (DECL_P(operand) || REFERENCE_CLASS_P(operand))
                    ? get_base_address(operand)
                    : NULL_TREE;
    if (base && TREE_CODE(base) == MEM_REF)
        return origins_of(TREE_OPERAND(base, 0));
    return base && VAR_P(base) ? origins{base} : origins();
}

class walk
{
  public:
    behaviour found;

    void call(tree callee)
    {
        if (function *body = body_of(callee)) {
            if (seen.insert(body).second)
                for_each_statement(body, [&](gimple *stmt) { statement(stmt); });
            return;
        }
        const int flags = flags_from_decl_or_type(callee);
        const std::string name = "'" + function_name(callee) + "'";
        if (!(flags & (ECF_CONST | ECF_PURE)))
            note(library_state_of(callee), "calls " + name);
        else if (TYPE_ARG_TYPES(TREE_TYPE(callee)) == void_list_node)
            note(ir::WHY_NONE, "calls " + name + ", whose result may differ between threads");
        else if (!(flags & ECF_CONST))
            found.loads.push_back(NULL_TREE);
    }

  private:
    std::set<function *> seen;

    void note(ir::why why, const std::string &effect)
    {
        if (found.effect.empty())
            found = {effect, why, {}};
    }

    void statement(gimple *stmt)
    {
        if (gimple_clobber_p(stmt))
            return;
        if (gimple_code(stmt) == GIMPLE_ASM)
            return note(ir::WHY_NONE, "has an 'asm' statement");
        if (gimple_has_volatile_ops(stmt))
            return note(ir::WHY_VOLATILE, "accesses volatile memory");
        tree target = gimple_get_lhs(stmt);
        store(objects_of(target));
        for (unsigned i = target ? 1 : 0; i < gimple_num_ops(stmt); i++)
            operand(gimple_op(stmt, i));
        if (const gcall *made = dyn_cast<gcall *>(stmt))
            call_statement(made);
    }

    void store(const origins &objects)
    {
        for (tree object : objects)
            if (object && VAR_P(object) && is_global_var(object))
                note(ir::WHY_HIDDEN_STATE, "changes " + quoted_name(object));
            else if (!is_automatic(object))
                note(ir::WHY_NONE, "stores through a pointer");
    }

    void operand(tree used)
    {
        const bool is_address = used && TREE_CODE(used) == ADDR_EXPR;
        for (tree object : objects_of(is_address ? TREE_OPERAND(used, 0) : used))
            if (object && VAR_P(object) && DECL_THREAD_LOCAL_P(object))
                note(ir::WHY_NONE, "uses the thread-local " + quoted_name(object));
            else if (!is_address && !is_automatic(object) && !is_read_only(object))
                found.loads.push_back(used);
    }

    void call_statement(const gcall *made)
    {
        tree callee = gimple_call_fndecl(made);
        if (gimple_call_builtin_p(made, BUILT_IN_STACK_SAVE) ||
            gimple_call_builtin_p(made, BUILT_IN_STACK_RESTORE) ||
            gimple_call_builtin_p(made, BUILT_IN_ALLOCA_WITH_ALIGN))
            return;
        if (gimple_call_builtin_p(made, BUILT_IN_MEMCPY))
            found.loads.push_back(NULL_TREE);
        if (gimple_call_builtin_p(made, BUILT_IN_MEMCPY) ||
            gimple_call_builtin_p(made, BUILT_IN_MEMSET))
            store(origins_of(gimple_call_arg(made, 0)));
        else if (gimple_call_builtin_p(made, BUILT_IN_NORMAL) && math_function_of(made))
            math_call(made);
        else if (callee)
            call(callee);
        else if (!gimple_call_internal_p(made))
            note(ir::WHY_NONE, "calls a function through a pointer");
        else if (!(gimple_call_flags(made) & ECF_CONST))
            note(ir::WHY_NONE, "has an operation that only GCC can expand");
    }

    void math_call(const gcall *made)
    {
        if (math_function_of(made)->errors && flag_errno_math)
            note(ir::WHY_NONE, "calls '" + function_name(gimple_call_fndecl(made)) +
                                   "', which sets 'errno' without -fno-math-errno");
    }
};

} // namespace

function *body_of(tree decl)
{
    availability available = AVAIL_NOT_AVAILABLE;
    cgraph_node *node = cgraph_node::get_create(decl)->ultimate_alias_target(&available);
    /* The C library's headers wrap some builtins in inline functions. */
    if (!node->has_gimple_body_p() || available <= AVAIL_INTERPOSABLE ||
        (fndecl_built_in_p(node->decl) && DECL_EXTERNAL(node->decl)))
        return nullptr;
    function *body = DECL_STRUCT_FUNCTION(node->decl);
    return gimple_in_ssa_p(body) ? body : nullptr;
}

behaviour behaviour_of(tree decl)
{
    walk graph;
    graph.call(decl);
    return graph.found;
}

} // namespace c2cuda
