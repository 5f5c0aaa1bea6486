/* lift-allocation.cc: variable-length arrays and blocks from malloc, as storage.  That is right for
   one that is released before the region ends and before the same statement allocates again. */
#include "plugin/lifter.h"

namespace c2cuda
{
namespace
{

bool is_heap_allocation(const gimple *stmt)
{
    return (gimple_call_builtin_p(stmt, BUILT_IN_MALLOC) ||
            gimple_call_builtin_p(stmt, BUILT_IN_CALLOC)) &&
           is_library_function(gimple_call_fndecl(stmt));
}

bool is_copy_of(tree value, tree original)
{
    while (value != original && TREE_CODE(value) == SSA_NAME &&
           gimple_assign_ssa_name_copy_p(SSA_NAME_DEF_STMT(value)))
        value = gimple_assign_rhs1(SSA_NAME_DEF_STMT(value));
    return value == original;
}

/* Is E taken only if POINTER is null? */
bool needs_null(edge e, tree pointer)
{
    const gcond *test = safe_dyn_cast<gcond *>(gsi_stmt(gsi_last_nondebug_bb(e->src)));
    return test && is_copy_of(gimple_cond_lhs(test), pointer) &&
           integer_zerop(gimple_cond_rhs(test)) &&
           gimple_cond_code(test) == (e->flags & EDGE_TRUE_VALUE ? EQ_EXPR : NE_EXPR);
}

/* Follows each way on from an allocation, as far as the statement that releases it. */
class release_search
{
  public:
    release_search(gimple *allocation, basic_block end) : allocation(allocation), end(end)
    {
    }

    std::vector<gimple *> releases;

    bool is_always_released()
    {
        gimple_stmt_iterator start = gsi_for_stmt(allocation);
        gsi_next(&start);
        for (pending = {start}; !pending.empty();) {
            const gimple_stmt_iterator at = pending.back();
            pending.pop_back();
            if (!follow(at))
                return false;
        }
        return true;
    }

  private:
    gimple *const allocation;
    const basic_block end;
    std::vector<gimple_stmt_iterator> pending;
    std::set<basic_block> seen;
    std::set<tree> later_saves; /* Of the stack pointer, for scopes inside the array's. */

    bool is_release(const gimple *stmt) const
    {
        if (is_heap_allocation(allocation))
            return gimple_call_builtin_p(stmt, BUILT_IN_FREE) &&
                   is_copy_of(gimple_call_arg(stmt, 0), gimple_call_lhs(allocation));
        return gimple_call_builtin_p(stmt, BUILT_IN_STACK_RESTORE) &&
               !later_saves.count(gimple_call_arg(stmt, 0));
    }

    bool follow(gimple_stmt_iterator at)
    {
        for (; !gsi_end_p(at); gsi_next(&at)) {
            gimple *stmt = gsi_stmt(at);
            if (stmt == allocation)
                return false;
            if (is_release(stmt)) {
                releases.push_back(stmt);
                return true;
            }
            if (gimple_call_builtin_p(stmt, BUILT_IN_STACK_SAVE))
                later_saves.insert(gimple_call_lhs(stmt));
        }
        for (edge e : gsi_bb(at)->succs) {
            if (needs_null(e, gimple_call_lhs(allocation)))
                continue;
            if (e->dest == end)
                return false;
            if (seen.insert(e->dest).second)
                pending.push_back(gsi_start_bb(e->dest));
        }
        return true;
    }
};

} // namespace

tree named_copy(tree name)
{
    use_operand_p use = nullptr;
    gimple *user = nullptr;
    return input_name(name).empty() && single_imm_use(name, &use, &user) &&
                   gimple_assign_ssa_name_copy_p(user)
               ? gimple_assign_lhs(user)
               : name;
}

/* Give storage to the allocations in the BLOCKS of the current frame, which lead to END. */
void lifter::find_allocations(const std::vector<basic_block> &blocks, basic_block end)
{
    for (basic_block bb : blocks)
        for (gimple *stmt : statements_of(bb)) {
            if (!is_heap_allocation(stmt) &&
                !gimple_call_builtin_p(stmt, BUILT_IN_ALLOCA_WITH_ALIGN))
                continue;
            tree pointer = gimple_call_lhs(stmt);
            release_search search(stmt, end);
            if (!pointer || TREE_CODE(pointer) != SSA_NAME || !search.is_always_released())
                continue;
            const std::string name = input_name(named_copy(pointer));
            ir::var *var = var_new(r, ir::VAR_STORAGE, ir::TYPE_POINTER,
                                   name.empty() ? "temporary" : name.c_str());
            var->is_object = true;
            all_storage.push_back({pointer, var});
            here->allocations[stmt] = var;
            for (const gimple *release : search.releases)
                here->releases[release].push_back(var);
        }
}

/* Return false, having added nothing, unless CALL begins or ends the life of such storage. */
bool lifter::lift_allocation(gcall *call)
{
    if (here->allocations.count(call)) {
        allocate(call, here->allocations.at(call));
        return true;
    }
    if (here->releases.count(call))
        for (ir::var *storage : here->releases.at(call))
            forget(storage);
    if (gimple_call_builtin_p(call, BUILT_IN_STACK_SAVE))
        return here->caller || !gimple_call_lhs(call) ||
               !is_used_outside(gimple_call_lhs(call), part);
    if (gimple_call_builtin_p(call, BUILT_IN_STACK_RESTORE))
        return is_inside(gimple_call_arg(call, 0));
    if (is_heap_allocation(call))
        give_up(ir::WHY_CALL, "it calls '" + function_name(gimple_call_fndecl(call)) +
                                  "' for a block that may outlive the iteration");
    return is_heap_allocation(call) || here->releases.count(call);
}

void lifter::allocate(gcall *call, ir::var *storage)
{
    const bool is_cleared = gimple_call_builtin_p(call, BUILT_IN_CALLOC);
    tree first = gimple_call_arg(call, 0), last = gimple_call_arg(call, is_cleared);
    ir::expr *size =
        is_cleared ? expr_binary(r, ir::OP_MULTIPLY, value(first), value(last)) : value(first);
    forget(storage);
    block->last->value = size;
    assign_parts(gimple_call_lhs(call), {expr_var(r, storage)});
    if (is_cleared)
        lift_clearing(gimple_call_lhs(call), size, TREE_CODE(last) == INTEGER_CST ? last : first);
}

} // namespace c2cuda
