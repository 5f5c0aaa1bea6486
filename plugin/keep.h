/* keep.h: the generated files that "keep" and -save-temps leave for the user. */
#ifndef C2CUDA_PLUGIN_KEEP_H
#define C2CUDA_PLUGIN_KEEP_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* What the names of kept files start with, or "" if none are kept. */
std::string kept_prefix();
/* If files are kept, write SOURCE to the one that is named by that prefix, KIND and EXTENSION. */
void keep(const char *extension, const std::string &source, const char *kind = ".c2cuda");

/* Return what WRITE prints on the stream that it is given. */
template <typename Writer> std::string printed_by(Writer write)
{
    char *bytes = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream)
        fatal_error(UNKNOWN_LOCATION, "c2cuda: %m");
    write(stream);
    fclose(stream);
    std::string text(bytes, size);
    free(bytes);
    return text;
}

} // namespace c2cuda

#endif
