#include "passes/ir/type.h"

static const struct {
    const char *name;
    int size;
    bool is_signed;
} types[] = {
    [TYPE_BOOL] = {"bool", 1, false},
    [TYPE_I8] = {"signed char", 1, true},
    [TYPE_U8] = {"unsigned char", 1, false},
    [TYPE_I16] = {"short", 2, true},
    [TYPE_U16] = {"unsigned short", 2, false},
    [TYPE_I32] = {"int", 4, true},
    [TYPE_U32] = {"unsigned", 4, false},
    [TYPE_I64] = {"long", 8, true},
    [TYPE_U64] = {"unsigned long", 8, false},
    [TYPE_POINTER] = {"unsigned long", 8, false},
    [TYPE_F32] = {"float", 4, false},
    [TYPE_F64] = {"double", 8, false},
    [TYPE_LONG_DOUBLE] = {"long double", sizeof(long double), false},
};

int type_size(enum type type)
{
    return types[type].size;
}

int type_bits(enum type type)
{
    return type == TYPE_BOOL ? 1 : 8 * types[type].size;
}

bool type_is_float(enum type type)
{
    return type >= TYPE_F32;
}

bool type_is_signed(enum type type)
{
    return types[type].is_signed;
}

bool type_holds(enum type wide, enum type narrow)
{
    if (type_is_float(wide) || type_is_float(narrow))
        return false;
    if (type_is_signed(wide) == type_is_signed(narrow))
        return type_bits(wide) >= type_bits(narrow);
    return type_is_signed(wide) && type_bits(wide) > type_bits(narrow);
}

enum type type_integer(int size, bool is_signed)
{
    enum type type = TYPE_I8;
    while (type < TYPE_U64 && (types[type].size != size || types[type].is_signed != is_signed))
        type++;
    return type;
}

const char *type_name(enum type type)
{
    return types[type].name;
}

int64_t type_min(enum type type)
{
    return type_is_signed(type) ? -type_max(type) - 1 : 0;
}

int64_t type_max(enum type type)
{
    const int bits = type_bits(type) - type_is_signed(type);
    return bits >= 63 ? INT64_MAX : ((int64_t)1 << bits) - 1;
}

int64_t type_wrap(enum type type, int64_t value)
{
    if (type == TYPE_BOOL)
        return value != 0;
    const int spare = 64 - type_bits(type);
    const uint64_t high = (uint64_t)value << spare;
    return type_is_signed(type) ? (int64_t)high >> spare : (int64_t)(high >> spare);
}
