/* port.c: the two files, and what they say of each function. */
#include "passes/port/port.h"

#include <string.h>

#include "passes/port/writer.h"

struct files {
    struct arena *arena;
    struct draft drafts[LANGUAGE_COUNT];
    struct list names; /* char: of the functions so far. */
};

static const char *base_name(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path ? path : "the source";
}

static bool is_taken(const struct files *files, const char *tag)
{
    FOR_EACH_ITEM (const char, other, files->names)
        if (strcmp(other, tag) == 0)
            return true;
    return false;
}

static struct routine *routine_for(const struct files *files, struct region *r)
{
    const char *tag = arena_printf(files->arena, "line%d", r->location.line);
    for (int copy = 2; is_taken(files, tag); copy++)
        tag = arena_printf(files->arena, "line%d_%d", r->location.line, copy);
    const char *name = arena_printf(r->arena, "%s %s", r->function, tag);
    return routine_new(r, identifier(r->arena, name), tag);
}

static bool is_loop_at(const struct stmt *s, const void *line)
{
    return stmt_is_loop(s) && s->location.line == *(const int *)line;
}

/* Is each loop that has threads in PIECE among those that have them in WHOLE, or inside one? */
static bool covers(const struct routine *whole, const struct routine *piece)
{
    FOR_EACH_ITEM (struct nest, wanted, piece->code[LANGUAGE_OPENMP].nests) {
        bool is_found = false;
        FOR_EACH_ITEM (struct nest, nest, whole->code[LANGUAGE_OPENMP].nests)
            is_found |= stmt_any(nest->block, is_loop_at, &wanted->loops[0]->location.line);
        if (!is_found)
            return false;
    }
    return true;
}

static bool is_counter_of(const struct stmt *s, const void *name)
{
    return s->loop && s->loop->name && strcmp(s->loop->name, name) == 0;
}

/* The loop of a piece has been given its first value, for which a call before it has no name. */
static const char *argument(struct writer *w, const struct parameter *parameter, bool is_whole)
{
    const char *text = parameter->argument;
    if (text && !is_whole && stmts_any(w->r->body, is_counter_of, text))
        return FORMAT(w, "<the first %s>", text);
    const void *owner = parameter->buffer               ? (const void *)parameter->buffer
                        : var_is_result(parameter->var) ? (const void *)parameter
                                                        : parameter->var;
    return text ? text : FORMAT(w, "<%s>", name_of(w, owner));
}

static const char *usage(struct writer *w, const char *heading, bool is_whole)
{
    const char *text = "", *arguments = "";
    FOR_EACH_ITEM (struct buffer, buffer, w->routine->buffers)
        if (buffer->record)
            text = FORMAT(w, "%s    %s;\n", text, element_of(w, buffer));
    FOR_EACH_ITEM (struct parameter, parameter, w->routine->parameters)
        arguments = spliced(w, arguments, ", ", argument(w, parameter, is_whole));
    return FORMAT(w, "%s    %s;\n    if (%s(%s) != 0)\n        the original %s", text, heading,
                  w->routine->name, arguments, is_whole ? "code, in braces" : "loop");
}

/* What is not checked, beyond that which the top of the file says of all functions. */
static const char *assumptions(struct writer *w)
{
    const char *cells = "", *text = "";
    FOR_EACH_ITEM (struct cell, cell, w->r->cells)
        if (!cell->current)
            cells = spliced(w, cells, ", ", FORMAT(w, "'%s'", cell->initial->name));
    if (*cells)
        text = FORMAT(w, "that the loops store nothing to %s", cells);
    FOR_EACH_ITEM (struct buffer, buffer, w->routine->buffers)
        if (buffer->is_jagged)
            text = spliced(w, text, "; ",
                           FORMAT(w, "that the rows of '%s' overlap nothing that is stored to%s",
                                  buffer->array->name,
                                  buffer->array->is_stored ? " or read, each other included" : ""));
    if (w->routine->sweeps.count)
        text =
            spliced(w, text, "; ", "that the subscripts which it looks at first can all be read");
    FOR_EACH_ITEM (struct loop, loop, w->r->loops)
        if (loop->warrant == WARRANT_CLAUSE)
            text = spliced(w, text, "; ",
                           FORMAT(w, "that the loop at line %d is independent, as you vouch",
                                  loop->location.line));
    return *text ? FORMAT(w, "\n\nIt assumes %s.", text) : "";
}

static const char *describe(struct arena *arena, const struct port_region *region,
                            const struct region *r)
{
    const char *file = base_name(r->location.file);
    if (r != region->whole)
        return arena_printf(arena, "The code at line %d of %s, as %s runs it", r->location.line,
                            file, r->function);
    if (region->end.line <= region->start.line)
        return arena_printf(arena, "The code at line %d of %s", region->start.line, file);
    return arena_printf(arena, "Lines %d to %d of %s", region->start.line, region->end.line, file);
}

static void put_note(const struct files *files, enum language language, struct region *r,
                     const char *text)
{
    fputc('\n', files->drafts[language].out);
    put_comment(&(struct writer){.r = r, .out = files->drafts[language].out}, text);
}

static void put_notes(const struct files *files, struct region *r, const char *text)
{
    for (int language = 0; language < LANGUAGE_COUNT; language++)
        put_note(files, language, r, text);
}

static void put_routine(const struct files *files, enum language language,
                        const struct port_region *region, struct routine *routine)
{
    struct region *r = routine->r;
    struct draft before, function;
    draft_open(&before);
    draft_open(&function);
    struct writer w = {.routine = routine,
                       .r = r,
                       .language = language,
                       .code = &routine->code[language],
                       .out = before.out,
                       .kernels = before.out};
    const char *heading = signature(&w), *subject = describe(r->arena, region, r);
    put_records(&w);
    w.out = function.out;
    put_comment(&w, FORMAT(&w, "%s.  To use it there:\n\n%s%s", subject,
                           usage(&w, heading, r == region->whole && region->end.line),
                           assumptions(&w)));
    (language == LANGUAGE_CUDA ? put_cuda_function : put_openmp_function)(&w, heading);

    const char *kernels = draft_close(&before, r->arena), *text = draft_close(&function, r->arena);
    if (w.obstacle)
        put_note(files, language, r, FORMAT(&w, "%s: no function, since %s.", subject, w.obstacle));
    else
        fprintf(files->drafts[language].out, "\n%s%s", kernels, text);
}

static void put_outcome(struct files *files, const struct port_region *region, struct region *r,
                        struct routine *routine)
{
    if (!routine) {
        put_notes(files, r,
                  arena_printf(r->arena, "%s: no function, since %s.",
                               describe(r->arena, region, r), r->refusal->text));
        return;
    }
    for (int language = 0; language < LANGUAGE_COUNT; language++)
        put_routine(files, language, region, routine);
}

/* One function keeps arrays on the device throughout, but its analysis may see less. */
static void put_region(struct files *files, const struct port_region *region)
{
    struct region *r = region->whole;
    struct routine *whole = routine_for(files, r);
    struct routine **pieces = NEW_ARRAY(r->arena, struct routine *, region->piece_count);
    const int older = files->names.count;
    bool is_enough = true;
    for (int i = 0; i < region->piece_count; i++) {
        pieces[i] = routine_for(files, region->pieces[i]);
        if (pieces[i])
            list_add(files->arena, &files->names, (void *)pieces[i]->tag);
        is_enough &= !pieces[i] || (whole && covers(whole, pieces[i]));
    }
    if (is_enough) {
        files->names.count = older;
        if (whole)
            list_add(files->arena, &files->names, (void *)whole->tag);
        put_outcome(files, region, r, whole);
        return;
    }
    put_notes(files, r,
              arena_printf(r->arena,
                           "%s: in parts, with the code between those left as it is, since %s.",
                           describe(r->arena, region, r),
                           whole ? "some loops are parallel only when taken by themselves"
                                 : r->refusal->text));
    for (int i = 0; i < region->piece_count; i++)
        put_outcome(files, region, region->pieces[i], pieces[i]);
}

static void write_file(struct files *files, const struct port_unit *unit, enum language language,
                       FILE *out)
{
    struct writer w = {.r = unit->regions[0].whole, .out = out};
    const bool is_cuda = language == LANGUAGE_CUDA;
    const char *command =
        is_cuda ? FORMAT(&w, "nvcc -O2 -arch=sm_75 -fmad=false -c %s.port.cu", unit->stem)
                : FORMAT(&w, "gcc -O2 -fopenmp -ffp-contract=off -c %s.port.c", unit->stem);
    put_comment(
        &w, FORMAT(&w,
                   "Regions as functions in %s, for porting by hand.  They need no c2cuda:\n\n"
                   "    %s\n\n"
                   "A function returns 0 once it has done the work.  It returns 1, having changed "
                   "nothing, if its arguments do not allow the loops to run in parallel.%s\n\n"
                   "Each assumes that every argument can be evaluated, and that nothing depends on "
                   "errno.%s",
                   is_cuda ? "CUDA" : "C with OpenMP", command,
                   is_cuda ? "  An error of CUDA ends the program." : "",
                   is_cuda ? "  It copies arrays from the first element that it reaches to the "
                             "last, so no other thread may store to those meanwhile."
                           : ""));
    const char *text = draft_close(&files->drafts[language], files->arena);
    write_helpers(out, language, text);
    fputs(text, out);
}

void write_ports(const struct port_unit *unit, FILE *cuda, FILE *openmp)
{
    struct files files = {.arena = arena_new()};
    for (int language = 0; language < LANGUAGE_COUNT; language++)
        draft_open(&files.drafts[language]);
    for (int i = 0; i < unit->region_count; i++)
        put_region(&files, &unit->regions[i]);
    write_file(&files, unit, LANGUAGE_CUDA, cuda);
    write_file(&files, unit, LANGUAGE_OPENMP, openmp);
    arena_free(files.arena);
}
