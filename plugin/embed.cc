/* The child's assembly shares a file with this compiler's, and under LTO with that of other units.
   So its local names get the unit's tag, and what describes a whole file is dropped. */
#include "plugin/embed.h"

#include "plugin/system.h"

namespace c2cuda
{
namespace
{

/* The parent's debugging information claims all of its .text and .text.unlikely. */
const char own_suffix[] = ".c2cuda";

bool is_name_char(char c)
{
    const bool is_utf8 = static_cast<unsigned char>(c) > SCHAR_MAX;
    return ISIDNUM(c) || c == '.' || is_utf8;
}

/* In Intel's syntax, newer versions of GCC put symbols in quotes. */
std::string without_quotes(std::string text)
{
    text.erase(std::remove(text.begin(), text.end(), '"'), text.end());
    return text;
}

/* The first two words of a line, without quotes.  Either may be empty. */
struct line_start {
    std::string first, second;

    explicit line_start(const std::string &line)
    {
        const char *at = line.c_str();
        for (std::string *word : {&first, &second}) {
            at += strspn(at, " \t");
            word->assign(at, strcspn(at, " \t,"));
            at += word->size();
            *word = without_quotes(*word);
        }
    }

    bool changes_section() const
    {
        return first == ".section" || first == ".text" || first == ".data" || first == ".bss";
    }
};

/* The symbols that GCC made up, such as "CSWTCH.3", which it could make up again. */
std::set<std::string> invented_symbols(const std::vector<std::string> &lines, const char *tag)
{
    std::set<std::string> names;
    for (const std::string &line : lines) {
        const line_start start(line);
        std::string name;
        if (start.first == ".local" || start.first == ".set")
            name = start.second;
        else if (!start.first.empty() && start.first.back() == ':')
            name = start.first.substr(0, start.first.size() - 1);
        if (name.find('.', 1) != std::string::npos && name.find(tag) == std::string::npos)
            names.insert(name);
    }
    return names;
}

/* The length of the string literal, name or other character at the start of TEXT. */
size_t token_length(const char *text)
{
    size_t length = 1;
    if (*text == '"') {
        while (text[length] && text[length] != '"')
            length += text[length] == '\\' && text[length + 1] ? 2 : 1;
        return length + (text[length] ? 1 : 0);
    }
    while (is_name_char(*text) && is_name_char(text[length]))
        length++;
    return length;
}

std::string with_own_names(const std::string &line, const std::set<std::string> &invented,
                           const char *tag)
{
    std::string renamed;
    for (size_t at = 0; at < line.size();) {
        const std::string token = line.substr(at, token_length(&line[at]));
        at += token.size();
        renamed += token;
        if (starts_with(token, ".L") || invented.count(token))
            renamed.append(".").append(tag);
        else if (token == ".text.unlikely")
            renamed += own_suffix;
        else if (token[0] == '"' && invented.count(without_quotes(token)))
            renamed.insert(renamed.size() - 1, std::string(".") + tag);
    }
    return renamed;
}

/* The assembler fills the first section of this name for the parent.  Only GNU ld would join one of
   another name to it, so the child's table gets the same name, in a group that keeps it apart. */
std::string own_line_section(const char *tag)
{
    return std::string("\t.section .debug_line,\"\",%progbits\n") +
           "\t.section .debug_line,\"G\",%progbits,c2cuda_lines_" + tag;
}

std::string relocatable(const std::string &assembly, const char *tag)
{
    const std::vector<std::string> lines = split(assembly, '\n');
    const std::set<std::string> invented = invented_symbols(lines, tag);
    std::string result;
    bool is_in_note = false;
    for (const std::string &line : lines) {
        const line_start start(line);
        if (start.changes_section())
            is_in_note = starts_with(start.second, ".note.");
        if (start.changes_section() && start.second == ".debug_line")
            result += own_line_section(tag) + "\n";
        else if (start.first == ".text")
            result.append("\t.section .text").append(own_suffix).append("\n");
        else if (!is_in_note && start.first != ".file" && start.first != ".ident")
            result += with_own_names(line, invented, tag) + "\n";
    }
    return result;
}

std::string ascii_directive(const std::string &bytes)
{
    std::string line = "\t.ascii \"";
    for (const char c : bytes) {
        char escaped[sizeof "\\377"];
        snprintf(escaped, sizeof escaped, "\\%03o", static_cast<unsigned char>(c));
        if (ISALNUM(c) || c == ' ')
            line += c;
        else
            line += escaped;
    }
    return line + "\"\n";
}

std::string image_definition(const std::string &symbol, const std::string &image)
{
    const size_t bytes_per_line = 64;
    std::string text = "\t.section .rodata\n\t.balign 16\n\t.weak " + symbol + "\n\t.hidden " +
                       symbol + "\n\t.type " + symbol + ", STT_OBJECT\n\t.size " + symbol + ", " +
                       std::to_string(image.size()) + "\n" + symbol + ":\n";
    for (size_t at = 0; at < image.size(); at += bytes_per_line)
        text += ascii_directive(image.substr(at, bytes_per_line));
    return text;
}

} // namespace

bool defines(const std::string &assembly, const std::string &symbol)
{
    return assembly.find(".size\t" + symbol + ",") != std::string::npos ||
           assembly.find(".size\t\"" + symbol + "\",") != std::string::npos;
}

void embed(const ir::unit &unit, const std::string &assembly, const std::string &fatbin,
           const std::string &opencl)
{
    /* Under LTO two files with the same regions can land in one assembly file. */
    const std::string guard = std::string(".Lc2cuda_unit.") + unit.tag;
    std::string text = ".ifndef " + guard + "\n\t.set " + guard + ", 1\n\t.pushsection .text\n" +
                       relocatable(assembly, unit.tag);
    if (!fatbin.empty())
        text += image_definition(unit.cuda_symbol, fatbin);
    if (!opencl.empty())
        text += image_definition(unit.opencl_symbol, opencl + '\0');
    text += "\t.popsection\n\t.endif";
    symtab->finalize_toplevel_asm(build_string(text.size() + 1, text.c_str()));
}

} // namespace c2cuda
