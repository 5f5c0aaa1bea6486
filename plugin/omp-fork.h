/* omp-fork.h: OpenMP's constructs beside their sequential twins.

   Under -fopenmp, an "omp parallel" with loops becomes a fork:

       if (true) { what a team of one thread would do } else { the construct }

   The lifter follows only the twin, so the passes see plain loops.  Afterwards the test turns
   false, and the twin goes.  So the original code of a piece that holds a fork is OpenMP's.

   In a divisible twin, each "omp for" is a fork again, whose construct is a "parallel for".  If
   only such parts gain, the outer twin stays and the outer construct goes. */
#ifndef C2CUDA_PLUGIN_OMP_FORK_H
#define C2CUDA_PLUGIN_OMP_FORK_H

#include "plugin/lift.h"
#include "plugin/omp-reduction.h"
#include "plugin/pragma.h"
#include "plugin/verdict.h"

namespace c2cuda
{

/* The outermost loop of an "omp for". */
struct shared_loop {
    location_t where; /* Of its test. */
    std::string title;
    std::vector<reduction_claim> claims;
};

struct omp_fork {
    location_t where = UNKNOWN_LOCATION;
    std::vector<shared_loop> loops;
    std::optional<size_t> request; /* If the fork is a region of its own. */
    std::string obstacle;          /* Why the twin might not do what the construct does. */
    bool is_divisible = false, sets_team_size = false;
    std::set<unsigned> privates; /* The DECL_UID of each variable that only the twin has. */
    /* The twin gives a private scalar an undefined value wherever threads could disagree on it.
       These are the names of those scalars, by the DECL_UID of the source of that value. */
    std::map<unsigned, std::string> probes;

    /* From take_forks on.  The blocks are empty, and AFTER is null if it cannot be reached. */
    function *fun = nullptr;
    gcond *test = nullptr;
    bool keeps_twin = false;
    basic_block before = nullptr, twin = nullptr, after = nullptr;
};

/* Is the file built with -fopenmp, and has it a variable of which each thread has its own? */
bool may_use_threadprivate();

/* Record FORK, and return its code for a function that is not lowered yet. */
gimple_seq build_fork(const omp_fork &fork, gimple_seq twin, gimple_seq construct);
void register_fork_roots(const char *plugin_name);

/* Find the forks of the current function, and close those whose twins depend on the team. */
void take_forks();

/* The fork that REQUEST stands for, or null. */
const omp_fork *fork_of(const request &asked);
/* The fork that cannot be divided and has BB in its twin, or null.  Needs dominators. */
const omp_fork *whole_fork_around(basic_block bb);

/* Does OBJECT belong to the twin of a fork in PART? */
bool is_stand_in(tree object, const piece &part);

/* R has been run.  Refuse it if it has a loop that OpenMP would share out and it does not, or
   whose reductions are not those of its clauses. */
bool check_shared_loops(ir::region *r);

/* Decide the forks of the current function, whose IMPROVED pieces are not rewritten yet. */
void settle_forks(const std::vector<lifted_piece> &improved);
/* Remove the branches that lost, and the twins of forks that were not decided.  Blocks move. */
void prune_forks();
std::vector<function *> functions_with_forks();

} // namespace c2cuda

#endif
