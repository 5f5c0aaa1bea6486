#include "plugin/lines.h"

#include <algorithm>

#include "plugin/system.h"

namespace c2cuda
{
namespace
{

using position = std::vector<std::string>::const_iterator;

bool is_directive(const std::string &line)
{
    const size_t start = line.find_first_not_of(' ');
    return start != std::string::npos && starts_with(line.substr(start), "#line ");
}

/* Only statements have directives.  What leads up to one, such as the head of its loop, counts as
   part of it, and so does what follows the last. */
void pin_function(std::string &out, position first, position end)
{
    position directive = std::find_if(first, end, is_directive);
    bool is_continued = false;
    for (position at = first; at != end; ++at) {
        if (directive != end && at - directive == 2)
            if (const position next = std::find_if(at, end, is_directive); next != end)
                directive = next;
        if (is_directive(*at))
            continue;
        if (directive != end && !is_continued)
            out += *directive + "\n";
        out += *at + "\n";
        is_continued = !at->empty() && at->back() == '\\';
    }
}

} // namespace

std::string with_pinned_lines(const std::string &source)
{
    const std::vector<std::string> lines = split(source, '\n');
    std::string out;
    for (position first = lines.begin(); first != lines.end();) {
        const position brace = std::find(first, lines.end(), "}");
        const position end = brace == lines.end() ? brace : brace + 1;
        out += "#line " + std::to_string(first - lines.begin() + 1) + " \"c2cuda/host.c\"\n";
        pin_function(out, first, end);
        first = end;
    }
    return out;
}

} // namespace c2cuda
