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
    bool reduction_variable();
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
        if (!reduction_variable())
            return false;
    } while (accept(CPP_COMMA));
    return require(CPP_CLOSE_PAREN, ")", "reduction");
}

bool holds_numbers(tree type)
{
    while (POINTER_TYPE_P(type) || TREE_CODE(type) == ARRAY_TYPE)
        type = TREE_TYPE(type);
    return INTEGRAL_TYPE_P(type) || FLOAT_TYPE_P(type);
}

bool clause_parser::reduction_variable()
{
    if (kind != CPP_NAME)
        return expected("a variable", "reduction");
    tree decl = lookup_name(token);
    if (!decl || decl == error_mark_node) {
        error_at(where, "%qE in the %qs clause is not declared", token, "reduction");
        return false;
    }
    if ((!VAR_P(decl) && TREE_CODE(decl) != PARM_DECL) || !holds_numbers(TREE_TYPE(decl))) {
        error_at(where, "%qE in the %qs clause is not a numeric variable or array", token,
                 "reduction");
        return false;
    }
    if (!result.regrouped.insert(DECL_UID(decl)).second) {
        error_at(where, "%qE appears more than once in %qs clauses", token, "reduction");
        return false;
    }
    advance();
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

} // namespace

clauses parse_clauses(location_t where)
{
    return clause_parser(where).parse();
}

} // namespace c2cuda
