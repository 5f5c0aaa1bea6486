#include "tools/html.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#include "runtime/text.h"

enum {
    CONTROL_PICTURES = 0x2400,
    DELETE_PICTURE = 0x2421,
    REPLACEMENT = 0xfffd
};

/* Control characters become their pictures, and a byte that is not UTF-8 is taken for Latin-1. */
static void escape(FILE *out, const char *text, size_t size)
{
    const unsigned char *c = (const unsigned char *)text, *end = c + size;
    while (c < end) {
        const int length = utf8_sequence_length(c);
        if ((*c == 0xc2 && length && c[1] < 0xa0) || (*c >= 0x80 && *c < 0xa0))
            fprintf(out, "&#%d;", REPLACEMENT);
        else if (length)
            (void)fwrite(c, 1, (size_t)length, out);
        else if (*c == '<' || *c == '>' || *c == '&' || *c == '"')
            fputs(*c == '<' ? "&lt;" : *c == '>' ? "&gt;" : *c == '&' ? "&amp;" : "&quot;", out);
        else if ((*c < ' ' && *c != '\t') || *c == 0x7f)
            fprintf(out, "&#%d;", *c == 0x7f ? DELETE_PICTURE : CONTROL_PICTURES + *c);
        else
            fprintf(out, *c > 0x7f ? "&#%d;" : "%c", *c);
        c += length ? length : 1;
    }
}

static void print_text(FILE *out, const char *text)
{
    escape(out, text, strlen(text));
}

/* A quote after a letter is an apostrophe. */
static void print_prose(FILE *out, const char *text, bool has_capital)
{
    if (has_capital && islower((unsigned char)*text))
        fputc(toupper((unsigned char)*text++), out);
    for (const char *open = text, *close; (open = strchr(open, '\'')); open++) {
        close = strchr(open + 1, '\'');
        if (!close || (open > text && isalnum((unsigned char)open[-1])))
            continue;
        escape(out, text, (size_t)(open - text));
        fputs("<code>", out);
        escape(out, open + 1, (size_t)(close - open - 1));
        fputs("</code>", out);
        open = close;
        text = close + 1;
    }
    print_text(out, text);
}

static void print_count(FILE *out, double count)
{
    char digits[400];
    const int length = snprintf(digits, sizeof digits, "%.0f", count > 0 ? count : 0);
    for (int i = 0; i < length; i++)
        fprintf(out, i && (length - i) % 3 == 0 ? ",%c" : "%c", digits[i]);
}

/* Print VALUE to three digits in the largest of UNITS that it reaches, which rise by thousands. */
static void print_measure(FILE *out, double value, const char *const *units)
{
    const bool is_whole = value < 999.5;
    for (; value >= 999.5 && units[1]; units++)
        value /= 1000;
    fprintf(out, "%.*f&nbsp;%s",
            is_whole || value >= 99.95 ? 0
            : value >= 9.995           ? 1
                                       : 2,
            value, *units);
}

static void convert(FILE *out, char conversion, va_list *args)
{
    static const char *const times[] = {"ns", "&micro;s", "ms", "s", NULL};
    static const char *const sizes[] = {"B", "kB", "MB", "GB", "TB", NULL};
    if (conversion == 's')
        print_text(out, va_arg(*args, const char *));
    else if (conversion == 'p' || conversion == 'P')
        print_prose(out, va_arg(*args, const char *), conversion == 'P');
    else if (conversion == 'd')
        fprintf(out, "%ld", va_arg(*args, long));
    else if (conversion == 'n')
        print_count(out, va_arg(*args, double));
    else if (conversion == 't')
        print_measure(out, va_arg(*args, double) * 1e9, times);
    else if (conversion == 'b')
        print_measure(out, va_arg(*args, double), sizes);
    else if (conversion == 'f')
        fprintf(out, "%.1f", va_arg(*args, double));
    else
        fputc(conversion, out);
}

void html(FILE *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    for (const char *c = format; *c; c++) {
        if (*c == '%')
            convert(out, *++c, &args);
        else
            fputc(*c, out);
    }
    va_end(args);
}

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}
