/* recipe.h: a value for each choice, which the manual calls a plan. */
#ifndef C2CUDA_RECIPE_H
#define C2CUDA_RECIPE_H

#include <stdbool.h>

#include "passes/ir/arena.h"

enum choice {
#define CHOICE(identifier, ...) CHOICE_##identifier,
#include "passes/tuning/choices.def"
#undef CHOICE
    CHOICE_COUNT
};

enum choice_trait {
    FOR_CPU = 1, /* Otherwise it is for devices. */
    SCALES = 2,
    REGROUPS = 4 /* It could change how a sum is grouped, so a region with such a sum ignores it. */
};

enum {
    MOST_OPTIONS = 6,
    UNSCALED = 100
};

struct choice_facts {
    const char *name;
    unsigned traits;
    int count;
    int values[MOST_OPTIONS];
};

extern const struct choice_facts choice_table[CHOICE_COUNT];

/* For each choice, 0 to leave it to the heuristic, or else the number of its value, from 1. */
struct recipe {
    unsigned char options[CHOICE_COUNT];
};

/* Some values of some choices: for each, the bit of each option. */
struct menu {
    unsigned char options[CHOICE_COUNT];
};

static inline bool menu_has(const struct menu *menu, int choice, int option)
{
    return menu->options[choice] >> option & 1;
}

/* Like those of a recipe, but a choice may come several times. */
void menu_parse(struct arena *arena, const char *text, struct menu *menu);
const char *menu_text(struct arena *arena, const struct menu *menu);

/* Add to RECIPE what TEXT says, as in "unroll:200,lanes:0".  Return false if some of that is
   unknown to this version, and so was left out. */
bool recipe_parse(struct arena *arena, const char *text, struct recipe *recipe);
const char *recipe_text(struct arena *arena, const struct recipe *recipe);

/* How many choices it takes from the heuristic. */
int recipe_size(const struct recipe *recipe);
bool recipe_equal(const struct recipe *a, const struct recipe *b);

#endif
