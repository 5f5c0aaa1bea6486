/* pragma.h: pairing the pragmas, and the marker calls that carry them as far as GIMPLE. */
#ifndef C2CUDA_PLUGIN_PRAGMA_H
#define C2CUDA_PLUGIN_PRAGMA_H

#include "plugin/clauses.h"

namespace c2cuda
{

/* What one start pragma asks for. */
struct request {
    location_t start = UNKNOWN_LOCATION;
    location_t end = UNKNOWN_LOCATION; /* Stays unknown if the pragma has no partner. */
    clauses given;
    unsigned function = 0;  /* The DECL_UID of the one that it stands in. */
    bool is_openmp = false; /* It comes from a pragma that was not written for c2cuda. */
};

struct marker {
    size_t request; /* The position in requests (). */
    bool is_end;
};

void register_pragmas(const char *plugin_name);

/* Those of this file, in source order. */
const std::vector<request> &requests();

/* Add a region to the current function, whose pragmas have all been paired, and return its
   position. There is none if it holds another, or lies in one, which then gets its reduction
   clauses. */
std::optional<size_t> add_request(request asked);

/* Is FIRST no later in the file than SECOND, also within what a macro expands to? */
bool is_in_order(location_t first, location_t second);

/* A function whose calls are removed before GCC could want its definition. */
tree declare_marker(const char *name, tree type);
tree marker_call(marker m);
std::optional<marker> as_marker(const gimple *stmt);

} // namespace c2cuda

#endif
