#include "passes/tuning/tuning.h"

#include <inttypes.h>

#include "passes/analysis/analysis.h"
#include "passes/cpu/cpu.h"
#include "passes/ir/walk.h"
#include "runtime/processor.h"

/* It lasts as long as the compiler. */
struct tuning {
    struct arena *arena;
    struct list records;
    bool is_trial;
    const struct record *head; /* Of the network, which may be null. */
    const struct network *network;
};

static const char *const targets[] = {"cpu", "device"};

static int target_of(enum choice choice)
{
    return !(choice_table[choice].traits & FOR_CPU);
}

const char *open_tuning(const char *path, bool is_trial, const struct tuning **tuning)
{
    struct arena *arena = arena_new();
    struct tuning *t = NEW(arena, struct tuning);
    *t = (struct tuning){.arena = arena, .is_trial = is_trial};
    *tuning = t;
    const char *problem = records_read(arena, path, &t->records);
    t->head = problem ? NULL : record_find(t->records, "network", "shape", "1");
    t->network = t->head ? network_load(arena, t->head, t->records) : NULL;
    return problem;
}

static void take_winner(struct region *r, int target)
{
    const struct tuning *t = r->options.tuning;
    const struct record *winner = find_winner(t->records, r->choices->key, targets[target]);
    winner = winner ? winner : find_winner(t->records, "any", targets[target]);
    if (!winner && t->network && record_says(t->head, targets[target], "trusted"))
        r->choices->networks[target] = t->network;

    struct recipe given = {{0}};
    recipe_parse(r->arena, winner ? record_text(winner, "plan") : "", &given);
    for (int c = 0; c < CHOICE_COUNT; c++)
        if (target_of(c) == target)
            r->choices->recipe.options[c] = given.options[c];
}

static bool may_regroup(const struct region *r)
{
    bool has_reals = false;
    FOR_EACH_STMT (s, r->body)
        has_reals = has_reals || stmt_any_expr(s, expr_is_real, NULL);
    return has_reals &&
           (r->options.may_reassociate || r->regrouped.count || r->regrouped_members.count);
}

/* A trial runs only here, so it needs no code for lesser processors. */
static void settle_instruction_set(struct region *r)
{
    const int widest = widest_variant(r);
    int least = (int)r->options.least_isa;
    if (r->options.tuning->is_trial && (int)best_isa() > least)
        least = (int)best_isa();
    r->options.least_isa = least < widest ? least : widest;
}

bool look_up_choices(struct region *r)
{
    const struct tuning *t = r->options.tuning;
    if (!t)
        return true;
    struct choices *choices = r->choices = NEW(r->arena, struct choices);
    choices->key = arena_printf(r->arena, "%016" PRIx64, region_key(r));
    choices->features = region_features(r);
    choices->regroups = may_regroup(r);
    for (size_t target = 0; target < COUNT(targets); target++)
        take_winner(r, (int)target);
    if (t->network) {
        struct list all = record_numbers(r->arena, t->head, "machine");
        FOR_EACH_ITEM (struct number, feature, choices->features)
            list_add(r->arena, &all, feature);
        choices->situation = situation_of(t->network, all);
    }
    if (r->options.wants_cpu)
        settle_instruction_set(r);
    return true;
}

void dump_choices(FILE *out, const struct region *r)
{
    if (r->choices)
        fprintf(out, "  key %s\n  features %s\n", r->choices->key,
                numbers_text(r->arena, r->choices->features));
}

static int64_t value_of(const struct choice_facts *facts, int option, int64_t usual)
{
    if (!option || !(facts->traits & SCALES))
        return option ? facts->values[option - 1] : usual;
    const int64_t scaled = (usual * facts->values[option - 1] + UNSCALED / 2) / UNSCALED;
    return scaled > 1 ? scaled : 1;
}

int64_t choose(const struct region *r, enum choice choice, int64_t usual)
{
    struct choices *choices = r->choices;
    const struct choice_facts *facts = &choice_table[choice];
    if (!choices || (facts->traits & REGROUPS && choices->regroups))
        return usual;
    const struct network *network = choices->networks[target_of(choice)];
    if (network && !choices->is_asked[choice])
        choices->recipe.options[choice] =
            (unsigned char)network_choose(network, &choices->situation, choice);
    choices->is_asked[choice] = true;

    for (int option = 1; option <= facts->count; option++)
        if (value_of(facts, option, usual) != usual)
            choices->menu.options[choice] |= 1U << option;
    return value_of(facts, choices->recipe.options[choice], usual);
}

const char *describe_choices(struct region *r)
{
    const struct choices *choices = r->choices;
    struct recipe taken = {{0}};
    bool is_predicted = false;
    for (int c = 0; choices && c < CHOICE_COUNT; c++) {
        taken.options[c] = choices->is_asked[c] ? choices->recipe.options[c] : 0;
        is_predicted |= taken.options[c] && choices->networks[target_of(c)];
    }
    if (!recipe_size(&taken))
        return NULL;
    return arena_printf(r->arena, "region takes the %s plan '%s'",
                        is_predicted ? "predicted" : "tuned", recipe_text(r->arena, &taken));
}
