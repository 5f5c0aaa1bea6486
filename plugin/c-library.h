/* c-library.h: what the C library's functions do, besides those of libm. */
#ifndef C2CUDA_PLUGIN_C_LIBRARY_H
#define C2CUDA_PLUGIN_C_LIBRARY_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* Programs use the C library that the plugin was built with. */
#ifdef __GLIBC__
constexpr bool is_gnu_library = true;
#else
constexpr bool is_gnu_library = false;
#endif

/* What a function does with an argument. */
enum argument_use : char {
    USE_VALUE = '-', /* It reads nothing of the program's through it.  A stream is such. */
    USE_TEXT = 's',
    USE_BYTES = 'b',
    USE_FORMAT = 'f',
    USE_STORE = 'n',
    USE_UNKNOWN = '?'
};

struct library_function {
    const char *name;
    ir::callee_kind kind;
    const char *uses; /* An argument_use for each fixed argument. */
};

/* The name of the function DECL as a user would call it. */
std::string function_name(tree decl);

/* Is DECL a function of the C library, which this file does not replace? */
bool is_library_function(tree decl);

/* The function that CALL calls if it only prints, ends the program or reads its arguments. */
const library_function *library_function_of(const gcall *call);

/* The reason that goes with the state that DECL keeps in the C library, or WHY_NONE. */
ir::why library_state_of(tree decl);

struct format {
    std::string uses; /* For the arguments that follow it, as far as they are known. */
    bool reads_errno;
};

/* TEXT is a format of printf, or null for one that is not known. */
format parse_format(const char *text);

} // namespace c2cuda

#endif
