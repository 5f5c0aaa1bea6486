/* SPDX-License-Identifier: MIT-0 */
#include "runtime/verify-name.h"

#include <float.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "runtime/memory.h"
#include "runtime/verify-value.h"

void text_add(struct text *text, const char *format, ...)
{
    const size_t used = strlen(text->chars);
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(text->chars + used, sizeof text->chars - used, format, arguments);
    va_end(arguments);
}

/* Read a number and the comma after it. */
static long number(const char **layout)
{
    const long value = strtol(*layout, NULL, 10);

    *layout = strchr(*layout, ',') + 1;
    return value;
}

struct member {
    long first_bit, bits;
    const char *name, *layout;
};

static const char *past(const char *layout);

/* Read the member at LAYOUT, or return false at the end of its structure. */
static bool next_member(const char **layout, struct member *member)
{
    if (**layout == '}')
        return false;
    member->first_bit = number(layout);
    member->bits = number(layout);
    member->name = *layout;
    member->layout = strchr(*layout, ',') + 1;
    *layout = past(member->layout);
    return true;
}

static const char *past(const char *layout)
{
    const char kind = *layout++;

    if (kind == '{') {
        for (struct member member; next_member(&layout, &member);)
            continue;
        return layout + 1;
    }
    number(&layout);
    return kind == '[' ? past(layout) : layout;
}

/* A way down a layout to the number that holds one bit. */
struct descent {
    struct element element;
    const char *address; /* Of that bit's byte. */
    int bit;
    int size;          /* If not 0, only a number of so many bytes will do. */
    const char *joint; /* What goes before the name of a member. */
    const struct c2cuda_result *result;
};

static bool descend(struct descent *d, const char *layout, long offset);

/* KIND has BITS, of which the one that is wanted is at OFFSET. */
static bool arrive(struct descent *d, char kind, long bits, long offset)
{
    struct element *element = &d->element;
    const struct text whole = element->name;

    if (kind == 'z') {
        bits /= 2;
        element->name = (struct text){""};
        text_add(&element->name, "%s(%s)", offset < bits ? "creal" : "cimag", whole.chars);
        offset %= bits;
    }
    const long start = d->bit - offset, first_byte = floor_divide(start, CHAR_BIT);
    const int first_bit = (int)(start - first_byte * CHAR_BIT);
    const int size = (int)divide_up(first_bit + bits, CHAR_BIT);
    const bool is_real = kind == 'f' || kind == 'z';
    element->address = d->address + first_byte;
    element->type = size | (is_real ? SCRIPT_REAL : kind == 'i' ? SCRIPT_SIGNED : 0);
    if (!is_real && (first_bit || bits < CHAR_BIT || bits & (bits - 1))) {
        element->first_bit = first_bit;
        element->bits = (int)bits;
    }
    return offset < bits && (!d->size || d->size == size) &&
           (is_real ? size >= (int)sizeof(float) : size <= (int)sizeof(long));
}

/* The bytes of a row whose length varies, and whose fixed part has UNIT; or 0 if the call stays in
   one such row.  Pitches are those of the innermost dimensions.  A type does not tell a[2 * i] from
   a row of 2 * n, so the row is taken to be the shortest that holds what is reached in it. */
static long varying_stride(const struct descent *d, const char *inner, long unit)
{
    int wanted = 1, known = 0;

    for (; strncmp(inner, "[-", 2) == 0; inner = strchr(inner, ',') + 1)
        wanted++;
    while (d->result->pitches[known].length)
        known++;
    if (known < wanted)
        return 0;
    const long least = labs(d->result->pitches[known - wanted].length) * unit;
    return round_up(max_long(d->result->pitches[known - wanted].reach, 0) + 1, least);
}

static bool descend_array(struct descent *d, const char *layout, long offset, bool is_member)
{
    long stride = number(&layout) * CHAR_BIT;

    if (stride < 0)
        stride = varying_stride(d, layout, -stride / CHAR_BIT) * CHAR_BIT;
    const long index = stride ? floor_divide(offset, stride) : 0;
    if (*layout == '{' && (!stride || (is_member && index == 0)))
        d->joint = "->";
    else if (stride)
        text_add(&d->element.name, "[%ld]", index);
    return descend(d, layout, offset - index * stride);
}

static bool descend_members(struct descent *d, const char *layout, long offset)
{
    for (struct member member; next_member(&layout, &member);) {
        const long inside = offset - member.first_bit;
        const int length = (int)(member.layout - 1 - member.name);

        if (inside < 0 || (member.bits && inside >= member.bits))
            continue;
        struct descent tried = *d;
        if (length) {
            text_add(&tried.element.name, "%s%.*s", d->joint, length, member.name);
            tried.joint = ".";
        }
        if (descend(&tried, member.layout, inside)) {
            *d = tried;
            return true;
        }
    }
    return false;
}

/* OFFSET counts bits. */
static bool descend(struct descent *d, const char *layout, long offset)
{
    const char kind = *layout++;

    if (kind == '[' || kind == '*')
        return descend_array(d, layout, offset, false);
    if (kind == '{')
        return descend_members(d, layout, offset);
    return offset >= 0 && arrive(d, kind, number(&layout), offset);
}

/* The name of TRACT's row.  That of the rows in members is like "nodes[].edges". */
static struct text row_name(const struct tract *tract)
{
    const struct c2cuda_result *result = tract->result;
    const char *name = result->name, *gap = strstr(name, "[].");
    const long width = result->is_nested ? result->columns.last - result->columns.first + 1 : 1;
    struct text text = {""};

    text_add(&text, "%.*s", (int)(gap ? (size_t)(gap - name) : strlen(name)), name);
    if (result->entry_step)
        text_add(&text, "[%ld]%s", result->first_row + tract->row / width, gap ? gap + 2 : "");
    if (result->is_nested)
        text_add(&text, "[%ld]", result->columns.first + tract->row % width);
    return text;
}

/* Set D's element by LAYOUT, which is that of ROOT, or return false. */
static bool try_layout(struct descent *d, const char *layout, const char *root, bool is_member)
{
    struct descent tried = *d;
    const long offset = (long)((uintptr_t)d->address - (uintptr_t)root) * CHAR_BIT + d->bit;

    if (!layout || !*layout ||
        !(*layout == '*' ? descend_array(&tried, layout + 1, offset, is_member)
                         : descend(&tried, layout, offset)))
        return false;
    *d = tried;
    return true;
}

/* Of the members of a union, and of the types of a pointer that was cast, one that has the size of
   the store is best. */
struct element element_at(const struct tract *tract, const char *address, int bit,
                          const char *start, int type, const char *layout)
{
    const struct c2cuda_result *result = tract->result;
    const struct element plain = {.name = row_name(tract), .address = start, .type = type};
    struct descent d = {plain, address, bit, script_size(type), ".", result};

    if (result->kind != C2CUDA_RESULT_ARRAY)
        return plain;
    const char *own = result->layout, *root = own ? result->root : tract->base;
    for (int round = 0; round < 2; round++, d.size = 0)
        if (try_layout(&d, own, root, result->is_member) ||
            (!result->is_member && try_layout(&d, layout, root, false)))
            return d.element;

    const long offset = (long)((uintptr_t)start - (uintptr_t)root);
    text_add(&d.element.name, "[%ld]", floor_divide(offset, script_size(type)));
    d.element.is_guess = !own && !*layout;
    d.element.is_padding = !d.element.is_guess;
    return d.element;
}

static long bit_field(const struct element *element, const char *bytes)
{
    const int spare = 64 - element->bits;
    unsigned long bits = 0;

    for (int i = script_size(element->type) - 1; i >= 0; i--)
        bits = bits << CHAR_BIT | (unsigned char)bytes[i];
    bits = bits >> element->first_bit << spare;
    return element->type & SCRIPT_SIGNED ? (long)bits >> spare : (long)(bits >> spare);
}

struct text element_value(const struct element *element, const char *bytes)
{
    const int type = element->type;
    const struct value value = element->bits ? (struct value){.integer = bit_field(element, bytes)}
                                             : value_read(type, bytes);
    const int digits = script_size(type) == sizeof(float)    ? FLT_DECIMAL_DIG
                       : script_size(type) == sizeof(double) ? DBL_DECIMAL_DIG
                                                             : LDBL_DECIMAL_DIG;
    struct text text = {""};

    if (type & SCRIPT_REAL)
        text_add(&text, "%.*Lg", digits, value_real(type, &value));
    else if (type & SCRIPT_SIGNED)
        text_add(&text, "%ld", value.integer);
    else
        text_add(&text, "%lu", (unsigned long)value.integer);
    return text;
}
