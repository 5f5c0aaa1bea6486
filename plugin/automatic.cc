#include "plugin/automatic.h"

#include "plugin/omp-fork.h"
#include "plugin/system.h"

namespace c2cuda
{
namespace
{

std::string symbol_of(tree decl)
{
    return targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl)));
}

bool has_attribute(tree decl, const char *name)
{
    return lookup_attribute(name, DECL_ATTRIBUTES(decl)) ||
           lookup_attribute(name, TYPE_ATTRIBUTES(TREE_TYPE(decl)));
}

/* The functions of the C library that GCC knows, whatever -fno-builtin says. */
std::set<std::string> library_names()
{
    const std::string prefix = "__builtin_";
    std::set<std::string> names;
    for (int code = BUILT_IN_NONE + 1; code < END_BUILTINS; code++)
        if (tree decl = builtin_decl_explicit(static_cast<built_in_function>(code)))
            if (const std::string name = IDENTIFIER_POINTER(DECL_NAME(decl));
                starts_with(name, prefix) && DECL_ASSEMBLER_NAME_SET_P(decl))
                names.insert(name.substr(prefix.size()));
    return names;
}

/* The runtime, the loader and the generated code may call it, and it may hold a lock. */
bool replaces_library_function(const cgraph_node *node)
{
    static const std::set<std::string> names = library_names();
    if (!node->definition || !TREE_PUBLIC(node->decl) || DECL_EXTERNAL(node->decl))
        return false;
    const std::string name = symbol_of(node->decl), wrapper = "__wrap_";
    return names.count(starts_with(name, wrapper) ? name.substr(wrapper.size()) : name) != 0;
}

bool installs_handlers(const cgraph_node *node)
{
    static const std::set<std::string> names = {"signal", "sigaction", "sigset", "bsd_signal",
                                                "sysv_signal"};
    return node->callers && names.count(IDENTIFIER_POINTER(DECL_NAME(node->decl)));
}

/* Is it "void (int)" or "void (int, T *, void *)"? */
bool has_type_of_handler(tree decl)
{
    tree first = DECL_ARGUMENTS(decl);
    if (!VOID_TYPE_P(TREE_TYPE(TREE_TYPE(decl))) || !first ||
        TYPE_MAIN_VARIANT(TREE_TYPE(first)) != integer_type_node)
        return false;
    tree second = DECL_CHAIN(first), third = second ? DECL_CHAIN(second) : NULL_TREE;
    return !second || (third && !DECL_CHAIN(third) && POINTER_TYPE_P(TREE_TYPE(second)) &&
                       TYPE_MAIN_VARIANT(TREE_TYPE(third)) == ptr_type_node);
}

int loop_count(function *fun)
{
    int count = 0;
    for (const class loop *loop : *get_loops(fun))
        count += loop && loop_outer(loop);
    return count;
}

} // namespace

function_screen::function_screen()
{
    cgraph_node *node = nullptr;
    bool has_handlers = false;
    FOR_EACH_FUNCTION (node)
        has_handlers |= installs_handlers(node);
    FOR_EACH_DEFINED_FUNCTION (node)
        if (replaces_library_function(node))
            bar_with_callees(node, "it serves a replacement for a function of the C library");
        else if (node->ifunc_resolver)
            bar_with_callees(node, "it may run while the program is being loaded");
        else if (has_handlers && node->address_taken && has_type_of_handler(node->decl))
            bar_with_callees(node, "it may run in a signal handler");
}

void function_screen::bar_with_callees(cgraph_node *node, const char *objection)
{
    node = node->ultimate_alias_target();
    if (node->has_gimple_body_p() &&
        objections.emplace(DECL_STRUCT_FUNCTION(node->decl), objection).second)
        for (const cgraph_edge *e = node->callees; e; e = e->next_callee)
            bar_with_callees(e->callee, objection);
}

/* GCC makes a function of the body of each OpenMP region. */
bool function_screen::has_own_loops(function *fun)
{
    return !DECL_ARTIFICIAL(fun->decl) && !DECL_IN_SYSTEM_HEADER(fun->decl) &&
           gimple_in_ssa_p(fun) && loops_for_fn(fun) && loops_for_fn(fun)->tree_root->inner;
}

const char *function_screen::objection_to(function *fun) const
{
    if (const auto found = objections.find(fun); found != objections.end())
        return found->second;
    if (!flag_hosted)
        return "the file is built with -ffreestanding";
    if (may_use_threadprivate())
        return "'threadprivate' variables might not outlast a team of another size than their own";
    if (has_attribute(fun->decl, "omp declare target"))
        return "it may run on an accelerator of OpenMP's or OpenACC's";
    if (fun->calls_setjmp || fun->has_nonlocal_label)
        return "a 'longjmp' or a 'goto' may return to it";
    if (has_attribute(fun->decl, "cold"))
        return "it is declared 'cold'";
    if (has_attribute(fun->decl, "interrupt") || has_attribute(fun->decl, "naked") ||
        has_attribute(fun->decl, "no_caller_saved_registers"))
        return "it cannot make ordinary calls";
    /* Finding the pieces takes time that is quadratic in their number. */
    return loop_count(fun) > ir::MAX_NESTS_IN_REGION ? "it has too many loops" : nullptr;
}

} // namespace c2cuda
