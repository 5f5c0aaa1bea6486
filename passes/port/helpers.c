/* helpers.c: the start of a file, with only those helpers that the rest of it uses.

   In helpers.txt a line "@ NAME [LANGUAGE]" starts each, after those that it uses itself. "@inline"
   starts a function for both the host and a device. */
#include <ctype.h>
#include <string.h>

#include "passes/port/writer.h"

/* The build makes an array of the lines of helpers.txt. */
#include "passes/port/helpers.inc"

enum {
    LINES = COUNT(helpers) - 1
};

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool has_word(const char *text, const char *word, size_t length)
{
    for (const char *at = text; *at; at++)
        if (strncmp(at, word, length) == 0 && (at == text || !is_in_word(at[-1])) &&
            !is_in_word(at[length]))
            return true;
    return false;
}

static bool starts_helper(const char *line)
{
    return strncmp(line, "@ ", 2) == 0;
}

bool is_helper(const char *name)
{
    for (int i = 0; i < LINES; i++)
        if (starts_helper(helpers[i]) && strcspn(helpers[i] + 2, " ") == strlen(name) &&
            has_word(helpers[i], name, strlen(name)))
            return true;
    return false;
}

/* Set IS_USED for the lines of each helper that TEXT needs. */
static void find_used(enum language language, const char *text, bool *is_used)
{
    for (int i = LINES - 1, end = LINES; i >= 0; i--) {
        if (!starts_helper(helpers[i]))
            continue;
        const char *name = helpers[i] + 2;
        const size_t length = strcspn(name, " ");
        bool is_wanted = has_word(text, name, length);
        for (int later = end; later < LINES; later++)
            is_wanted |= is_used[later] && !starts_helper(helpers[later]) &&
                         *helpers[later] != '/' && has_word(helpers[later], name, length);
        if (name[length])
            is_wanted &=
                strcmp(name + length + 1, language == LANGUAGE_CUDA ? "cuda" : "openmp") == 0;
        for (; end > i; end--)
            is_used[end - 1] = is_wanted;
    }
}

void write_helpers(FILE *out, enum language language, const char *text)
{
    const char inline_mark[] = "@inline";
    const bool is_cuda = language == LANGUAGE_CUDA;
    bool is_used[LINES] = {false};
    find_used(language, text, is_used);
    if (!is_cuda && strstr(text, "exp10"))
        fputs("#define _GNU_SOURCE\n", out);
    fputs(is_cuda ? "#include <math.h>\n#include <stdint.h>\n#include <stdio.h>\n"
                  : "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n",
          out);
    fputs("#include <stdlib.h>\n", out);

    for (int i = 0; i < LINES; i++) {
        if (!is_used[i])
            continue;
        if (strncmp(helpers[i], inline_mark, strlen(inline_mark)) == 0)
            fprintf(out, "static %s%s\n", is_cuda ? "__host__ __device__ " : "", helpers[i] + 1);
        else
            fprintf(out, "%s\n", starts_helper(helpers[i]) ? "" : helpers[i]);
    }
}
