/* Pragmas are paired while parsing, because GCC deletes an end marker that cannot be reached.  A
   misused kernel_start or kernel_end is an error.  The scop pragmas belong to other tools, so a
   stray one only earns a warning. */
#include "plugin/pragma.h"

#include <intl.h>
#include <tree-iterator.h>

#include "plugin/flags.h"
#include "plugin/front-end.h"
#include "plugin/qualifiers.h"
#include "plugin/settings.h"
#include "plugin/verdict.h"

namespace c2cuda
{
namespace
{

/* A start pragma that waits for its end.  The trees are only compared, never followed. */
struct open_region {
    size_t request;
    bool is_scop;
    tree function, statements, marker;
    int ignored_scops; /* Scop pairs that are open inside it. */
};

std::vector<request> all_requests;
std::vector<open_region> open_regions; /* Several only with nested functions, or after an error. */

tree marker_function;
const ggc_root_tab roots[] = {
    {&marker_function, 1, sizeof(tree), &gt_ggc_mx_tree_node, &gt_pch_nx_tree_node},
    LAST_GGC_ROOT_TAB};

bool is_among_statements()
{
    return current_function_decl && building_stmt_list_p();
}

open_region *innermost()
{
    if (open_regions.empty() || open_regions.back().function != current_function_decl)
        return nullptr;
    return &open_regions.back();
}

bool holds(tree statements, tree wanted)
{
    for (tree_stmt_iterator at = tsi_start(statements); !tsi_end_p(at); tsi_next(&at))
        if (tsi_stmt(at) == wanted)
            return true;
    return false;
}

/* A variable with a cleanup starts a new list, INNER, for the rest of its block, OUTER. */
bool continues(tree outer, tree inner)
{
    tree_stmt_iterator last = tsi_last(outer);
    return !tsi_end_p(last) && TREE_CODE(tsi_stmt(last)) == TRY_FINALLY_EXPR &&
           TREE_OPERAND(tsi_stmt(last), 0) == inner;
}

/* GCC recycles the list of a finished block, so the list's identity is not enough. */
bool is_in_current_block(const open_region &region)
{
    const vec<tree, va_gc> &lists = *stmt_list_stack;
    unsigned depth = lists.length() - 1;
    while (lists[depth] != region.statements && depth > 0 &&
           continues(lists[depth - 1], lists[depth]))
        depth--;
    return lists[depth] == region.statements && holds(lists[depth], region.marker);
}

void open(location_t where, const clauses &given, bool is_scop)
{
    const size_t index = all_requests.size();
    all_requests.push_back({where, UNKNOWN_LOCATION, given, DECL_UID(current_function_decl)});
    tree call = add_stmt(marker_call({index, false}));
    open_regions.push_back({index, is_scop, current_function_decl, cur_stmt_list, call, 0});
}

bool is_fallthrough_attribute(tree statement)
{
    return TREE_CODE(statement) == CALL_EXPR && !CALL_EXPR_FN(statement) &&
           CALL_EXPR_IFN(statement) == IFN_FALLTHROUGH;
}

bool may_reach_end(tree statements)
{
    tree last = expr_last(statements);
    if (last && TREE_CODE(last) == BIND_EXPR)
        return may_reach_end(BIND_EXPR_BODY(last));
    return !last || (TREE_CODE(last) != BREAK_STMT && TREE_CODE(last) != CONTINUE_STMT &&
                     block_may_fallthru(last));
}

/* -Wimplicit-fallthrough must not take the marker for the last statement of a case. */
void add_end_marker(size_t index)
{
    if (!may_reach_end(cur_stmt_list))
        return;
    const tree_stmt_iterator last = tsi_last(cur_stmt_list);
    add_stmt(marker_call({index, true}));
    if (!tsi_end_p(last) && is_fallthrough_attribute(tsi_stmt(last)))
        std::swap(*tsi_stmt_ptr(last), *tsi_stmt_ptr(tsi_last(cur_stmt_list)));
}

void close(location_t where)
{
    const size_t index = open_regions.back().request;
    all_requests[index].end = where;
    add_end_marker(index);
    open_regions.pop_back();
}

location_t start_of(const open_region &region)
{
    return all_requests[region.request].start;
}

void ignore(location_t where, const char *pragma, const char *because)
{
    warn(where, std::string("c2cuda ignores this '#pragma ") + pragma + "': " + because);
}

void handle_start(cpp_reader *)
{
    const location_t where = input_location;
    if (!is_among_statements())
        return error_at(where, "%<#pragma kernel_start%> must stand inside a function");
    const clauses given = parse_clauses(where);

    if (const open_region *outer = innermost(); outer && outer->is_scop) {
        open_regions.pop_back(); /* Our own pragmas say more exactly what is wanted. */
    } else if (outer) {
        const auto_diagnostic_group group;
        error_at(where, "%<#pragma kernel_start%> inside another region");
        inform(start_of(*outer), "that region starts here");
    }
    open(where, given, false);
}

void handle_end(cpp_reader *)
{
    const location_t where = input_location;
    if (!is_among_statements())
        return error_at(where, "%<#pragma kernel_end%> must stand inside a function");
    if (tree token = NULL_TREE; pragma_lex(&token) != CPP_EOF)
        error_at(where, "%<#pragma kernel_end%> takes no clauses");

    const open_region *region = innermost();
    if (!region || region->is_scop)
        return error_at(where, "%<#pragma kernel_end%> without a %<#pragma kernel_start%>");
    if (!is_in_current_block(*region)) {
        const auto_diagnostic_group group;
        error_at(where, "%<#pragma kernel_end%> is not in the same block as its "
                        "%<#pragma kernel_start%>");
        inform(start_of(*region), "the region starts here");
    }
    close(where);
}

void handle_scop(cpp_reader *)
{
    if (!is_among_statements())
        ignore(input_location, "scop", "it is outside any function");
    else if (open_region *outer = innermost())
        outer->ignored_scops++;
    else
        open(input_location, {}, true);
}

void handle_endscop(cpp_reader *)
{
    open_region *region = is_among_statements() ? innermost() : nullptr;
    if (region && region->ignored_scops > 0) {
        region->ignored_scops--;
    } else if (region && region->is_scop && is_in_current_block(*region)) {
        close(input_location);
    } else if (region && region->is_scop) {
        ignore(input_location, "endscop", "it is not in the same block as its '#pragma scop'");
        open_regions.pop_back();
    }
}

void finish_function(void *function, void *)
{
    for (; !open_regions.empty() && open_regions.back().function == function;
         open_regions.pop_back()) {
        const open_region &region = open_regions.back();
        if (region.is_scop)
            ignore(start_of(region), "scop", "it has no '#pragma endscop'");
        else
            error_at(start_of(region), "%<#pragma kernel_start%> without a %<#pragma kernel_end%>");
    }
}

void add_pragmas(void *, void *)
{
    c_register_pragma_with_expansion(nullptr, "kernel_start", handle_start);
    c_register_pragma_with_expansion(nullptr, "kernel_end", handle_end);
    if (current_settings().takes_scop) {
        c_register_pragma_with_expansion(nullptr, "scop", handle_scop);
        c_register_pragma_with_expansion(nullptr, "endscop", handle_endscop);
    }
}

/* Defining a macro any earlier than this crashes under -g3. */
void define_macro(void *file_name, void *)
{
    static bool is_defined;
    if (is_defined || strcmp(static_cast<const char *>(file_name), _("<command-line>")) != 0 ||
        cpp_get_options(parse_in)->preprocessed)
        return;
    is_defined = true;
    cpp_define(parse_in, "__C2CUDA__");
    if (current_settings().takes_qualifiers)
        define_qualifiers();
}

} // namespace

void register_pragmas(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_REGISTER_GGC_ROOTS, nullptr,
                      const_cast<ggc_root_tab *>(roots));
    register_callback(plugin_name, PLUGIN_PRAGMAS, add_pragmas, nullptr);
    register_callback(plugin_name, PLUGIN_INCLUDE_FILE, define_macro, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_PARSE_FUNCTION, finish_function, nullptr);
}

const std::vector<request> &requests()
{
    return all_requests;
}

std::optional<size_t> add_request(request asked)
{
    const auto holds = [](const request &outer, const request &inner) {
        return is_in_order(outer.start, inner.start) && is_in_order(inner.start, outer.end);
    };
    asked.function = DECL_UID(current_function_decl);
    for (request &other : all_requests) {
        if (other.function != asked.function || other.end == UNKNOWN_LOCATION)
            continue;
        if (holds(other, asked))
            other.given.regrouped.merge(asked.given.regrouped);
        if (holds(other, asked) || holds(asked, other))
            return std::nullopt;
    }
    all_requests.push_back(asked);
    return all_requests.size() - 1;
}

bool is_in_order(location_t first, location_t second)
{
    return linemap_compare_locations(line_table, first, second) >= 0;
}

tree declare_marker(const char *name, tree type)
{
    tree decl = build_fn_decl(name, type);
    DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
    return decl;
}

tree marker_call(marker m)
{
    const location_t where = m.is_end ? all_requests[m.request].end : all_requests[m.request].start;
    /* The request would not be there when the header is loaded. */
    if (pch_file && !m.is_end)
        warn(where, "c2cuda ignores this region: it is in a precompiled header");
    if (pch_file || counts_branches())
        return build_empty_stmt(where);
    if (!marker_function)
        marker_function = declare_marker(
            "__c2cuda_marker",
            build_function_type_list(void_type_node, size_type_node, integer_type_node, NULL_TREE));
    return build_call_expr_loc(where, marker_function, 2,
                               build_int_cst(size_type_node, static_cast<HOST_WIDE_INT>(m.request)),
                               build_int_cst(integer_type_node, m.is_end ? 1 : 0));
}

std::optional<marker> as_marker(const gimple *stmt)
{
    if (!marker_function || !is_gimple_call(stmt) || gimple_call_fndecl(stmt) != marker_function)
        return std::nullopt;
    return marker{static_cast<size_t>(tree_to_uhwi(gimple_call_arg(stmt, 0))),
                  integer_onep(gimple_call_arg(stmt, 1))};
}

} // namespace c2cuda
