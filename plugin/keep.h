/* keep.h: the generated files that "keep" and -save-temps leave for the user.  Each ends with a
   checksum, which shows whether it has been edited since. */
#ifndef C2CUDA_PLUGIN_KEEP_H
#define C2CUDA_PLUGIN_KEEP_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* What the names of this source's files in FOLDER start with. */
std::string prefix_in(const std::string &folder);
/* Likewise for the kept files, or "" if none are kept. */
std::string kept_prefix();
/* If files are kept, write SOURCE to the one that is named by that prefix, KIND and EXTENSION.
   If that has been edited, write beside it. */
void keep(const char *extension, const std::string &source, const char *kind = ".c2cuda");

/* Whether TEXT is just as keep wrote it. */
bool is_as_kept(const std::string &text);
/* Sixteen digits. */
std::string checksum_of(const std::string &text);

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
