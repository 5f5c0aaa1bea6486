/* dropped.h: pragmas that GCC does not know, as the preprocessor drops them.

   A registered pragma is a token for the parser, which rejects it in many places where GCC ignores
   an unknown one.  So a pragma that other compilers know stays unknown, and finds its statement by
   its place in the file. */
#ifndef C2CUDA_PLUGIN_DROPPED_H
#define C2CUDA_PLUGIN_DROPPED_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* WORDS follow the pragma's name, and macros without parameters are expanded in them. */
using pragma_watcher = void (*)(location_t where, const std::vector<std::string> &words);

/* Give WATCHER each "#pragma NAME", of which -Wunknown-pragmas then says nothing. */
void watch_pragma(const char *plugin_name, const char *name, pragma_watcher watcher);

/* The expressions and statements in BODY that have places, each before those inside it. */
std::vector<tree> located_in(tree body);

/* Positions grow along the file.  All that a macro expands to has one. */
location_t position_of(location_t where);

/* The first position of any of NODES from WHERE on, or UNKNOWN_LOCATION. */
location_t next_position(location_t where, const std::vector<tree> &nodes);

} // namespace c2cuda

#endif
