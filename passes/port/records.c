/* records.c: the user's structures, from the layouts of runtime/script.h. */
#include <stdlib.h>
#include <string.h>

#include "passes/port/routine.h"

struct reader {
    struct region *r;
    const char *at;
    struct record *record;
    int end; /* Of the last member. */
};

static long read_number(struct reader *reader)
{
    char *end = NULL;
    const long number = strtol(reader->at, &end, 10);
    reader->at = end + 1;
    return number;
}

/* BITS is the size of the whole member, which is an array if that is more than one number. */
static void read_number_type(struct reader *reader, const char *path, long first_bit, long bits)
{
    const char kind = *reader->at++;
    const long size = read_number(reader) / (kind == 'z' ? 16 : 8), offset = first_bit / 8;
    const bool is_real = kind == 'f' || kind == 'z';
    if (!path || size < (is_real ? 4 : 1) || size > 8 || (size & (size - 1)) || !bits ||
        bits % (8 * size) || first_bit % (8 * size) || offset < reader->end ||
        offset + bits / 8 > reader->record->size)
        return;
    struct member *member = NEW(reader->r->arena, struct member);
    *member = (struct member){path, (int)offset,
                              !is_real    ? type_integer((int)size, kind == 'i')
                              : size == 4 ? TYPE_F32
                                          : TYPE_F64,
                              bits > 8 * size ? (int)(bits / 8 / size) : 0};
    list_add(reader->r->arena, &reader->record->members, member);
    reader->end = (int)(offset + bits / 8);
}

/* With a null PATH the type is only passed over. */
static void read_type(struct reader *reader, const char *path, long first_bit, long bits)
{
    int dimensions = 0;
    for (; *reader->at == '['; dimensions++) {
        reader->at++;
        read_number(reader);
    }
    if (*reader->at != '{') {
        read_number_type(reader, dimensions > 1 ? NULL : path, first_bit, bits);
        return;
    }
    for (reader->at++; *reader->at != '}';) {
        const long start = read_number(reader), size = read_number(reader);
        const int length = (int)strcspn(reader->at, ",");
        const char *inner = path && !dimensions
                                ? arena_printf(reader->r->arena, "%s%s%.*s", path,
                                               *path && length ? "." : "", length, reader->at)
                                : NULL;
        reader->at += length + 1;
        read_type(reader, inner, first_bit + start, size);
    }
    reader->at++;
}

struct record *record_of(struct region *r, const struct var *var)
{
    struct reader reader = {r, var->layout ? var->layout : "", NEW(r->arena, struct record), 0};
    long size = var->object_size;
    while (*reader.at == '*' || *reader.at == '[') {
        reader.at++;
        size = read_number(&reader);
    }
    if (*reader.at != '{' || size <= 0 || size > INT32_MAX)
        return NULL;
    reader.record->size = (int)size;
    read_type(&reader, "", 0, 8 * size);
    FOR_EACH_ITEM (struct member, member, reader.record->members)
        if (size % type_size(member->type))
            return NULL;
    return reader.record;
}

struct member *record_member(const struct record *record, int64_t offset, enum type type)
{
    const int size = type_size(type);
    FOR_EACH_ITEM (struct member, member, record->members)
        if (type_size(member->type) == size && type_is_float(member->type) == type_is_float(type) &&
            offset >= member->offset && offset % size == 0 &&
            offset < member->offset + size * (member->length ? member->length : 1))
            return member;
    return NULL;
}

bool has_namesake(enum type type)
{
    return type == TYPE_I8 || type == TYPE_I64 || type == TYPE_U64 || type == TYPE_POINTER;
}

bool points_to(const struct var *var, enum type type)
{
    const bool is_ambiguous = type == TYPE_BOOL || has_namesake(type);
    if (!var->layout || is_ambiguous)
        return !is_ambiguous;
    char wanted[32];
    snprintf(wanted, sizeof wanted, "%d,%c%d,", type_size(type),
             type_is_float(type)    ? 'f'
             : type_is_signed(type) ? 'i'
                                    : 'u',
             8 * type_size(type));
    return strcmp(var->layout + 1, wanted) == 0;
}
