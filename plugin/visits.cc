/* Whatever is not known to need less gets a LEAVE, after which the host may do anything. */
#include "plugin/visits.h"

#include <gimple-walk.h>
#include <gimplify.h>
#include <tree-eh.h>

#include "plugin/c-library.h"

namespace c2cuda
{
namespace
{

/* The name of the function that STMT calls, if it is the C library's.  Otherwise "". */
std::string library_name(const gimple *stmt)
{
    tree decl = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : NULL_TREE;
    return decl && is_library_function(decl) ? function_name(decl) : "";
}

/* Other streams may write to the program's memory, or call its functions. */
bool is_file(tree stream)
{
    if (TREE_CODE(stream) != SSA_NAME)
        return false;
    const gimple *definition = SSA_NAME_DEF_STMT(stream);
    if (!gimple_assign_single_p(definition))
        return library_name(definition) == "fopen";
    tree source = gimple_assign_rhs1(definition);
    if (!VAR_P(source))
        return is_file(source);
    return DECL_EXTERNAL(source) &&
           (id_equal(DECL_NAME(source), "stdout") || id_equal(DECL_NAME(source), "stderr"));
}

/* These may set errno, which no device holds. */
bool is_mathematics(const gcall *call)
{
    if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL))
        return false;
    bool takes_real = false;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree type = TREE_TYPE(gimple_call_arg(call, i));
        if (!FLOAT_TYPE_P(type) && !INTEGRAL_TYPE_P(type))
            return false;
        takes_real |= FLOAT_TYPE_P(type);
    }
    return takes_real;
}

bool touches_no_array(const gcall *call)
{
    const std::string name = library_name(call);
    return (gimple_call_flags(call) & ECF_CONST) || is_mathematics(call) ||
           gimple_call_builtin_p(call, BUILT_IN_PREFETCH) || name == "clock" ||
           name == "omp_get_wtime" ||
           (!name.empty() && library_state_of(gimple_call_fndecl(call)) == ir::WHY_RANDOM);
}

/* REFERENCE, or the nearest thing around it that has an address. */
tree addressable_part(tree reference)
{
    tree found = reference;
    for (tree part = reference; handled_component_p(part); part = TREE_OPERAND(part, 0))
        if (TREE_CODE(part) == BIT_FIELD_REF || TREE_CODE(part) == VIEW_CONVERT_EXPR ||
            (TREE_CODE(part) == COMPONENT_REF && DECL_BIT_FIELD_TYPE(TREE_OPERAND(part, 1))) ||
            reverse_storage_order_for_component_p(part))
            found = TREE_OPERAND(part, 0);
    return found;
}

/* The size of a variable can exceed that of its type, and is unknown if another file decides it. */
tree known_size(tree object)
{
    if (!object || !DECL_P(object) || DECL_EXTERNAL(object) || !DECL_SIZE_UNIT(object))
        return NULL_TREE;
    return TREE_CODE(DECL_SIZE_UNIT(object)) == INTEGER_CST ? DECL_SIZE_UNIT(object) : NULL_TREE;
}

visit whole_object(ir::c2cuda_visit kind, tree object)
{
    if (tree size = known_size(object))
        return {kind, build_fold_addr_expr(object), size, object};
    return {kind == ir::C2CUDA_VISIT_READ ? ir::C2CUDA_VISIT_READ_ANY : ir::C2CUDA_VISIT_LEAVE};
}

/* The variable or literal that the constant POINTER points into, or null. */
tree object_at(tree pointer)
{
    tree base =
        TREE_CODE(pointer) == ADDR_EXPR ? get_base_address(TREE_OPERAND(pointer, 0)) : NULL_TREE;
    return base && (DECL_P(base) || CONSTANT_CLASS_P(base)) ? base : NULL_TREE;
}

class visit_finder
{
  public:
    explicit visit_finder(const std::set<tree> &exposed) : exposed(exposed)
    {
    }

    std::vector<visit> found;

    void add_statement(gimple *stmt);

  private:
    const std::set<tree> &exposed;

    void leave()
    {
        found.push_back({ir::C2CUDA_VISIT_LEAVE});
    }

    bool is_out_of_reach(tree base) const;
    void add_reference(ir::c2cuda_visit kind, tree reference);
    void add_bytes(ir::c2cuda_visit kind, tree pointer, tree size);
    void add_call(const gcall *call);
    void add_reader(const gcall *call, const library_function &known);
};

/* Is it certain that no device holds a changed copy of BASE, nor one that the host could change? */
bool visit_finder::is_out_of_reach(tree base) const
{
    if (!base || TREE_CODE(base) == MEM_REF || TREE_CODE(base) == TARGET_MEM_REF)
        return false;
    if (!DECL_P(base))
        return true;
    if (is_global_var(base))
        return TREE_READONLY(base) || (VAR_P(base) && DECL_HARD_REGISTER(base));
    return !exposed.count(base);
}

void visit_finder::add_reference(ir::c2cuda_visit kind, tree reference)
{
    tree base = get_base_address(reference);
    if (is_out_of_reach(base))
        return;
    tree part = addressable_part(reference);
    tree size = TYPE_SIZE_UNIT(TREE_TYPE(part));
    if (!base || TREE_CODE(reference) == WITH_SIZE_EXPR || !size ||
        TREE_CODE(size) != INTEGER_CST || !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base))))
        return leave();
    found.push_back(
        {kind, build_fold_addr_expr(unshare_expr(part)), size, DECL_P(base) ? base : NULL_TREE});
}

void visit_finder::add_bytes(ir::c2cuda_visit kind, tree pointer, tree size)
{
    if (!is_out_of_reach(object_at(pointer)))
        found.push_back({kind, unshare_expr(pointer), size, object_at(pointer)});
}

void visit_finder::add_reader(const gcall *call, const library_function &known)
{
    std::string uses = known.uses;
    const size_t fixed = uses.size();
    if (const size_t format = uses.find(USE_FORMAT); format != std::string::npos)
        uses += parse_format(c_getstr(gimple_call_arg(call, format))).uses;
    uses.resize(gimple_call_num_args(call), USE_UNKNOWN);

    for (size_t i = 0; i < uses.size(); i++) {
        tree argument = gimple_call_arg(call, i);
        if (!POINTER_TYPE_P(TREE_TYPE(argument)) || is_out_of_reach(object_at(argument)))
            continue;
        const bool is_stream = i < fixed && uses[i] == USE_VALUE;
        if (uses[i] == USE_STORE || uses[i] == USE_UNKNOWN || (is_stream && !is_file(argument)))
            leave();
        else if (uses[i] != USE_VALUE)
            found.push_back(whole_object(ir::C2CUDA_VISIT_READ, object_at(argument)));
    }
}

/* What the callee does, apart from the passing of arguments and the result. */
void visit_finder::add_call(const gcall *call)
{
    const auto argument = [&](unsigned i) { return gimple_call_arg(call, i); };
    if (touches_no_array(call))
        return;
    if (const library_function *known = library_function_of(call);
        known && known->kind != ir::CALLEE_FAILURE) {
        add_reader(call, *known);
    } else if (gimple_call_flags(call) & ECF_PURE) {
        found.push_back({ir::C2CUDA_VISIT_READ_ANY});
    } else if (gimple_call_builtin_p(call, BUILT_IN_MEMSET)) {
        add_bytes(ir::C2CUDA_VISIT_WRITE, argument(0), argument(2));
    } else if (gimple_call_builtin_p(call, BUILT_IN_MEMCPY) ||
               gimple_call_builtin_p(call, BUILT_IN_MEMMOVE)) {
        add_bytes(ir::C2CUDA_VISIT_READ, argument(1), argument(2));
        add_bytes(ir::C2CUDA_VISIT_WRITE, argument(0), argument(2));
    } else {
        leave();
    }
}

void visit_finder::add_statement(gimple *stmt)
{
    if (is_gimple_debug(stmt))
        return;
    if (gimple_clobber_p(stmt)) {
        /* A device must not copy an array back to where something else now lives. */
        if (!is_out_of_reach(get_base_address(gimple_assign_lhs(stmt))))
            leave();
        return;
    }
    if (gimple_code(stmt) == GIMPLE_ASM || gimple_code(stmt) == GIMPLE_TRANSACTION ||
        gimple_has_volatile_ops(stmt) || stmt_could_throw_p(cfun, stmt))
        return leave();

    if (const gcall *call = dyn_cast<gcall *>(stmt))
        add_call(call);
    const auto on_load = [](gimple *, tree, tree reference, void *self) {
        static_cast<visit_finder *>(self)->add_reference(ir::C2CUDA_VISIT_READ, reference);
        return false;
    };
    const auto on_store = [](gimple *, tree, tree reference, void *self) {
        static_cast<visit_finder *>(self)->add_reference(ir::C2CUDA_VISIT_WRITE, reference);
        return false;
    };
    walk_stmt_load_store_ops(stmt, this, on_load, on_store);
    for (unsigned i = 0; i < gimple_num_ops(stmt); i++)
        if (gimple_op(stmt, i) && TREE_CODE(gimple_op(stmt, i)) == WITH_SIZE_EXPR)
            leave();
}

/* Drop those of VISITS that another one makes needless. */
std::vector<visit> without_needless(const std::vector<visit> &visits)
{
    const auto has = [&](ir::c2cuda_visit kind) {
        return std::any_of(visits.begin(), visits.end(),
                           [&](const visit &v) { return v.kind == kind; });
    };
    if (has(ir::C2CUDA_VISIT_LEAVE))
        return {{ir::C2CUDA_VISIT_LEAVE}};
    if (!has(ir::C2CUDA_VISIT_READ_ANY))
        return visits;
    std::vector<visit> kept = {{ir::C2CUDA_VISIT_READ_ANY}};
    std::copy_if(visits.begin(), visits.end(), std::back_inserter(kept),
                 [](const visit &v) { return v.kind == ir::C2CUDA_VISIT_WRITE; });
    return kept;
}

} // namespace

std::vector<visit> visits_before(gimple *stmt, const std::set<tree> &exposed)
{
    visit_finder finder(exposed);
    finder.add_statement(stmt);
    return without_needless(finder.found);
}

std::vector<visit> hoisted(const std::vector<visit> &visits)
{
    std::vector<visit> widened;
    std::set<std::pair<ir::c2cuda_visit, tree>> seen;
    for (const visit &v : visits)
        if (seen.emplace(v.kind, v.object).second)
            widened.push_back(v.address ? whole_object(v.kind, v.object) : v);
    return without_needless(widened);
}

} // namespace c2cuda
