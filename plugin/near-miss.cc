/* GCC drops an unknown pragma in silence, so a misspelt region would just be slow.  The tokens are
   only peeked at, which leaves any other pragma to those who watch for it. */
#include "plugin/near-miss.h"

#include "plugin/front-end.h"
#include "plugin/verdict.h"

#include <spellcheck.h>

namespace c2cuda
{
namespace
{

const struct {
    const char *letters, *meant;
} spellings[] = {{"kernelstart", "kernel_start"}, {"kernelbegin", "kernel_start"},
                 {"startkernel", "kernel_start"}, {"beginkernel", "kernel_start"},
                 {"kernelend", "kernel_end"},     {"kernelstop", "kernel_end"},
                 {"endkernel", "kernel_end"},     {"stopkernel", "kernel_end"}};

/* Enough for "c2cuda kernel - start". */
constexpr int most_tokens = 4;

std::string lower_case_letters(const std::string &text)
{
    std::string letters;
    for (const char c : text)
        if (ISALPHA(c))
            letters += static_cast<char>(TOLOWER(c));
    return letters;
}

/* The pragma that TEXT spells, but for case, punctuation and one slip of the finger; or null. */
const char *meant_by(const std::string &text)
{
    const std::string letters = lower_case_letters(text);
    const edit_distance_t one_slip = get_edit_distance("", "x");
    for (const auto &spelling : spellings)
        if (get_edit_distance(letters.c_str(), spelling.letters) <= one_slip)
            return spelling.meant;
    return nullptr;
}

} // namespace

bool warn_if_near_miss(cpp_reader *reader)
{
    const location_t where = cpp_peek_token(reader, 0)->src_loc;
    std::string written;
    size_t name_start = 0;
    for (int i = 0; i < most_tokens; i++) {
        const cpp_token *token = cpp_peek_token(reader, i);
        if (token->type == CPP_EOF)
            break;
        if (i > 0 && token->flags & PREV_WHITE)
            written += ' ';
        written += reinterpret_cast<const char *>(cpp_token_as_text(reader, token));
        if (written == "c2cuda" || written == "cuda" || written == "GCC") {
            name_start = written.size();
        } else if (const char *meant = meant_by(written.substr(name_start))) {
            warn(where,
                 "c2cuda ignores '#pragma " + written + "'; did you mean '#pragma " + meant + "'?");
            return true;
        }
    }
    return false;
}

} // namespace c2cuda
