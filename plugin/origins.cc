#include "plugin/origins.h"

#include "plugin/c-library.h"
#include "plugin/call-graph.h"
#include "plugin/piece.h"

#include <tree-dfa.h>

namespace c2cuda
{
namespace
{

/* Is the result of STMT a pointer into what its first operand points into? */
bool derives_pointer(const gimple *stmt)
{
    if (!is_gimple_assign(stmt) || TREE_CODE(gimple_assign_lhs(stmt)) != SSA_NAME ||
        !POINTER_TYPE_P(TREE_TYPE(gimple_assign_lhs(stmt))) ||
        !POINTER_TYPE_P(TREE_TYPE(gimple_assign_rhs1(stmt))))
        return false;
    const tree_code code = gimple_assign_rhs_code(stmt);
    return code == SSA_NAME || code == ADDR_EXPR || code == POINTER_PLUS_EXPR ||
           CONVERT_EXPR_CODE_P(code);
}

bool is_allocation(tree origin)
{
    const gcall *call =
        TREE_CODE(origin) == SSA_NAME ? dyn_cast<gcall *>(SSA_NAME_DEF_STMT(origin)) : nullptr;
    return call && (gimple_call_flags(call) & ECF_MALLOC);
}

void trace(tree pointer, origins &found, std::set<tree> &seen)
{
    if (!seen.insert(pointer).second || integer_zerop(pointer))
        return;
    if (TREE_CODE(pointer) == ADDR_EXPR) {
        tree base = get_base_address(TREE_OPERAND(pointer, 0));
        if (base && TREE_CODE(base) == MEM_REF)
            return trace(TREE_OPERAND(base, 0), found, seen);
        found.insert(base);
    } else if (TREE_CODE(pointer) != SSA_NAME) {
        found.insert(NULL_TREE);
    } else if (const gphi *phi = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(pointer))) {
        for (unsigned i = 0; i < gimple_phi_num_args(phi); i++)
            trace(gimple_phi_arg_def(phi, i), found, seen);
    } else if (derives_pointer(SSA_NAME_DEF_STMT(pointer))) {
        trace(gimple_assign_rhs1(SSA_NAME_DEF_STMT(pointer)), found, seen);
    } else {
        found.insert(SSA_NAME_IS_DEFAULT_DEF(pointer) || is_allocation(pointer) ? pointer
                                                                                : NULL_TREE);
    }
}

/* An alias or a weak definition may share its bytes with another declaration. */
bool is_whole_object(tree origin)
{
    if (!origin || !VAR_P(origin) || !is_global_var(origin))
        return origin && (TREE_CODE(origin) != SSA_NAME || is_allocation(origin));
    varpool_node *node = varpool_node::get(origin);
    return node && !node->alias && !node->has_aliases_p() && !DECL_WEAK(origin);
}

bool can_hold_address(tree type)
{
    return INTEGRAL_TYPE_P(type) ? int_size_in_bytes(type) >= int_size_in_bytes(ptr_type_node)
                                 : !FLOAT_TYPE_P(type);
}

/* Finds whether an address may be kept where later code can load it. */
class escape_search
{
  public:
    /* Of the current function, only the statements in BLOCKS count. */
    explicit escape_search(std::set<basic_block> blocks) : blocks(std::move(blocks))
    {
    }

    bool lets_out(tree pointer)
    {
        if (!seen.insert(pointer).second)
            return false;
        imm_use_iterator uses;
        use_operand_p use = nullptr;
        bool is_out = false;
        FOR_EACH_IMM_USE_FAST (use, uses, pointer)
            is_out = is_out || lets_out(USE_STMT(use), [&](tree e) { return e == pointer; });
        return is_out;
    }

    bool lets_out_address_of(tree decl)
    {
        const auto is_it = [&](tree e) {
            return TREE_CODE(e) == ADDR_EXPR && get_base_address(TREE_OPERAND(e, 0)) == decl;
        };
        for (basic_block bb : blocks) {
            for (gphi_iterator at = gsi_start_phis(bb); !gsi_end_p(at); gsi_next(&at))
                if (lets_out(at.phi(), is_it))
                    return true;
            for (gimple_stmt_iterator at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at))
                if (lets_out(gsi_stmt(at), is_it))
                    return true;
        }
        return false;
    }

  private:
    const std::set<basic_block> blocks;
    std::set<tree> seen;

    bool counts(const gimple *stmt) const
    {
        basic_block bb = gimple_bb(stmt);
        const bool is_here =
            bb->index < last_basic_block_for_fn(cfun) && BASIC_BLOCK_FOR_FN(cfun, bb->index) == bb;
        return !is_gimple_debug(stmt) && (!is_here || blocks.count(bb));
    }

    template <typename Test> bool lets_out(gimple *stmt, Test is_it)
    {
        const auto has_it = [&](tree operand) {
            tree base = operand && TREE_CODE(operand) == ADDR_EXPR
                            ? get_base_address(TREE_OPERAND(operand, 0))
                            : NULL_TREE;
            return (operand && is_it(operand)) ||
                   (base && TREE_CODE(base) == MEM_REF && is_it(TREE_OPERAND(base, 0)));
        };
        if (!counts(stmt) || gimple_code(stmt) == GIMPLE_COND)
            return false;
        if (gimple_code(stmt) == GIMPLE_ASM)
            return true;
        if (const gphi *phi = dyn_cast<gphi *>(stmt)) {
            for (unsigned i = 0; i < gimple_phi_num_args(phi); i++)
                if (has_it(gimple_phi_arg_def(phi, i)))
                    return lets_out(gimple_phi_result(phi));
            return false;
        }
        if (const gcall *call = dyn_cast<gcall *>(stmt)) {
            for (unsigned i = 0; i < gimple_call_num_args(call); i++)
                if (has_it(gimple_call_arg(call, i)) && keeps_argument(call, i))
                    return true;
            return gimple_call_chain(call) && has_it(gimple_call_chain(call));
        }
        if (std::none_of(gimple_ops(stmt), gimple_ops(stmt) + gimple_num_ops(stmt), has_it))
            return false;
        return derives_pointer(stmt) ? lets_out(gimple_assign_lhs(stmt)) : !is_comparison(stmt);
    }

    static bool is_comparison(const gimple *stmt)
    {
        return is_gimple_assign(stmt) &&
               (TREE_CODE_CLASS(gimple_assign_rhs_code(stmt)) == tcc_comparison ||
                gimple_assign_rhs_code(stmt) == POINTER_DIFF_EXPR);
    }

    bool keeps_argument(const gcall *call, unsigned index)
    {
        tree callee = gimple_call_fndecl(call), result = gimple_call_lhs(call);
        if (!callee || callee == cfun->decl)
            return true;
        if (library_function_of(call) || gimple_call_builtin_p(call, BUILT_IN_MEMSET) ||
            gimple_call_builtin_p(call, BUILT_IN_MEMCPY) ||
            gimple_call_builtin_p(call, BUILT_IN_FREE))
            return result && !INTEGRAL_TYPE_P(TREE_TYPE(result));
        if (gimple_call_flags(call) & (ECF_CONST | ECF_PURE))
            return result && can_hold_address(TREE_TYPE(result));

        function *body = body_of(callee);
        tree parameter =
            body ? chain_index(static_cast<int>(index), DECL_ARGUMENTS(body->decl)) : NULL_TREE;
        if (!parameter || !is_gimple_reg(parameter))
            return true;
        tree name = ssa_default_def(body, parameter);
        return name && lets_out(name);
    }
};

/* Is the static variable DECL named by no function but the current one, and by no other file? */
bool is_own_static(tree decl)
{
    varpool_node *node = varpool_node::get(decl);
    if (TREE_PUBLIC(decl) || DECL_EXTERNAL(decl) || !node || DECL_PRESERVE_P(decl))
        return false;
    ipa_ref *reference = nullptr;
    for (unsigned i = 0; node->iterate_referring(i, reference); i++)
        if (reference->referring->decl != cfun->decl)
            return false;
    return true;
}

/* Add what the addresses in the initializer VALUE point into. */
void add_pointees(tree value, origins &found)
{
    value = tree_strip_nop_conversions(value);
    if (TREE_CODE(value) == CONSTRUCTOR) {
        for (unsigned i = 0; i < CONSTRUCTOR_NELTS(value); i++)
            add_pointees(CONSTRUCTOR_ELT(value, i)->value, found);
    } else if (TREE_CODE(value) == ADDR_EXPR) {
        found.merge(origins_of(value));
    } else if (!CONSTANT_CLASS_P(value)) {
        found.insert(NULL_TREE);
    }
}

bool grows(origins &set, const origins &more)
{
    const size_t before = set.size();
    set.insert(more.begin(), more.end());
    return set.size() > before;
}

} // namespace

origins origins_of(tree pointer)
{
    origins found;
    std::set<tree> seen;
    trace(pointer, found, seen);
    return found;
}

bool is_read_only(tree origin)
{
    return origin && (TREE_CODE(origin) == STRING_CST || TREE_CODE(origin) == FUNCTION_DECL ||
                      (VAR_P(origin) && TREE_READONLY(origin) && is_global_var(origin)));
}

bool are_distinct(tree a, tree b)
{
    return is_whole_object(a) && is_whole_object(b);
}

bool is_unshared(tree origin, const std::vector<basic_block> &blocks)
{
    if (!origin || !(is_whole_object(origin) || TREE_CODE(origin) == SSA_NAME))
        return false;
    if (TREE_CODE(origin) == SSA_NAME)
        return (is_allocation(origin) ||
                (SSA_NAME_VAR(origin) && TYPE_RESTRICT(TREE_TYPE(SSA_NAME_VAR(origin))))) &&
               !escape_search(blocks_leading_to(blocks)).lets_out(origin);
    if (!DECL_P(origin) || (is_global_var(origin) && !is_own_static(origin)))
        return false;

    /* An earlier call of this function may have let a static variable out, anywhere in it. */
    std::set<basic_block> earlier = blocks_leading_to(blocks);
    basic_block bb = nullptr;
    if (is_global_var(origin) && !MAIN_NAME_P(DECL_NAME(cfun->decl)))
        FOR_EACH_BB_FN (bb, cfun)
            earlier.insert(bb);
    return !escape_search(earlier).lets_out_address_of(origin);
}

pointer_flow::pointer_flow(const ir::region &r, std::map<const ir::var *, origins> given)
    : known(std::move(given))
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int i = 0; i < r.blocks.count; i++)
            for (const ir::stmt *s = static_cast<ir::block *>(r.blocks.items[i])->first; s;
                 s = s->next)
                has_grown |= s->kind == ir::STMT_ASSIGN && follow(*s);
    }
}

/* Return whether something was learnt.  A pointer that becomes a number is as good as stored. */
bool pointer_flow::follow(const ir::stmt &assignment)
{
    const ir::expr *value = assignment.value;
    while (value->op == ir::OP_CONVERT && value->type != ir::TYPE_POINTER)
        value = value->args[0];
    if (value->type != ir::TYPE_POINTER)
        return false;
    const bool is_tracked = assignment.target->op == ir::OP_VAR && value == assignment.value;
    return grows(is_tracked ? known[assignment.target->var] : loadable, of(value));
}

origins pointer_flow::of(const ir::expr *pointer) const
{
    switch (pointer->op) {
    case ir::OP_INTEGER:
        return pointer->integer ? loadable : origins();
    case ir::OP_VAR:
        return known.count(pointer->var) ? known.at(pointer->var) : origins();
    case ir::OP_ADD:
    case ir::OP_MEMBER:
        return of(pointer->args[0]);
    case ir::OP_LOAD:
        return loaded_from(of(pointer->args[0]));
    default: {
        origins found = pointer->op == ir::OP_SELECT ? origins() : loadable;
        for (int i = 0; i < pointer->arity; i++)
            if (pointer->args[i]->type == ir::TYPE_POINTER)
                found.merge(of(pointer->args[i]));
        return found;
    }
    }
}

origins pointer_flow::loaded_from(const origins &tables) const
{
    origins found;
    for (tree table : tables) {
        tree values = is_read_only(table) && VAR_P(table) ? ctor_for_folding(table) : NULL_TREE;
        if (values && values != error_mark_node)
            add_pointees(values, found);
        else
            grows(found, loadable);
    }
    return found;
}

} // namespace c2cuda
