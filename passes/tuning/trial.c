/* trial.c: what the compiler tells c2cuda-tune about the regions of a file. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "passes/emit/emit.h"
#include "passes/transform/plan.h"
#include "passes/tuning/tuning.h"

/* Plans that give the same code need not both be timed. */
static uint64_t hash_of_cpu_code(struct region *r)
{
    char *code = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&code, &size);
    if (!out)
        abort();
    struct emitter e = emitter_for(r, out);
    e.prefix = "";
    emit_cpu_code(&e);
    fclose(out);
    const uint64_t hash = hash_without_places(code);
    free(code);
    return hash;
}

static const char *asked_choices(struct region *r, bool is_cpu)
{
    struct menu menu = r->choices->menu;
    for (int c = 0; c < CHOICE_COUNT; c++)
        if (is_cpu != (bool)(choice_table[c].traits & FOR_CPU))
            menu.options[c] = 0;
    return menu_text(r->arena, &menu);
}

static struct record *describe(struct region *r, bool is_cpu)
{
    struct arena *arena = r->arena;
    struct record *record = record_new(arena, "built");
    const uint64_t code =
        is_cpu ? hash_of_cpu_code(r) : device_fingerprint(r) + !r->gpu_plan->slabs;
    record_add(arena, record, "region", r->choices->key);
    record_add(arena, record, "target", is_cpu ? "cpu" : "device");
    record_add(arena, record, "file", r->location.name ? r->location.name : "");
    record_add(arena, record, "line", arena_printf(arena, "%d", r->location.line));
    record_add(arena, record, "function", r->function);
    record_add(arena, record, "code", arena_printf(arena, "%016" PRIx64, code));
    record_add(arena, record, "choices", asked_choices(r, is_cpu));
    record_add(arena, record, "features", numbers_text(arena, r->choices->features));
    return record;
}

int write_trial(const struct unit *unit, const char *path)
{
    struct arena *arena = unit->regions[0]->arena;
    struct list records = {0};
    for (int i = 0; i < unit->region_count; i++) {
        struct region *r = unit->regions[i];
        if (r->cpu_plan)
            list_add(arena, &records, describe(r, true));
        if (r->gpu_plan)
            list_add(arena, &records, describe(r, false));
    }
    const int descriptor = mkstemp(arena_printf(arena, "%s/unit-XXXXXX", path));
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    return out && records_write(out, records) ? 0 : errno;
}
