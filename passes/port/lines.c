/* lines.c: lines and comments of at most 100 columns. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "passes/port/writer.h"

enum {
    COLUMNS = 100,
    INDENT = 4,
    LEAST_ROOM = 40
};

void draft_open(struct draft *draft)
{
    draft->out = open_memstream(&draft->text, &draft->size);
    if (!draft->out)
        abort();
}

const char *draft_close(struct draft *draft, struct arena *arena)
{
    fclose(draft->out);
    const char *text = arena_printf(arena, "%s", draft->text);
    free(draft->text);
    return text;
}

const char *spliced(const struct writer *w, const char *a, const char *separator, const char *b)
{
    return FORMAT(w, "%s%s%s", a, *a && *b ? separator : "", b);
}

/* The lower the rank, the better it is to end a line of code after the character C. */
static int rank_of_break(char c)
{
    static const char by_rank[] = ";,?:|&=+-*/";
    const char *found = strchr(by_rank, c);
    return found ? (int)(found - by_rank) - (c == '-' || c == '/' || c == ':') : -1;
}

/* Return the space at which to break TEXT, or its length.  In code that follows a loose operator in
   few brackets. */
static int find_break(const char *text, int room, bool is_code)
{
    const int length = (int)strlen(text);
    int best = length, best_cost = INT32_MAX, nesting = 0;
    for (int i = 1; length > room && i < length && (i <= room || best == length); i++) {
        nesting += (strchr("([", text[i - 1]) != NULL) - (strchr(")]", text[i - 1]) != NULL);
        nesting += 2 * ((strncmp(text + i, "<<<", 3) == 0) - (strncmp(text + i, ">>>", 3) == 0));
        const int rank = is_code ? rank_of_break(text[i - 1]) : 0;
        const int cost = is_code ? 16 * nesting + rank + 1000 * (i < room / 3) : 0;
        if (text[i] == ' ' && text[i + 1] != '}' && rank >= 0 && cost <= best_cost) {
            best = i;
            best_cost = cost;
        }
    }
    return best;
}

/* The cursor is at column FIRST, and later lines start at column REST. */
static void put_broken(FILE *out, const char *text, int first, int rest, bool is_code)
{
    for (int column = first;; column = rest) {
        const int room = COLUMNS - column - (is_code ? 0 : 3);
        const int end = find_break(text, room < LEAST_ROOM ? LEAST_ROOM : room, is_code);
        fprintf(out, "%.*s", end, text);
        if (!text[end])
            return;
        fprintf(out, "\n%*s", rest, "");
        text += end + 1;
    }
}

void put(struct writer *w, const char *format, ...)
{
    struct draft draft;
    va_list args;
    draft_open(&draft);
    va_start(args, format);
    vfprintf(draft.out, format, args);
    va_end(args);
    const char *text = draft_close(&draft, w->r->arena);

    w->depth -= *text == '}';
    const int column = *text ? INDENT * w->depth : 0;
    fprintf(w->out, "%*s", column, "");
    if (*text == '#')
        fputs(text, w->out);
    else
        put_broken(w->out, text, column, column + 2 * INDENT, true);
    fputc('\n', w->out);
    w->depth += *text && text[strlen(text) - 1] == '{';
}

/* A copy of the first LENGTH bytes of TEXT that cannot end a comment, nor draw a warning there. */
static char *for_comment(struct arena *arena, const char *text, size_t length)
{
    char *copy = NEW_ARRAY(arena, char, 2 * length + 1), *end = copy;
    for (size_t i = 0; i < length; i++) {
        *end++ = text[i];
        if (!strncmp(text + i, "*/", 2) || !strncmp(text + i, "/*", 2) ||
            !strncmp(text + i, "??", 2))
            *end++ = ' ';
    }
    return copy;
}

void put_comment(struct writer *w, const char *text)
{
    const int column = INDENT * w->depth + 3;
    fprintf(w->out, "%*s", column, "/* ");
    for (;;) {
        const size_t length = strcspn(text, "\n");
        const bool is_code = *text == ' ';
        put_broken(w->out, for_comment(w->r->arena, text, length), column,
                   is_code ? column + 3 * INDENT : column, is_code);
        text += length;
        if (!*text++)
            break;
        fprintf(w->out, "\n%*s", *text == '\n' ? 0 : column, "");
    }
    fputs(" */\n", w->out);
}
