/* omp-body.h: GIMPLE before it is lowered, in which OpenMP's constructs still hold their bodies. */
#ifndef C2CUDA_PLUGIN_OMP_BODY_H
#define C2CUDA_PLUGIN_OMP_BODY_H

#include <functional>

#include "plugin/gcc.h"

namespace c2cuda
{

/* An order that is the same in every run of the compiler. */
struct by_uid {
    bool operator()(tree a, tree b) const
    {
        return DECL_UID(a) < DECL_UID(b);
    }
};

using variables = std::set<tree, by_uid>;
using renaming = std::map<tree, tree>;
using statement_list = std::vector<gimple *>;

/* The statements of BODY and all those inside them, in order. */
statement_list all_statements(gimple_seq body);
/* Likewise for one statement, which comes first. */
statement_list all_statements_of(gimple *stmt);
/* Those that are not inside one of BODY's constructs, with the constructs themselves. */
statement_list own_statements(gimple_seq body);

/* Put what REPLACE makes of each of those that passes TEST in its place. */
void replace_statements(gimple_seq *body, bool (*test)(const gimple *),
                        const std::function<gimple_seq(gimple *)> &replace);

struct usage {
    explicit usage(const statement_list &statements);

    variables mentioned, assigned, addressed, declared;

    /* Is VAR a register, if no other statement mentions it? */
    bool is_scalar(tree var) const;
    bool may_change(tree var) const
    {
        return assigned.count(var) || addressed.count(var);
    }
};

/* Call VISIT with each operand of STMT and each part of one, from the outside in. */
void visit_operands(gimple *stmt, const std::function<void(tree &)> &visit);

void rename(const statement_list &statements, const renaming &names);

/* None unless STMT is a construct that can have some. */
std::vector<tree> clauses_of(const gimple *stmt);

/* The variable of a clause, or null.  That of an array section is the array or its pointer. */
tree variable_of(tree clause);
bool is_array_reduction(tree clause);

/* Is STMT an "omp for"? */
bool is_shared_loop(const gimple *stmt);
bool is_barrier(const gimple *stmt);

/* The construct that has the headers of LOOP's loops: the "simd" of a "for simd". */
gomp_for *nest_of(gimple *loop);
/* The variable that the user wrote in the header of the loop at DEPTH. */
tree counter_of(gomp_for *nest, size_t depth);

} // namespace c2cuda

#endif
