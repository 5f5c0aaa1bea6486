/* lines.h: the source lines that a debugger shows for generated code. */
#ifndef C2CUDA_PLUGIN_LINES_H
#define C2CUDA_PLUGIN_LINES_H

#include <string>

namespace c2cuda
{

/* Return the generated SOURCE with a #line directive for each line of a function that has any; the
   other functions keep their places in SOURCE.  Left alone, the numbers would count on from each
   directive, into lines of the user's that have nothing to do with the code. */
std::string with_pinned_lines(const std::string &source);

} // namespace c2cuda

#endif
