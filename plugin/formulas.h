/* formulas.h: exact expansions of the functions on scalars that the IR has no operation for. */
#ifndef C2CUDA_PLUGIN_FORMULAS_H
#define C2CUDA_PLUGIN_FORMULAS_H

#include "plugin/term.h"

namespace c2cuda
{

/* WORD is unsigned and cheap, and the result has its type.  The counts need 32 bits or more. */
term count_of_ones(term word);
term leading_zeroes(term word);
term trailing_zeroes(term word);
term swapped_bytes(term word);

/* The upper word of the integer X, once it is extended to 128 bits. */
term extension(term x);
/* The upper word of the product of two cheap, unsigned words. */
term upper_product(term a, term b);

/* Advance the variable SEED and return a number, as the GNU C library's rand_r does. */
term next_random(term seed);

/* The sum, difference or product of two integers of any types, wrapped to TYPE, and whether that
   changed it. */
std::pair<term, term> with_overflow(ir::op op, ir::type type, term left, term right);

/* The whole number X as lround and lrint give it. */
term as_long(term x);
/* As modf. */
std::pair<term, term> fraction_and_whole(term x);
/* As frexp and ldexp, for a float or a double. */
std::pair<term, term> fraction_and_exponent(term x);
term scaled(term x, term exponent);

} // namespace c2cuda

#endif
