#include "plugin/layout.h"

namespace c2cuda
{
namespace
{

constexpr size_t longest_layout = 2000;

/* SIZE may be null, or vary. */
std::string number(tree size)
{
    return std::to_string(size && tree_fits_shwi_p(size) ? tree_to_shwi(size) : 0) + ",";
}

std::string stride_of(tree type)
{
    tree fixed = type;
    while (TREE_CODE(fixed) == ARRAY_TYPE && int_size_in_bytes(fixed) < 0)
        fixed = TREE_TYPE(fixed);
    return (fixed == type ? "" : "-") + number(TYPE_SIZE_UNIT(fixed));
}

bool add_layout(std::string &text, tree type, tree bits);

bool add_members(std::string &text, tree type)
{
    text += '{';
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
        const bool is_padding = !DECL_NAME(field) && !RECORD_OR_UNION_TYPE_P(TREE_TYPE(field));
        if (TREE_CODE(field) != FIELD_DECL || is_padding ||
            (DECL_SIZE(field) && integer_zerop(DECL_SIZE(field)) &&
             TREE_CODE(TREE_TYPE(field)) != ARRAY_TYPE))
            continue;
        if (!tree_fits_shwi_p(bit_position(field)))
            return false;
        text += number(bit_position(field)) + number(DECL_SIZE(field));
        text += std::string(DECL_NAME(field) ? IDENTIFIER_POINTER(DECL_NAME(field)) : "") + ",";
        if (!add_layout(text, TREE_TYPE(field), DECL_SIZE(field)))
            return false;
    }
    text += '}';
    return true;
}

bool add_layout(std::string &text, tree type, tree bits)
{
    if (text.size() > longest_layout)
        return false;
    if (RECORD_OR_UNION_TYPE_P(type))
        return COMPLETE_TYPE_P(type) && add_members(text, type);
    if (TREE_CODE(type) == ARRAY_TYPE || VECTOR_TYPE_P(type)) {
        tree element = TREE_TYPE(type);
        text += "[" + stride_of(element);
        return add_layout(text, element, TYPE_SIZE(element));
    }
    text += COMPLEX_FLOAT_TYPE_P(type)  ? 'z'
            : SCALAR_FLOAT_TYPE_P(type) ? 'f'
            : TYPE_UNSIGNED(type)       ? 'u'
                                        : 'i';
    text += number(bits);
    return bits != NULL_TREE;
}

} // namespace

const char *layout_of(ir::region *r, tree type, bool is_pointee)
{
    if (FUNC_OR_METHOD_TYPE_P(type))
        return nullptr;
    std::string text;
    if (is_pointee)
        text = flexible_array_type_p(type) ? "*0," : "*" + stride_of(type);
    return add_layout(text, type, TYPE_SIZE(type)) ? arena_printf(r->arena, "%s", text.c_str())
                                                   : nullptr;
}

} // namespace c2cuda
