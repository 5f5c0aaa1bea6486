/* verdict.h: telling the user what became of each loop. */
#ifndef C2CUDA_PLUGIN_VERDICT_H
#define C2CUDA_PLUGIN_VERDICT_H

#include "plugin/gcc.h"

namespace c2cuda
{

struct verdict {
    ir::why why;
    location_t where;
    std::string text;
    const ir::loop *loop = nullptr; /* For the report.  It lives as long as its piece. */
    const ir::rule_source *rule = nullptr;
};

ir::location to_ir(location_t where);
verdict to_verdict(const ir::remark &remark);

/* They show only under -fopt-info. */
void print_verdicts(const std::vector<verdict> &verdicts);

/* Print the VERDICTS of the region at START, and warn if there are some and none is a gain. */
void report(location_t start, const std::vector<verdict> &verdicts);

/* Give a warning that -Werror leaves alone, since the program is right in spite of it.  Return
   whether it was shown. */
bool warn(location_t where, const std::string &text);

} // namespace c2cuda

#endif
