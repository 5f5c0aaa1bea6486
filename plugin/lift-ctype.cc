/* lift-ctype.cc: isalpha, toupper and the rest, as the GNU C library has them: lookups in tables of
   the thread's locale.  The caller finds its own tables, and passes them as arrays. */
#include "plugin/lifter.h"

namespace c2cuda
{
namespace
{

/* A table has entries for signed and unsigned characters alike. */
constexpr int first_entry = -128, entry_count = 384;

/* The function that STMT calls if that gives the address of a pointer to a table, or "". */
std::string locator_in(const gimple *stmt)
{
    tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : NULL_TREE;
    const std::string name = callee && is_library_function(callee) ? function_name(callee) : "";
    return name == "__ctype_b_loc" || name == "__ctype_toupper_loc" || name == "__ctype_tolower_loc"
               ? name
               : "";
}

bool is_plain_load(tree reference)
{
    return TREE_CODE(reference) == MEM_REF && integer_zerop(TREE_OPERAND(reference, 1)) &&
           TREE_CODE(TREE_OPERAND(reference, 0)) == SSA_NAME &&
           POINTER_TYPE_P(TREE_TYPE(reference));
}

} // namespace

bool locates_character_table(const gimple *stmt)
{
    if (locator_in(stmt).empty())
        return false;
    tree result = gimple_call_lhs(stmt);
    use_operand_p use = nullptr;
    gimple *user = nullptr;
    return result && TREE_CODE(result) == SSA_NAME && single_imm_use(result, &use, &user) &&
           gimple_assign_load_p(user) && is_plain_load(gimple_assign_rhs1(user));
}

/* The address of entry 0 of the table that the function LOCATOR finds. */
ir::expr *lifter::character_table(const std::string &locator)
{
    ir::expr *&known = character_tables[locator];
    if (known)
        return known;
    const bool has_classes = locator == "__ctype_b_loc";
    tree entry = has_classes ? short_unsigned_type_node : integer_type_node;
    tree pointer = build_pointer_type(entry);
    tree function = build_fn_decl(locator.c_str(),
                                  build_function_type_list(build_pointer_type(pointer), NULL_TREE));
    TREE_READONLY(function) = 1;

    const HOST_WIDE_INT size = int_size_in_bytes(entry);
    tree table = build2(MEM_REF, build_array_type_nelts(entry, entry_count),
                        build_simple_mem_ref(build_call_expr(function, 0)),
                        build_int_cst(pointer, first_entry * size));
    /* From "__ctype_toupper_loc", the name "toupper". */
    const std::string name =
        has_classes ? "ctype" : locator.substr(strlen("__ctype_"), strlen("toupper"));
    ir::var *var = new_input(table, ir::TYPE_POINTER, name.c_str());
    var->is_object = true;
    var->object_size = entry_count * size;
    return known = offset_by(expr_var(r, var), -first_entry * size);
}

/* The value of REFERENCE if it is a pointer to a table, and otherwise null. */
ir::expr *lifter::loaded_character_table(tree reference)
{
    const gimple *source =
        is_plain_load(reference) ? SSA_NAME_DEF_STMT(TREE_OPERAND(reference, 0)) : nullptr;
    return source && locates_character_table(source) ? character_table(locator_in(source))
                                                     : nullptr;
}

/* Null if the C library is another one. */
ir::expr *lifter::changed_case(const std::string &locator, ir::expr *character)
{
    if (!is_gnu_library)
        return nullptr;
    const cursor at = {r, block, where};
    const term c = {&at, character}, index = c.as(ir::TYPE_I64);
    const term address = term{&at, character_table(locator)} + index * index.constant(sizeof(int));
    return choice(c.constant(first_entry - 1) < c && c < c.constant(first_entry + entry_count),
                  {&at, expr_load(r, ir::TYPE_I32, address.e)}, c)
        .e;
}

} // namespace c2cuda
