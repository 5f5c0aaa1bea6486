#include "passes/tuning/recipe.h"

#include <string.h>

#include "passes/tuning/records.h"

const struct choice_facts choice_table[CHOICE_COUNT] = {
#define CHOICE(identifier, name, traits, ...)                                                      \
    {name, traits, COUNT(((int[]){__VA_ARGS__})), {__VA_ARGS__}},
#include "passes/tuning/choices.def"
#undef CHOICE
};

static enum choice choice_named(const char *name)
{
    int choice = 0;
    while (choice < CHOICE_COUNT && strcmp(choice_table[choice].name, name) != 0)
        choice++;
    return choice;
}

static bool take_value(struct recipe *recipe, const struct number *given)
{
    const enum choice choice = choice_named(given->name);
    for (int i = 0; choice < CHOICE_COUNT && i < choice_table[choice].count; i++)
        if (choice_table[choice].values[i] == given->value) {
            recipe->options[choice] = (unsigned char)(i + 1);
            return true;
        }
    return false;
}

bool recipe_parse(struct arena *arena, const char *text, struct recipe *recipe)
{
    struct list numbers = {0};
    bool is_known = numbers_parse(arena, text, &numbers);
    FOR_EACH_ITEM (struct number, given, numbers)
        is_known &= take_value(recipe, given);
    return is_known;
}

const char *recipe_text(struct arena *arena, const struct recipe *recipe)
{
    struct menu menu;
    for (int c = 0; c < CHOICE_COUNT; c++)
        menu.options[c] = (unsigned char)(1U << recipe->options[c]);
    return menu_text(arena, &menu);
}

void menu_parse(struct arena *arena, const char *text, struct menu *menu)
{
    struct list numbers = {0};
    numbers_parse(arena, text, &numbers);
    FOR_EACH_ITEM (struct number, given, numbers) {
        struct recipe step = {{0}};
        take_value(&step, given);
        for (int c = 0; c < CHOICE_COUNT; c++)
            menu->options[c] |= step.options[c] ? 1U << step.options[c] : 0;
    }
}

const char *menu_text(struct arena *arena, const struct menu *menu)
{
    struct list numbers = {0};
    for (int c = 0; c < CHOICE_COUNT; c++)
        for (int i = 0; i < choice_table[c].count; i++)
            if (menu_has(menu, c, i + 1))
                numbers_add(arena, &numbers, choice_table[c].name, choice_table[c].values[i]);
    return numbers_text(arena, numbers);
}

int recipe_size(const struct recipe *recipe)
{
    int size = 0;
    for (int c = 0; c < CHOICE_COUNT; c++)
        size += recipe->options[c] != 0;
    return size;
}

bool recipe_equal(const struct recipe *a, const struct recipe *b)
{
    return memcmp(a->options, b->options, sizeof a->options) == 0;
}
