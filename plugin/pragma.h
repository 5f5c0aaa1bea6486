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
    unsigned function = 0; /* The DECL_UID of the one that it stands in. */
};

struct marker {
    size_t request; /* The position in requests (). */
    bool is_end;
};

void register_pragmas(const char *plugin_name);

/* Those of this file, in source order. */
const std::vector<request> &requests();

std::optional<marker> as_marker(const gimple *stmt);

} // namespace c2cuda

#endif
