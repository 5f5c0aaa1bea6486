/* omp-pragma.cc: OpenMP's pragmas in a file that is built without -fopenmp.

   The answer is that of the sequential program, so of the clauses only "reduction" matters. */
#include "plugin/omp.h"

#include <tree-iterator.h>

#include "plugin/dropped.h"
#include "plugin/front-end.h"
#include "plugin/pragma.h"

namespace c2cuda
{
namespace
{

using word_list = std::vector<std::string>;

/* An "omp parallel", an "omp for", or the two in one. */
struct directive {
    location_t line;  /* That the preprocessor had reached. */
    location_t where; /* Of the macro that seems to hold the pragma, or else LINE. */
    bool is_parallel, is_loop;
    std::set<std::string> regrouped;
    tree loop = NULL_TREE;
};

/* Those that the parser has passed since it last finished a function. */
std::vector<directive> pending;

bool holds_pragma_operator(const cpp_hashnode *node)
{
    const cpp_macro *macro = cpp_user_macro_p(node) ? node->value.macro : nullptr;
    for (unsigned i = 0; macro && macro->kind == cmk_macro && i < macro->count; i++)
        if (const cpp_token &token = macro->exp.tokens[i];
            token.type == CPP_NAME && cpp_builtin_macro_p(token.val.node.node) &&
            token.val.node.node->value.builtin == BT_PRAGMA)
            return true;
    return false;
}

/* The preprocessor gives a _Pragma only the LINE that it has reached.  Return the place of the
   macro that it comes from, if there is one.  The text of a _Pragma has a buffer but no file of its
   own. */
location_t place_of_pragma(location_t line)
{
    constexpr int longest_call = 20; /* Of a macro, in lines. */
    cpp_buffer *const text = cpp_get_buffer(parse_in), *const outer = cpp_get_prev(text);
    if (!outer || cpp_get_file(outer) != cpp_get_file(text))
        return line;
    for (int i = static_cast<int>(LINEMAPS_MACRO_USED(line_table)) - 1; i >= 0; i--) {
        const line_map_macro *map = LINEMAPS_MACRO_MAP_AT(line_table, i);
        const expanded_location call = expand_location(position_of(map->start_location));
        if (call.file != LOCATION_FILE(line) || call.line + longest_call < LOCATION_LINE(line))
            break;
        if (const line_map *found = map; holds_pragma_operator(map->macro))
            return linemap_unwind_toward_expansion(line_table, map->start_location, &found);
    }
    return line;
}

/* Add the variables of the reduction clause whose words start AT, if its operator rounds. */
void add_regrouped(std::set<std::string> &names, word_list::const_iterator at,
                   word_list::const_iterator end)
{
    at = std::find(at, end, ":");
    if (at == end || (at[-1] != "+" && at[-1] != "-" && at[-1] != "*"))
        return;
    for (int depth = 0; ++at != end && (depth > 0 || *at != ")");) {
        if (depth == 0 && ISIDST(at->front()))
            names.insert(*at);
        depth += (*at == "[") - (*at == "]");
    }
}

void note_directive(location_t where, const word_list &words)
{
    const bool is_parallel = !words.empty() && words[0] == "parallel";
    const bool is_loop = words.size() > is_parallel && words[is_parallel] == "for";
    if (!is_parallel && !is_loop)
        return;
    directive noted = {where, place_of_pragma(where), is_parallel, is_loop, {}};
    for (auto at = words.begin(); (at = std::find(at, words.end(), "reduction")) != words.end();)
        add_regrouped(noted.regrouped, ++at, words.end());
    pending.push_back(noted);
}

bool holds_reals(tree type)
{
    while (POINTER_TYPE_P(type) || TREE_CODE(type) == ARRAY_TYPE)
        type = TREE_TYPE(type);
    return FLOAT_TYPE_P(type);
}

/* The parser's scopes are gone, so a name is looked up among the variables that LOOP uses. */
void permit_regrouping(clauses &given, const directive &clause, tree loop)
{
    std::set<tree> used;
    const auto add = [](tree *node, int *, void *found) {
        if (VAR_P(*node) || TREE_CODE(*node) == PARM_DECL)
            static_cast<std::set<tree> *>(found)->insert(*node);
        return NULL_TREE;
    };
    walk_tree_without_duplicates(&loop, add, &used);
    for (tree decl : used)
        if (DECL_NAME(decl) && clause.regrouped.count(IDENTIFIER_POINTER(DECL_NAME(decl))) &&
            !is_in_order(clause.where, DECL_SOURCE_LOCATION(decl)) && holds_reals(TREE_TYPE(decl)))
            given.regrouped.insert(DECL_UID(decl));
}

class function_body
{
  public:
    explicit function_body(tree decl) : nodes(located_in(DECL_SAVED_TREE(decl)))
    {
        link(&DECL_SAVED_TREE(decl), NULL_TREE);
    }

    /* Return the loop that the pragma at WHERE stands before, unless another pragma has it. */
    tree claim_loop(location_t where);

    /* Make a region of the loops of the directives from FIRST, which is parallel, to before END. */
    void mark(const directive *first, const directive *end);

  private:
    struct link_up {
        tree parent;
        tree *slot;
    };

    const std::vector<tree> nodes;
    std::map<tree, link_up> links;
    std::set<tree> claimed;

    void link(tree *slot, tree parent);
    tree statement_around(tree loop, location_t after) const;
};

void function_body::link(tree *slot, tree parent)
{
    tree node = *slot;
    if (!node || (!EXPR_P(node) && TREE_CODE(node) != STATEMENT_LIST) ||
        !links.insert({node, {parent, slot}}).second)
        return;
    if (TREE_CODE(node) == STATEMENT_LIST)
        for (tree_stmt_iterator at = tsi_start(node); !tsi_end_p(at); tsi_next(&at))
            link(tsi_stmt_ptr(at), node);
    else
        for (int i = 0; i < TREE_OPERAND_LENGTH(node); i++)
            link(&TREE_OPERAND(node, i), node);
}

tree function_body::claim_loop(location_t where)
{
    const location_t next = next_position(position_of(where), nodes);
    const auto found = std::find_if(nodes.begin(), nodes.end(), [&](tree node) {
        const location_t at = EXPR_LOCATION(node);
        return TREE_CODE(node) == FOR_STMT && position_of(at) == next && is_in_order(where, at) &&
               links.count(node) && claimed.insert(node).second;
    });
    return found == nodes.end() ? NULL_TREE : *found;
}

/* The outermost one that starts AFTER a place, short of any expression that has a value. */
tree function_body::statement_around(tree loop, location_t after) const
{
    tree found = loop;
    for (tree node = loop; node && VOID_TYPE_P(TREE_TYPE(node)); node = links.at(node).parent)
        if (EXPR_HAS_LOCATION(node) && is_in_order(after, EXPR_LOCATION(node)))
            found = node;
    return found;
}

/* The parser keeps no trace of a block without declarations, so the region of an "omp parallel"
   reaches from the statement with its first loop to that with its last. */
void function_body::mark(const directive *first, const directive *end)
{
    request asked;
    tree opening = NULL_TREE, closing = NULL_TREE;
    for (const directive *d = first; d < end; d++) {
        if (!d->loop)
            continue;
        tree statement = first->is_loop ? d->loop : statement_around(d->loop, first->where);
        opening = opening ? opening : statement;
        tree list = links.at(opening).parent;
        if (statement != opening &&
            (links.at(statement).parent != list || TREE_CODE(list) != STATEMENT_LIST))
            break;
        closing = statement;
        permit_regrouping(asked.given, *first, d->loop);
        permit_regrouping(asked.given, *d, d->loop);
    }
    if (!opening)
        return;

    asked.start = asked.end = first->where;
    for (tree node : located_in(closing))
        if (is_in_order(asked.end, EXPR_LOCATION(node)))
            asked.end = EXPR_LOCATION(node);
    asked.is_openmp = true;
    if (const std::optional<size_t> index = add_request(asked)) {
        tree *const before = links.at(opening).slot, *const after = links.at(closing).slot;
        *before = build2(COMPOUND_EXPR, void_type_node, marker_call({*index, false}), *before);
        *after = build2(COMPOUND_EXPR, void_type_node, *after, marker_call({*index, true}));
    }
}

void mark_regions(void *function, void *)
{
    tree decl = static_cast<tree>(function);
    std::vector<directive> own = std::exchange(pending, {});
    const auto is_earlier = [&](const directive &d) {
        return std::max(position_of(d.where), d.line) < position_of(DECL_SOURCE_LOCATION(decl));
    };
    own.erase(std::remove_if(own.begin(), own.end(), is_earlier), own.end());
    if (own.empty())
        return;

    function_body body(decl);
    for (directive &d : own) {
        d.loop = d.is_loop ? body.claim_loop(d.where) : NULL_TREE;
        /* The macro may have ended before a _Pragma that stands by itself. */
        if (d.is_loop && !d.loop)
            d.loop = body.claim_loop(d.where = d.line);
    }
    const auto is_parallel = [](const directive &d) { return d.is_parallel; };
    const directive *const end = own.data() + own.size();
    for (const directive &d : own)
        if (d.is_parallel)
            body.mark(&d, d.is_loop ? &d + 1 : std::find_if(&d + 1, end, is_parallel));
}

} // namespace

void register_omp_pragmas(const char *plugin_name)
{
    /* llc's "result" says what each iteration stores, which the passes find out. */
    watch_pragma(plugin_name, "llc", [](location_t, const word_list &) {});
    if (flag_openmp)
        return;
    watch_pragma(plugin_name, "omp", note_directive);
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, mark_regions, nullptr);
}

} // namespace c2cuda
