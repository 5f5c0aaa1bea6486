#include "plugin/unroll.h"

#include "plugin/dropped.h"
#include "plugin/front-end.h"

namespace c2cuda
{
namespace
{

using factor = decltype(loop::unroll);
constexpr factor fully = USHRT_MAX;

/* Those that the parser has passed since it last finished a function. */
std::vector<std::pair<location_t, factor>> unplaced;
/* By each place in the condition of a loop, since its tests get those places. */
std::map<location_t, factor> factors;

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

void note_pragma(location_t where, const std::vector<std::string> &all)
{
    std::vector<std::string> words;
    std::copy_if(all.begin(), all.end(), std::back_inserter(words),
                 [](const std::string &word) { return word != "(" && word != ")"; });
    if (words.empty())
        unplaced.emplace_back(where, fully);
    else if (const auto count = words.size() == 1 ? value_of(words[0]) : 0; count && count < fully)
        unplaced.emplace_back(where, count);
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

/* The loop among NODES that nothing separates from the pragma at WHERE, or null. */
tree loop_after(location_t where, const std::vector<tree> &nodes)
{
    const location_t next = next_position(where, nodes);
    const auto found = std::find_if(nodes.begin(), nodes.end(), [&](tree node) {
        return condition_of(node) && position_of(EXPR_LOCATION(node)) == next;
    });
    return found == nodes.end() ? NULL_TREE : *found;
}

void find_loops(void *function, void *)
{
    if (unplaced.empty())
        return;
    tree decl = static_cast<tree>(function);
    const std::vector<tree> nodes = located_in(DECL_SAVED_TREE(decl));
    const location_t start = position_of(DECL_SOURCE_LOCATION(decl));
    for (const auto &[where, count] : unplaced) {
        tree statement = where > start ? loop_after(where, nodes) : NULL_TREE;
        if (!statement)
            continue;
        factors[get_pure_location(EXPR_LOCATION(statement))] = count;
        for (tree part : located_in(condition_of(statement)))
            factors[get_pure_location(EXPR_LOCATION(part))] = count;
    }
    if (!decl_function_context(decl))
        unplaced.clear();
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
    watch_pragma(plugin_name, "unroll", note_pragma);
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
