#include "tools/tune/search.h"

#include <math.h>

enum {
    PARENTS = 3,
    MOST_DRAWN = 3,
    ATTEMPTS = 1000
};

void guide_start(struct guide *guide, const struct prior *prior, const struct study *study)
{
    belief_form(&guide->belief, prior, study);
    double best = 0;
    FOR_EACH_ITEM (struct sample, sample, study->samples)
        best = fmax(best, belief_estimate(&guide->belief, &sample->recipe).mean);
    guide->bar = best + LEAST_GAIN;
}

double guide_promise(const struct guide *guide, const struct recipe *recipe)
{
    const double root_of_two_pi = 2.5066283;
    const struct estimate gain = belief_estimate(&guide->belief, recipe);
    const double deviation = sqrt(gain.variance);
    const double lead =
        (gain.mean - PRICE_OF_CHOICE * recipe_size(recipe) - guide->bar) / deviation;
    return deviation * (lead * erfc(-lead / sqrt(2)) / 2 + exp(-lead * lead / 2) / root_of_two_pi);
}

struct proposal {
    struct guide guide;
    const struct study *study;
    const struct menu *menu;
    struct recipe best;
    double promise;
};

/* Consider each recipe that differs from PARENT in up to CHANGES choices, from FIRST on. */
static void consider_near(struct proposal *p, const struct recipe *parent, int first, int changes)
{
    const double promise = guide_promise(&p->guide, parent);
    if (promise > p->promise && !study_sample(p->study, parent)) {
        p->best = *parent;
        p->promise = promise;
    }
    for (int c = first; c < CHOICE_COUNT && changes; c++) {
        struct recipe child = *parent;
        for (int option = 0; option <= choice_table[c].count; option++) {
            child.options[c] = (unsigned char)option;
            if (option != parent->options[c] && (!option || menu_has(p->menu, c, option)))
                consider_near(p, &child, c + 1, changes - 1);
        }
    }
}

struct recipe propose_guided(const struct prior *prior, const struct study *study,
                             const struct menu *menu)
{
    struct arena *arena = arena_new();
    struct proposal p = {.study = study, .menu = menu, .promise = -INFINITY};
    const struct list ranking = study_ranking(arena, study);
    guide_start(&p.guide, prior, study);
    consider_near(&p, &(struct recipe){{0}}, 0, 2);
    for (int i = 0; i < PARENTS && i < ranking.count; i++)
        consider_near(&p, &((const struct sample *)ranking.items[i])->recipe, 0, 2);
    arena_free(arena);
    return p.best;
}

struct recipe propose_random(uint64_t *state, const struct study *study, const struct menu *menu)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const int size = 1 + random_below(state, MOST_DRAWN);
        struct recipe next = {{0}};
        for (int draw = 0; draw < ATTEMPTS && recipe_size(&next) < size; draw++) {
            const int c = random_below(state, CHOICE_COUNT);
            const int option = 1 + random_below(state, choice_table[c].count);
            if (menu_has(menu, c, option))
                next.options[c] = (unsigned char)option;
        }
        if (!study_sample(study, &next))
            return next;
    }
    return (struct recipe){{0}};
}
