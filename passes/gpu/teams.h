/* teams.h: threads that share out the iterations of a nest, and merge their partial results.

   A team is a power of two of neighbouring threads.  Counts are given by their logarithms, as BITS,
   which the entry computes from sizes alone. */
#ifndef C2CUDA_TEAMS_H
#define C2CUDA_TEAMS_H

#include "passes/gpu/blocks.h"
#include "passes/transform/partial.h"

enum {
    WARP_BITS = 5,
    BLOCK_BITS = 8,
    DEVICE_BITS = 18,     /* About as many threads as a large device holds at once. */
    LIGHT_POINT_BITS = 2, /* A thread takes so many points without loops, to repay its merging. */
    MOST_LEVELS = 3
};

/* Loops that are each inside the last, with nothing else in between that threads cannot repeat. */
struct nest {
    int depth;
    struct stmt *loops[MOST_LEVELS];
    struct expr *lengths[MOST_LEVELS]; /* The bits of their typical lengths. */
    struct expr *points;               /* How many it typically has, as TYPE_F64. */
    int order[MOST_LEVELS];            /* Their levels, from the most contiguous. */
};

/* The least number of bits, from 0 to 62, that count as far as the integer or real COUNT. */
struct expr *bits_for(struct region *r, struct expr *count);
struct expr *bits_between(struct region *r, struct expr *bits, int least, int most);
/* 2 to the BITS; and the remainder of VALUE by that. */
struct expr *count_of(struct region *r, struct expr *bits);
struct expr *low_bits(struct region *r, struct expr *value, struct expr *bits);

/* How many sectors a warp needs for the loads and stores in LOOP, if its lanes differ in COUNTER,
   which may be null.  Those that do not move with LOOP count for nothing. */
int sectors_along(struct region *r, struct stmt *loop, struct var *counter);

/* Has each iteration of LOOP the private ARRAY to itself? */
bool is_private_to(const struct array *array, const struct stmt *loop);
/* Do the iterations of LOOP conflict in nothing but REDUCTIONS? */
bool may_be_dealt(struct region *r, const struct stmt *loop, struct list reductions);
/* Return LOOP alone; or with those inside it that conflict only in its REDUCTIONS and tallies. */
struct nest nest_of_loop(struct region *r, struct stmt *loop);
struct nest nest_find(struct region *r, struct stmt *loop, struct list reductions);
/* The bits of the largest team that NEST has work for. */
struct expr *nest_most_bits(struct region *r, const struct nest *nest);
/* Does each point of NEST run a long loop? */
bool nest_is_heavy(const struct nest *nest);

/* For a team of BITS whose threads all take as many turns at LOOP: the last of those; the number of
   the iteration of LANE in the loop TURNS; and the counter of LOOP in iteration NUMBER. */
struct expr *last_turn(struct region *r, const struct stmt *loop, struct expr *bits);
struct expr *number_at_turn(struct region *r, const struct stmt *turns, struct expr *lane,
                            struct expr *bits);
struct expr *counter_at(struct region *r, const struct stmt *loop, struct expr *number);

/* Turn the loops of NEST into blocks that run the share of LANE in a team of BITS. */
void nest_deal(struct region *r, const struct nest *nest, struct expr *lane, struct expr *bits);

/* Return the partial results of REDUCTIONS, if NEST is dealt. */
struct partials *team_partials(struct region *r, struct list reductions, const struct nest *nest);

/* Give KERNEL room in shared memory for LENGTH sets of them. */
struct list shared_shelves(struct region *r, struct kernel *kernel, const struct partials *partials,
                           int length);

/* A NaN makes a key that forgets depend on the order of all candidates.  Have LOOP, which is to
   work on those partials, give up at one, and otherwise choose as other keys do. */
void give_up_at_nans(struct region *r, struct list reductions, struct stmt *loop);

/* Return the code that leaves the PARTIALS of each team of BITS in its first lane, merged in the
   order of the lanes.  Every thread of a block of KERNEL must run it. */
struct stmt *team_merge(struct region *r, struct kernel *kernel, const struct partials *partials,
                        struct expr *bits);

/* Return CODE, which may be null, for the threads whose LANE is 0. */
struct stmt *for_leader(struct region *r, struct expr *lane, struct stmt *code);

#endif
