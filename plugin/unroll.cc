/* A registered pragma is a token for the parser, which rejects it in many places where GCC ignores
   an unknown one.  So this one stays unknown: it is noted as the preprocessor drops it, and finds
   its loop by its place in the file. */
#include "plugin/unroll.h"

#include "plugin/front-end.h"

namespace c2cuda
{
namespace
{

using factor = decltype(loop::unroll);
constexpr factor fully = USHRT_MAX;
constexpr int deepest_macro = 8;

/* Those that the parser has passed since it last finished a function. */
std::vector<std::pair<location_t, factor>> pending;
/* By each place in the condition of a loop, since its tests get those places. */
std::map<location_t, factor> factors;

void (*on_other_pragma)(cpp_reader *, location_t);

/* Add TOKEN to WORDS, with macros expanded and without parentheses. */
void add_words(std::vector<std::string> &words, const cpp_token &token, int depth)
{
    if (token.type == CPP_NAME && depth < deepest_macro && cpp_user_macro_p(token.val.node.node)) {
        const cpp_macro *macro = token.val.node.node->value.macro;
        if (macro && macro->kind == cmk_macro && !macro->fun_like) {
            for (unsigned i = 0; i < macro->count; i++)
                add_words(words, macro->exp.tokens[i], depth + 1);
            return;
        }
    }
    if (token.type != CPP_OPEN_PAREN && token.type != CPP_CLOSE_PAREN)
        words.emplace_back(reinterpret_cast<const char *>(cpp_token_as_text(parse_in, &token)));
}

/* The value of WORD if it is an integer or an enumeration constant, and otherwise 0. */
unsigned HOST_WIDE_INT value_of(const std::string &word)
{
    if (ISDIGIT(word[0])) {
        char *suffix = nullptr;
        const unsigned long number = strtoul(word.c_str(), &suffix, 0);
        return suffix[strspn(suffix, "uUlL")] ? 0 : number;
    }
    tree decl = lookup_name(get_identifier(word.c_str()));
    return decl && TREE_CODE(decl) == CONST_DECL && tree_fits_uhwi_p(DECL_INITIAL(decl))
               ? tree_to_uhwi(DECL_INITIAL(decl))
               : 0;
}

void note_pragma(cpp_reader *reader, location_t where)
{
    const cpp_token *name = cpp_peek_token(reader, 0);
    if (name->type != CPP_NAME ||
        strcmp(reinterpret_cast<const char *>(NODE_NAME(name->val.node.node)), "unroll") != 0) {
        if (on_other_pragma)
            on_other_pragma(reader, where);
        return;
    }

    std::vector<std::string> words;
    cpp_get_token(reader);
    for (const cpp_token *t = cpp_get_token(reader); t->type != CPP_EOF; t = cpp_get_token(reader))
        add_words(words, *t, 0);
    if (words.empty())
        pending.emplace_back(where, fully);
    else if (const auto count = words.size() == 1 ? value_of(words[0]) : 0; count && count < fully)
        pending.emplace_back(where, count);
}

void watch_pragmas(void *, void *)
{
    if (!flag_preprocess_only)
        on_other_pragma = std::exchange(cpp_get_callbacks(parse_in)->def_pragma, note_pragma);
}

/* The expressions and statements in BODY that have places, each before those inside it. */
std::vector<tree> located_in(tree body)
{
    std::vector<tree> found;
    const auto add = [](tree *node, int *, void *nodes) {
        if (EXPR_HAS_LOCATION(*node))
            static_cast<std::vector<tree> *>(nodes)->push_back(*node);
        return NULL_TREE;
    };
    walk_tree_without_duplicates(&body, add, &found);
    return found;
}

/* Null unless STATEMENT is a loop that has one. */
tree condition_of(tree statement)
{
    if (TREE_CODE(statement) == FOR_STMT)
        return FOR_COND(statement);
    if (TREE_CODE(statement) == WHILE_STMT)
        return WHILE_COND(statement);
    return TREE_CODE(statement) == DO_STMT ? DO_COND(statement) : NULL_TREE;
}

/* These grow along the file. */
location_t position_of(tree node)
{
    return get_pure_location(expansion_point_location(EXPR_LOCATION(node)));
}

/* The loop among NODES that nothing separates from the pragma at WHERE, or null. */
tree loop_after(location_t where, const std::vector<tree> &nodes)
{
    location_t next = UNKNOWN_LOCATION;
    for (tree node : nodes)
        if (const location_t at = position_of(node); at >= where && (!next || at < next))
            next = at;
    const auto found = std::find_if(nodes.begin(), nodes.end(), [&](tree node) {
        return condition_of(node) && position_of(node) == next;
    });
    return found == nodes.end() ? NULL_TREE : *found;
}

void find_loops(void *function, void *)
{
    if (pending.empty())
        return;
    tree decl = static_cast<tree>(function);
    const std::vector<tree> nodes = located_in(DECL_SAVED_TREE(decl));
    const location_t start =
        get_pure_location(expansion_point_location(DECL_SOURCE_LOCATION(decl)));
    for (const auto &[where, count] : pending) {
        tree statement = where > start ? loop_after(where, nodes) : NULL_TREE;
        if (!statement)
            continue;
        factors[get_pure_location(EXPR_LOCATION(statement))] = count;
        for (tree part : located_in(condition_of(statement)))
            factors[get_pure_location(EXPR_LOCATION(part))] = count;
    }
    if (!decl_function_context(decl))
        pending.clear();
}

/* GCC's own test of this needs a current function. */
bool leaves_loop(basic_block bb)
{
    bool leaves = false;
    for (edge e : bb->succs)
        leaves |= find_common_loop(bb->loop_father, e->dest->loop_father) != bb->loop_father;
    return leaves;
}

/* Call CHANGE with each loop of the file that has the pragma, and what that asks for. */
template <typename Change> void for_each_loop(Change change)
{
    cgraph_node *node = nullptr;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
        basic_block bb = nullptr;
        FOR_EACH_BB_FN (bb, DECL_STRUCT_FUNCTION(node->decl)) {
            const gcond *test = safe_dyn_cast<gcond *>(gsi_stmt(gsi_last_bb(bb)));
            const auto asked =
                test ? factors.find(get_pure_location(gimple_location(test))) : factors.end();
            if (asked != factors.end() && leaves_loop(bb))
                change(*bb->loop_father, asked->second);
        }
    }
}

} // namespace

void register_unroll_pragma(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PRAGMAS, watch_pragmas, nullptr);
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, find_loops, nullptr);
}

unroll_scope::unroll_scope()
{
    for_each_loop(
        [](class loop &loop, factor count) { loop.unroll = loop.unroll ? loop.unroll : count; });
}

unroll_scope::~unroll_scope()
{
    for_each_loop([](class loop &loop, factor count) {
        loop.unroll = loop.unroll == count ? 0 : loop.unroll;
    });
}

} // namespace c2cuda
