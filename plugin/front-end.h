/* front-end.h: what the plugin uses of the C front end.

   lto1 and the other languages' compilers load the plugin too and lack these symbols, so every
   reference to one must be weak. */
#ifndef C2CUDA_PLUGIN_FRONT_END_H
#define C2CUDA_PLUGIN_FRONT_END_H

#include "plugin/gcc.h"

#include <c-family/c-pragma.h>

// NOLINTBEGIN(readability-redundant-declaration,bugprone-macro-parentheses)
#define WEAK(symbol) extern decltype(symbol) symbol __attribute__((weak))
WEAK(add_stmt);
WEAK(c_register_pragma_with_expansion);
WEAK(cpp_define);
WEAK(cpp_get_callbacks);
WEAK(cpp_get_options);
WEAK(cpp_get_token);
WEAK(cpp_lookup);
WEAK(cpp_peek_token);
WEAK(cpp_token_as_text);
WEAK(current_stmt_tree);
WEAK(lookup_name);
WEAK(parse_in);
WEAK(pch_file);
extern cpp_ttype pragma_lex(tree *, location_t *) __attribute__((weak));
#undef WEAK
// NOLINTEND(readability-redundant-declaration,bugprone-macro-parentheses)

#endif
