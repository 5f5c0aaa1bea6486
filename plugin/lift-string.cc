/* lift-string.cc: the simplest functions of <string.h>, as the loops that define them. */
#include "plugin/lifter.h"

namespace c2cuda
{
namespace
{

term byte_at(term string, term index)
{
    return {string.at, expr_load(string.at->r, ir::TYPE_U8, (string + index).e)};
}

/* Return the first index for which GOES_ON is false.  That may add statements. */
template <typename Test> term first_stop(const cursor &at, Test goes_on)
{
    const term index = saved(term{&at, expr_index(at.r, 0)});
    ir::block *const start = at.block->next[0] = block_new(at.r);
    at.block = start;
    only_if(goes_on(index), [&] {
        set(index, index + index.constant(1));
        at.block->next[0] = start;
        at.block = block_new(at.r);
    });
    return index;
}

term length_of(term string)
{
    return first_stop(*string.at, [&](term i) { return !is_zero(byte_at(string, i)); });
}

term order_of(term left, term right)
{
    const term stop = first_stop(*left.at, [&](term i) {
        return !is_zero(byte_at(left, i)) && !(byte_at(left, i) != byte_at(right, i));
    });
    return byte_at(left, stop).as(ir::TYPE_I32) - byte_at(right, stop).as(ir::TYPE_I32);
}

} // namespace

bool has_string_loop(const std::string &function)
{
    return function == "strlen" || function == "strcmp";
}

/* The C library's own strlen and strcmp are faster, so those are loops only on a second attempt. */
parts lifter::string_builtin(const gcall *call)
{
    const cursor at = {r, block, where};
    const auto argument = [&](unsigned i) { return term{&at, value(gimple_call_arg(call, i))}; };
    const auto copy_to = [&](term to) {
        first_stop(at, [&](term i) {
            const term byte = saved(byte_at(argument(1), i));
            emit(byte_at(to, i).e, byte.e);
            return !is_zero(byte);
        });
        return argument(0).e;
    };
    const combined_fn code = gimple_call_combined_fn(call);
    const bool reads_only = code == CFN_BUILT_IN_STRLEN || code == CFN_BUILT_IN_STRCMP;
    if (reads_only ? !chosen.walks_strings
                   : code != CFN_BUILT_IN_STRCPY && code != CFN_BUILT_IN_STRCAT)
        return {};

    lifted.implied_loops[static_cast<location_t>(where.handle)] =
        arena_printf(r->arena, "'%s'", function_name(gimple_call_fndecl(call)).c_str());
    if (code == CFN_BUILT_IN_STRLEN)
        return {length_of(argument(0)).e};
    if (code == CFN_BUILT_IN_STRCMP)
        return {order_of(argument(0), argument(1)).e};
    return {
        copy_to(code == CFN_BUILT_IN_STRCPY ? argument(0) : argument(0) + length_of(argument(0)))};
}

} // namespace c2cuda
