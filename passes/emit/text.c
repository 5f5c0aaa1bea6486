/* text.c: formatting, quoting and naming in generated code. */
#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "passes/emit/code.h"

enum {
    LONGEST_NAME = 40,
    INDENT = 4
};

static bool is_plain(unsigned char c)
{
    return c < 128 && isalnum(c);
}

/* Runs of other characters become one underscore, so "s->n" is s_n. */
static const char *stem_of(struct region *r, const char *name)
{
    char stem[LONGEST_NAME + 3];
    size_t length = 0;
    for (const char *c = name; *c && length < LONGEST_NAME; c++) {
        if (length == 0 && isdigit((unsigned char)*c))
            stem[length++] = 'v';
        if (is_plain((unsigned char)*c))
            stem[length++] = *c;
        else if (length && stem[length - 1] != '_')
            stem[length++] = '_';
    }
    length -= length && stem[length - 1] == '_';
    return length ? arena_printf(r->arena, "%.*s_", (int)length, stem) : "v_";
}

/* A spelling ends in an underscore and perhaps a number, which no keyword, macro or name of our
   own does. */
const char *spelling(struct emitter *e, const void *owner, const char *name)
{
    const int position = list_find(&e->named, owner);
    if (position >= 0)
        return e->names.items[position];

    const char *stem = stem_of(e->r, name ? name : "t");
    const size_t length = strlen(stem);
    int count = 0;
    FOR_EACH_ITEM (const char, taken, e->names)
        count += strncmp(taken, stem, length) == 0 &&
                 strspn(taken + length, "0123456789") == strlen(taken + length);
    const char *unique = count ? arena_printf(e->r->arena, "%s%d", stem, count + 1) : stem;
    list_add(e->r->arena, &e->named, (void *)owner);
    list_add(e->r->arena, &e->names, (void *)unique);
    return unique;
}

const char *stored_type(const struct emitter *e, enum type type)
{
    static const char *const words[TYPE_LONG_DOUBLE + 1] = {
        [TYPE_BOOL] = "uchar", [TYPE_I8] = "char",   [TYPE_U8] = "uchar",     [TYPE_U16] = "ushort",
        [TYPE_U32] = "uint",   [TYPE_U64] = "ulong", [TYPE_POINTER] = "ulong"};
    return e->dialect == DIALECT_OPENCL && words[type] ? words[type] : type_name(type);
}

const char *element_type(const struct emitter *e, const struct array *array)
{
    return stored_type(e, array->is_uniform ? array->type : type_integer(array->unit, false));
}

const char *stars(const struct array *array)
{
    static const char *const by_depth[MAX_TABLE_DEPTH + 1] = {"*", "*const *", "*const *const *"};
    return by_depth[array->table_depth];
}

const char *vector_type(struct region *r, enum type type, int lanes)
{
    return lanes ? arena_printf(r->arena, "vector(%s, %d)", type_name(type), lanes)
                 : type_name(type);
}

static void quote(FILE *out, const char *string)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c == '"' || *c == '\\' || *c == '?')
            fprintf(out, "\\%c", *c);
        else
            fprintf(out, *c < ' ' || *c > '~' ? "\\%03o" : "%c", *c);
    }
    fputc('"', out);
}

static void convert(struct emitter *e, char conversion, va_list *args)
{
    const struct var *var;
    const struct array *array;
    switch (conversion) {
    case 's':
        fputs(va_arg(*args, const char *), e->out);
        break;
    case 'd':
        fprintf(e->out, "%d", va_arg(*args, int));
        break;
    case 'l':
        fprintf(e->out, "%ld", va_arg(*args, long));
        break;
    case 'E':
        emit_expr(e, va_arg(*args, const struct expr *));
        break;
    case 'V':
        var = va_arg(*args, const struct var *);
        fputs(spelling(e, var, var->name), e->out);
        break;
    case 'A':
        array = va_arg(*args, const struct array *);
        fputs(spelling(e, array, array->name), e->out);
        break;
    case 'Q':
        quote(e->out, va_arg(*args, const char *));
        break;
    case 'P':
        fputs(e->prefix, e->out);
        break;
    case 'K':
        fprintf(e->out, "%s_kernel", e->r->kernel_symbol);
        break;
    default:
        fputc(conversion, e->out);
    }
}

static void format_text(struct emitter *e, const char *format, va_list *args)
{
    for (const char *c = format; *c; c++) {
        if (*c != '%') {
            fputc(*c, e->out);
            continue;
        }
        convert(e, *++c, args);
        c += *c == 'l';
    }
}

void text(struct emitter *e, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    format_text(e, format, &args);
    va_end(args);
}

void indent(struct emitter *e)
{
    fprintf(e->out, "%*s", INDENT * e->depth, "");
}

void line(struct emitter *e, const char *format, ...)
{
    e->depth -= format[0] == '}';
    if (format[0] && format[0] != '#')
        indent(e);
    va_list args;
    va_start(args, format);
    format_text(e, format, &args);
    va_end(args);
    fputc('\n', e->out);
    e->depth += format[0] && format[strlen(format) - 1] == '{';
}

void emit_location(struct emitter *e, struct location location)
{
    if (location.file && location.line > 0)
        line(e, "#line %d %Q", location.line, is_for_device(e) ? location.name : location.file);
}
