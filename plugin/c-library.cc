#include "plugin/c-library.h"

#include "plugin/system.h"

namespace c2cuda
{
namespace
{

// clang-format off
constexpr library_function functions[] = {
    {"printf", ir::CALLEE_OUTPUT, "f"},            {"__printf_chk", ir::CALLEE_OUTPUT, "-f"},
    {"fprintf", ir::CALLEE_OUTPUT, "-f"},          {"__fprintf_chk", ir::CALLEE_OUTPUT, "--f"},
    {"dprintf", ir::CALLEE_OUTPUT, "-f"},          {"__dprintf_chk", ir::CALLEE_OUTPUT, "--f"},
    {"putchar", ir::CALLEE_OUTPUT, "-"},           {"putchar_unlocked", ir::CALLEE_OUTPUT, "-"},
    {"putc", ir::CALLEE_OUTPUT, "--"},             {"putc_unlocked", ir::CALLEE_OUTPUT, "--"},
    {"fputc", ir::CALLEE_OUTPUT, "--"},            {"fputc_unlocked", ir::CALLEE_OUTPUT, "--"},
    {"fputs", ir::CALLEE_OUTPUT, "s-"},            {"fputs_unlocked", ir::CALLEE_OUTPUT, "s-"},
    {"fwrite", ir::CALLEE_OUTPUT, "b---"},         {"fwrite_unlocked", ir::CALLEE_OUTPUT, "b---"},
    {"puts", ir::CALLEE_OUTPUT, "s"},              {"fflush", ir::CALLEE_OUTPUT, "-"},

    {"abort", ir::CALLEE_FAILURE, ""},             {"__assert_fail", ir::CALLEE_FAILURE, "ss-s"},
    {"exit", ir::CALLEE_FAILURE, "-"},             {"quick_exit", ir::CALLEE_FAILURE, "-"},
    {"_exit", ir::CALLEE_FAILURE, "-"},            {"_Exit", ir::CALLEE_FAILURE, "-"},
    {"errx", ir::CALLEE_FAILURE, "-f"},

    {"strlen", ir::CALLEE_PURE, "s"},              {"strnlen", ir::CALLEE_PURE, "s-"},
    {"strcmp", ir::CALLEE_PURE, "ss"},             {"strncmp", ir::CALLEE_PURE, "ss-"},
    {"strchr", ir::CALLEE_PURE, "s-"},             {"strrchr", ir::CALLEE_PURE, "s-"},
    {"strspn", ir::CALLEE_PURE, "ss"},             {"strcspn", ir::CALLEE_PURE, "ss"},
    {"strstr", ir::CALLEE_PURE, "ss"},             {"strpbrk", ir::CALLEE_PURE, "ss"},
    {"memcmp", ir::CALLEE_PURE, "bb-"},            {"memchr", ir::CALLEE_PURE, "b--"},
    {"atoi", ir::CALLEE_PURE, "s"},                {"atol", ir::CALLEE_PURE, "s"},
};
// clang-format on

argument_use use_of_conversion(char conversion, bool is_long)
{
    if (conversion == 's' || conversion == 'S')
        return is_long || conversion == 'S' ? USE_BYTES : USE_TEXT;
    if (conversion == 'n')
        return USE_STORE;
    return strchr("diouxXbBeEfFgGaAcCp", conversion) ? USE_VALUE : USE_UNKNOWN;
}

} // namespace

std::string function_name(tree decl)
{
    const std::string prefix = "__builtin_", name = IDENTIFIER_POINTER(DECL_NAME(decl));
    return starts_with(name, prefix) ? name.substr(prefix.size()) : name;
}

bool is_library_function(tree decl)
{
    if (!DECL_EXTERNAL(decl) || !(fndecl_built_in_p(decl) || DECL_IN_SYSTEM_HEADER(decl)))
        return false;
    /* A builtin that GCC has put in has a declaration of its own. */
    const symtab_node *node = symtab_node::get_for_asmname(DECL_ASSEMBLER_NAME(decl));
    for (; node; node = node->next_sharing_asm_name)
        if (node->definition && !DECL_EXTERNAL(node->decl))
            return false;
    return true;
}

const library_function *library_function_of(const gcall *call)
{
    tree decl = gimple_call_fndecl(call);
    if (!decl || !is_library_function(decl))
        return nullptr;
    const std::string name = function_name(decl);
    for (const library_function &function : functions)
        if (name == function.name && gimple_call_num_args(call) >= strlen(function.uses))
            return &function;
    return nullptr;
}

ir::why library_state_of(tree decl)
{
    const std::set<std::string> generators = {"rand",    "srand",   "random",  "srandom",
                                              "drand48", "lrand48", "mrand48", "srand48"};
    const std::set<std::string> keepers = {"strtok",    "lgamma", "lgammaf", "lgammal", "gmtime",
                                           "localtime", "ctime",  "asctime", "strerror"};
    if (!is_library_function(decl))
        return ir::WHY_NONE;
    if (generators.count(function_name(decl)))
        return ir::WHY_RANDOM;
    return keepers.count(function_name(decl)) ? ir::WHY_HIDDEN_STATE : ir::WHY_NONE;
}

format parse_format(const char *text)
{
    format found = {"", text == nullptr};
    while (text && (text = strchr(text, '%'))) {
        const std::string details(text + 1, strspn(text + 1, "-+ #'I0123456789.*hlLqjzZt"));
        text += 1 + details.size();
        const char conversion = *text++;
        const argument_use use =
            use_of_conversion(conversion, details.find('l') != std::string::npos);
        found.uses.append(std::count(details.begin(), details.end(), '*'), USE_VALUE);
        if (conversion == 'm')
            found.reads_errno = true;
        else if (conversion && use != USE_UNKNOWN)
            found.uses.push_back(use);
        else if (conversion != '%') /* The arguments may have numbers, as in "%2$s". */
            return {"", true};
    }
    return found;
}

} // namespace c2cuda
