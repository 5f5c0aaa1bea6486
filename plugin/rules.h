/* rules.h: the files of rewrite rules, and the declarations that they refer to. */
#ifndef C2CUDA_PLUGIN_RULES_H
#define C2CUDA_PLUGIN_RULES_H

#include "plugin/lift.h"
#include "plugin/verdict.h"

namespace c2cuda
{

/* Add the rules that NAMES stands for: a file, or a list of files and installed rules.  Report any
   error. */
void load_rules(const char *names);
/* Null if there are none. */
const ir::rulebook *loaded_rules();
void register_rules(const char *plugin_name);

/* Give LIFTED an input for each function that its rules call. */
void bind_rule_functions(lifted_piece &lifted);

/* Add to ALL the verdicts on the rules in the piece R, which met REFUSAL if there is one. */
void note_rules(std::vector<verdict> &all, const ir::region &r,
                const std::optional<verdict> &refusal);

} // namespace c2cuda

#endif
