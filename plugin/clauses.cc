#include "plugin/clauses.h"

#include "plugin/front-end.h"
#include "plugin/settings.h"

namespace c2cuda
{
namespace
{

/* CUDA's limits on a thread block. */
constexpr int most_threads = 1024, most_layers = 64, most_dimensions = 3;

/* Each step returns false after reporting an error. */
class clause_parser
{
  public:
    explicit clause_parser(location_t pragma) : pragma(pragma), where(pragma)
    {
        advance();
    }

    clauses parse()
    {
        while (kind != CPP_EOF && clause())
            accept(CPP_COMMA);
        return result;
    }

  private:
    const location_t pragma;
    location_t where; /* Of the current token. */
    cpp_ttype kind = CPP_EOF;
    tree token = NULL_TREE;
    clauses result;

    void advance()
    {
        kind = pragma_lex(&token, &where);
        /* The end of the line, a macro's body and the text of a _Pragma all lie elsewhere. */
        if (kind == CPP_EOF || from_macro_expansion_at(where) ||
            LOCATION_LINE(where) != LOCATION_LINE(pragma))
            where = pragma;
    }

    bool accept(cpp_ttype wanted)
    {
        if (kind != wanted)
            return false;
        advance();
        return true;
    }

    bool expected(const char *what, const char *clause_name) const
    {
        error_at(where, "expected %s in the %qs clause", what, clause_name);
        return false;
    }

    bool require(cpp_ttype wanted, const char *spelling, const char *clause_name)
    {
        if (accept(wanted))
            return true;
        error_at(where, "expected %qs in the %qs clause", spelling, clause_name);
        return false;
    }

    std::string word() const
    {
        return kind == CPP_NAME ? IDENTIFIER_POINTER(token) : "";
    }

    bool clause();
    bool first_use(bool is_repeated);
    bool reduction();
    bool reduction_item();
    tree variable();
    tree member(tree type, std::string &spelling);
    bool section();
    bool target();
    bool block();
    std::optional<HOST_WIDE_INT> constant() const;
};

bool clause_parser::clause()
{
    const std::string name = word();
    if (name == "reduction")
        return first_use(false) && reduction();
    if (name == "target")
        return first_use(result.preferred != ir::C2CUDA_TARGET_AUTO) && target();
    if (name == "block")
        return first_use(!result.block.empty()) && block();
    if (name == "independent")
        return result.independent = first_use(result.independent);

    if (name.empty())
        error_at(where, "expected a clause after %<#pragma kernel_start%>");
    else
        error_at(where, "unknown clause %qs%s", name.c_str(),
                 suggestion(name, {"reduction", "independent", "target", "block"}).c_str());
    return false;
}

/* Consume the name of a clause. */
bool clause_parser::first_use(bool is_repeated)
{
    if (is_repeated)
        error_at(where, "more than one %qE clause", token);
    advance();
    return !is_repeated;
}

bool clause_parser::reduction()
{
    static const std::set<cpp_ttype> operators = {CPP_PLUS, CPP_MINUS, CPP_MULT,    CPP_AND,
                                                  CPP_OR,   CPP_XOR,   CPP_AND_AND, CPP_OR_OR};
    if (!require(CPP_OPEN_PAREN, "(", "reduction"))
        return false;
    if (!operators.count(kind) && word() != "min" && word() != "max")
        return expected("one of + - * & | ^ && || min max", "reduction");
    advance();
    if (!require(CPP_COLON, ":", "reduction"))
        return false;
    do {
        if (!reduction_item())
            return false;
    } while (accept(CPP_COMMA));
    return require(CPP_CLOSE_PAREN, ")", "reduction");
}

bool has_elements(tree type)
{
    return POINTER_TYPE_P(type) || TREE_CODE(type) == ARRAY_TYPE;
}

/* An array of structures counts, since a clause cannot name one member of them all. */
bool holds_numbers(tree type)
{
    const bool is_array = has_elements(type);
    while (has_elements(type))
        type = TREE_TYPE(type);
    return INTEGRAL_TYPE_P(type) || FLOAT_TYPE_P(type) ||
           (is_array && TREE_CODE(type) == RECORD_TYPE);
}

/* The member NAME of TYPE or of an anonymous member of that, or null. */
tree find_field(tree type, tree name)
{
    if (!RECORD_OR_UNION_TYPE_P(type))
        return NULL_TREE;
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
        if (DECL_NAME(field) == name)
            return field;
        if (tree inner = DECL_NAME(field) ? NULL_TREE : find_field(TREE_TYPE(field), name))
            return inner;
    }
    return NULL_TREE;
}

/* A variable, any members, and any subscripts or sections, which stand for the whole array. */
bool clause_parser::reduction_item()
{
    const location_t start = where;
    std::string spelling = word();
    tree decl = variable();
    while (decl && (kind == CPP_DOT || kind == CPP_DEREF))
        decl = member(TREE_TYPE(decl), spelling);
    if (!decl)
        return false;

    const bool is_member = TREE_CODE(decl) == FIELD_DECL;
    if ((!VAR_P(decl) && TREE_CODE(decl) != PARM_DECL && !is_member) ||
        !holds_numbers(TREE_TYPE(decl))) {
        error_at(start, "%qs in the %qs clause is not a numeric variable or array",
                 spelling.c_str(), "reduction");
        return false;
    }
    const bool is_new = is_member ? result.regrouped_members.insert(spelling).second
                                  : result.regrouped.insert(DECL_UID(decl)).second;
    if (!is_new && kind != CPP_OPEN_SQUARE) {
        error_at(start, "%qs appears more than once in %qs clauses", spelling.c_str(), "reduction");
        return false;
    }
    for (tree type = TREE_TYPE(decl); kind == CPP_OPEN_SQUARE; type = TREE_TYPE(type)) {
        if (!has_elements(type))
            return expected("an array before a subscript", "reduction");
        if (!section())
            return false;
    }
    return true;
}

tree clause_parser::variable()
{
    if (kind != CPP_NAME) {
        expected("a variable", "reduction");
        return NULL_TREE;
    }
    tree decl = lookup_name(token);
    if (!decl || decl == error_mark_node) {
        error_at(where, "%qE in the %qs clause is not declared", token, "reduction");
        return NULL_TREE;
    }
    advance();
    return decl;
}

/* Parse ".name" or "->name" after something of TYPE, and add it to the SPELLING of that. */
tree clause_parser::member(tree type, std::string &spelling)
{
    const bool is_arrow = kind == CPP_DEREF;
    advance();
    spelling += (is_arrow ? "->" : ".") + word();
    tree field = kind == CPP_NAME && is_arrow == POINTER_TYPE_P(type)
                     ? find_field(is_arrow ? TREE_TYPE(type) : type, token)
                     : NULL_TREE;
    if (!field)
        error_at(where, "%qs in the %qs clause is not a member of a structure", spelling.c_str(),
                 "reduction");
    advance();
    return field;
}

/* Its bounds do not matter: the passes find out which elements are used. */
bool clause_parser::section()
{
    int depth = 0;
    do {
        if (kind == CPP_EOF)
            return require(CPP_CLOSE_SQUARE, "]", "reduction");
        depth += (kind == CPP_OPEN_SQUARE) - (kind == CPP_CLOSE_SQUARE);
        advance();
    } while (depth > 0);
    return true;
}

bool clause_parser::target()
{
    static const std::map<std::string, ir::c2cuda_target> targets = {
        {"cuda", ir::C2CUDA_TARGET_CUDA},
        {"opencl", ir::C2CUDA_TARGET_OPENCL},
        {"cpu", ir::C2CUDA_TARGET_CPU}};
    if (!require(CPP_OPEN_PAREN, "(", "target"))
        return false;
    if (kind != CPP_NAME)
        return expected("cuda, opencl or cpu", "target");
    const auto found = targets.find(word());
    if (found == targets.end()) {
        error_at(where, "unknown target %qE%s", token,
                 suggestion(word(), {"cuda", "opencl", "cpu"}).c_str());
        return false;
    }
    result.preferred = found->second;
    advance();
    return require(CPP_CLOSE_PAREN, ")", "target");
}

/* The value of the current token, if it is an integer or an enumeration constant. */
std::optional<HOST_WIDE_INT> clause_parser::constant() const
{
    tree value = kind == CPP_NUMBER ? token : NULL_TREE;
    tree decl = kind == CPP_NAME ? lookup_name(token) : NULL_TREE;
    if (decl && TREE_CODE(decl) == CONST_DECL)
        value = DECL_INITIAL(decl);
    if (!value || !tree_fits_shwi_p(value))
        return std::nullopt;
    return tree_to_shwi(value);
}

bool clause_parser::block()
{
    if (!require(CPP_OPEN_PAREN, "(", "block"))
        return false;
    int threads = 1;
    do {
        const HOST_WIDE_INT size = constant().value_or(0);
        if (size <= 0)
            return expected("a positive integer constant", "block");
        if (result.block.size() == most_dimensions)
            return expected("at most three sizes", "block");
        if (size > most_threads / threads)
            return expected("at most 1024 threads in all", "block");
        if (result.block.size() == most_dimensions - 1 && size > most_layers)
            return expected("a third size of at most 64", "block");
        result.block.push_back(static_cast<int>(size));
        threads *= result.block.back();
        advance();
    } while (accept(CPP_COMMA));
    result.block.resize(most_dimensions, 1);
    return require(CPP_CLOSE_PAREN, ")", "block");
}

void add_array_pointers(std::set<unsigned> &regrouped, tree scope)
{
    for (tree decl = BLOCK_VARS(scope); decl; decl = DECL_CHAIN(decl)) {
        if (!VAR_P(decl) || !DECL_HAS_VALUE_EXPR_P(decl) || !regrouped.count(DECL_UID(decl)))
            continue;
        tree value = DECL_VALUE_EXPR(decl);
        if ((INDIRECT_REF_P(value) || TREE_CODE(value) == MEM_REF) &&
            DECL_P(TREE_OPERAND(value, 0)))
            regrouped.insert(DECL_UID(TREE_OPERAND(value, 0)));
    }
    for (tree inner = BLOCK_SUBBLOCKS(scope); inner; inner = BLOCK_CHAIN(inner))
        add_array_pointers(regrouped, inner);
}

} // namespace

clauses with_array_pointers(clauses given)
{
    add_array_pointers(given.regrouped, DECL_INITIAL(cfun->decl));
    return given;
}

clauses parse_clauses(location_t where)
{
    return clause_parser(where).parse();
}

} // namespace c2cuda
