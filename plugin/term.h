/* term.h: C's operators for building formulas at the end of a flow graph. */
#ifndef C2CUDA_PLUGIN_TERM_H
#define C2CUDA_PLUGIN_TERM_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* A scalar, or the real and the imaginary part of a complex number. */
using parts = std::vector<ir::expr *>;

/* The end of a flow graph that is being built. */
struct cursor {
    ir::region *r;
    ir::block *&block;
    ir::location where;
};

/* A number or a truth value.  The two operands of an operator have one type. */
struct term {
    const cursor *at;
    ir::expr *e;

    term with(ir::op op, term other) const
    {
        return {at, expr_binary(at->r, op, e, other.e)};
    }
    /* VALUE in the type of this one. */
    term constant(long double value) const
    {
        return type_is_float(e->type) ? term{at, expr_real(at->r, e->type, value)}
                                      : pattern(static_cast<int64_t>(value));
    }
    /* The low BITS, in the type of this integer. */
    term pattern(uint64_t bits) const
    {
        return {at, expr_integer(at->r, e->type, static_cast<int64_t>(bits))};
    }
    term as(ir::type type) const
    {
        return {at, expr_convert(at->r, type, e)};
    }
};

// clang-format off
inline term operator+(term x, term y)  { return x.with(ir::OP_ADD, y); }
inline term operator-(term x, term y)  { return x.with(ir::OP_SUBTRACT, y); }
inline term operator*(term x, term y)  { return x.with(ir::OP_MULTIPLY, y); }
inline term operator/(term x, term y)  { return x.with(ir::OP_DIVIDE, y); }
inline term operator&(term x, term y)  { return x.with(ir::OP_BIT_AND, y); }
inline term operator|(term x, term y)  { return x.with(ir::OP_BIT_OR, y); }
inline term operator<<(term x, int n)  { return x.with(ir::OP_SHIFT_LEFT, x.pattern(n)); }
inline term operator>>(term x, int n)  { return x.with(ir::OP_SHIFT_RIGHT, x.pattern(n)); }
inline term operator&&(term x, term y) { return x.with(ir::OP_AND, y); }
inline term operator||(term x, term y) { return x.with(ir::OP_OR, y); }
inline term operator<(term x, term y)  { return x.with(ir::OP_LESS, y); }
inline term operator!=(term x, term y) { return x.with(ir::OP_NOT_EQUAL, y); }
inline term operator!(term x)          { return {x.at, expr_unary(x.at->r, ir::OP_NOT, x.e)}; }
inline term operator~(term x)          { return {x.at, expr_unary(x.at->r, ir::OP_COMPLEMENT, x.e)}; }
inline term magnitude(term x)          { return {x.at, expr_unary(x.at->r, ir::OP_ABS, x.e)}; }
inline term infinity(term like)        { return like.constant(__builtin_infl()); }
inline term is_below(term x, long double bound) { return magnitude(x) < x.constant(bound); }
inline term is_zero(term x)            { return x.with(ir::OP_EQUAL, x.constant(0)); }
inline term is_nan(term x)             { return x != x; }
inline term is_infinite(term x)        { return magnitude(x).with(ir::OP_EQUAL, infinity(x)); }
inline term is_finite(term x)          { return magnitude(x) < infinity(x); }
// clang-format on

inline term choice(term condition, term if_true, term if_false)
{
    return {condition.at, expr_select(condition.at->r, condition.e, if_true.e, if_false.e)};
}

/* FUNCTION is in libm.def. */
inline term called(const char *function, const std::vector<term> &arguments)
{
    parts operands(arguments.size());
    std::transform(arguments.begin(), arguments.end(), operands.begin(),
                   [](term x) { return x.e; });
    const cursor *at = arguments.front().at;
    return {at, expr_call(at->r, ir::math_function_find(function), operands.data())};
}

inline term with_sign_of(term sign, term size)
{
    return called("copysign", {size, sign});
}

inline void set(term variable, term value)
{
    block_append(value.at->block, stmt_assign(value.at->r, value.at->where, variable.e, value.e));
}

/* A new variable that holds VALUE. */
inline term saved(term value)
{
    ir::region *r = value.at->r;
    const term variable = {value.at,
                           expr_var(r, var_new(r, ir::VAR_LOCAL, value.e->type, nullptr))};
    set(variable, value);
    return variable;
}

/* What BODY adds runs only if CONDITION holds. */
template <typename Body> void only_if(term condition, Body body)
{
    const cursor &at = *condition.at;
    ir::block *const test = at.block;
    test->condition = condition.e;
    test->location = at.where;
    test->next[0] = at.block = block_new(at.r);
    body();
    test->next[1] = at.block->next[0] = block_new(at.r);
    at.block = test->next[1];
}

} // namespace c2cuda

#endif
