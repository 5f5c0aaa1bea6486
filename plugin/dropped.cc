#include "plugin/dropped.h"

#include "plugin/front-end.h"
#include "plugin/near-miss.h"

namespace c2cuda
{
namespace
{

constexpr int deepest_macro = 8;

std::map<std::string, pragma_watcher> watchers;
void (*on_other_pragma)(cpp_reader *, location_t);

std::string text_of(const cpp_token &token)
{
    return reinterpret_cast<const char *>(cpp_token_as_text(parse_in, &token));
}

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
    words.push_back(text_of(token));
}

void note_pragma(cpp_reader *reader, location_t where)
{
    const cpp_token *name = cpp_peek_token(reader, 0);
    const auto watcher = name->type == CPP_NAME ? watchers.find(text_of(*name)) : watchers.end();
    if (watcher == watchers.end()) {
        if (!warn_if_near_miss(reader) && on_other_pragma)
            on_other_pragma(reader, where);
        return;
    }

    std::vector<std::string> words;
    cpp_get_token(reader);
    for (const cpp_token *t = cpp_get_token(reader); t->type != CPP_EOF; t = cpp_get_token(reader))
        add_words(words, *t, 0);
    watcher->second(where, words);
}

void start_watching(void *, void *)
{
    if (!flag_preprocess_only)
        on_other_pragma = std::exchange(cpp_get_callbacks(parse_in)->def_pragma, note_pragma);
}

} // namespace

void watch_pragma(const char *plugin_name, const char *name, pragma_watcher watcher)
{
    if (watchers.empty())
        register_callback(plugin_name, PLUGIN_PRAGMAS, start_watching, nullptr);
    watchers[name] = watcher;
}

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

location_t position_of(location_t where)
{
    return get_pure_location(expansion_point_location(where));
}

location_t next_position(location_t where, const std::vector<tree> &nodes)
{
    location_t next = UNKNOWN_LOCATION;
    for (tree node : nodes)
        if (const location_t at = position_of(EXPR_LOCATION(node));
            at >= where && (!next || at < next))
            next = at;
    return next;
}

} // namespace c2cuda
