/* The three words are conditional macros, as "vector" is on PowerPC: the preprocessor asks before
   it expands one, "#ifdef" does not see them, and a program may define its own.  Only the tokens
   that follow decide, so a run that only preprocesses gives the same result. */
#include "plugin/qualifiers.h"

#include "plugin/front-end.h"

namespace c2cuda
{
namespace
{

const char *const nothing = "__c2cuda_nothing", *const staged = "__c2cuda_staged";

cpp_hashnode *(*on_other_macro)(cpp_reader *, const cpp_token *);

cpp_hashnode *node_for(const char *name)
{
    return cpp_lookup(parse_in, reinterpret_cast<const unsigned char *>(name), strlen(name));
}

/* The tokens that are still to come, as they are written. */
class lookahead
{
  public:
    lookahead()
    {
        advance();
    }

    void advance()
    {
        do
            token = cpp_peek_token(parse_in, index++);
        while (token->type == CPP_PADDING || token->type == CPP_COMMENT);
    }

    bool is(cpp_ttype type) const
    {
        return token->type == type;
    }

    /* Empty unless it is a name or a keyword. */
    std::string word() const
    {
        return is(CPP_NAME) ? reinterpret_cast<const char *>(NODE_NAME(token->val.node.node)) : "";
    }

    /* Is it one of KEYWORDS, with or without GCC's underscores? */
    bool is_among(const std::vector<std::string> &keywords) const
    {
        return std::any_of(keywords.begin(), keywords.end(), [&](const std::string &k) {
            return word() == k || word() == "__" + k || word() == "__" + k + "__";
        });
    }

  private:
    const cpp_token *token = nullptr;
    int index = 0;
};

/* Do a type and a declarator come NEXT?  They cannot if the word before is a variable, a member,
   a tag or a type. */
bool is_before_declaration(lookahead &next)
{
    while (next.is_among({"const", "volatile", "static", "extern", "register", "auto", "typedef",
                          "_Thread_local", "thread_local", "__thread"}))
        next.advance();
    if (next.is_among({"void", "char", "short", "int", "long", "signed", "unsigned", "float",
                       "double", "struct", "union", "enum", "typeof", "_Complex", "_Atomic",
                       "_Alignas", "alignas"}))
        return true;
    if (!next.is(CPP_NAME) || next.is_among({"asm", "attribute"}))
        return false;

    /* That name is a type if a declarator follows it. */
    next.advance();
    if (!next.is(CPP_OPEN_PAREN))
        return next.is(CPP_MULT) || (next.is(CPP_NAME) && !next.is_among({"asm", "attribute"}));
    next.advance();
    return next.is(CPP_MULT);
}

cpp_hashnode *choose_expansion(cpp_reader *reader, const cpp_token *token)
{
    const cpp_hashnode *word = token->val.node.node;
    const bool is_shared = word == node_for("shared");
    const bool is_prefix = is_shared || word == node_for("local");
    if (!is_prefix && word != node_for("kernel"))
        return on_other_macro ? on_other_macro(reader, token) : nullptr;

    lookahead next;
    if (is_prefix && next.word() != "kernel")
        return nullptr;
    if (is_prefix)
        next.advance();
    return is_before_declaration(next) ? node_for(is_shared ? staged : nothing) : nullptr;
}

/* The name that the lifter looks for is one that no program can spell. */
tree mark_shared(tree *decl, tree, tree, int, bool *is_left_out)
{
    *is_left_out = true;
    if (DECL_P(*decl))
        DECL_ATTRIBUTES(*decl) =
            tree_cons(get_identifier("c2cuda shared"), NULL_TREE, DECL_ATTRIBUTES(*decl));
    return NULL_TREE;
}

void add_attribute(void *, void *)
{
    static const attribute_spec spec = {"c2cuda_shared", 0,     0,           false,  false,
                                        false,           false, mark_shared, nullptr};
    register_attribute(&spec);
}

} // namespace

void register_qualifiers(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ATTRIBUTES, add_attribute, nullptr);
}

void define_qualifiers()
{
    /* Under -dD the definitions would be printed, and then be read back as ordinary ones. */
    cpp_callbacks &callbacks = *cpp_get_callbacks(parse_in);
    const auto on_define = std::exchange(callbacks.define, nullptr);
    cpp_define(parse_in, (std::string(nothing) + "=").c_str());
    cpp_define(parse_in, (std::string(staged) + "=__attribute__((__c2cuda_shared__))").c_str());
    for (const std::string word : {"kernel", "local", "shared"}) {
        if (cpp_macro_p(node_for(word.c_str())))
            continue;
        cpp_define(parse_in, std::string(word).append("=").append(word).c_str());
        node_for(word.c_str())->flags |= NODE_CONDITIONAL;
    }
    callbacks.define = on_define;
    on_other_macro = std::exchange(callbacks.macro_to_expand, choose_expansion);
}

} // namespace c2cuda
