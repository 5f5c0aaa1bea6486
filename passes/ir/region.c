#include "passes/ir/region.h"

struct region *region_new(const struct options *options, const char *function,
                          struct location location)
{
    struct arena *arena = arena_new();
    struct region *r = NEW(arena, struct region);
    r->arena = arena;
    r->options = *options;
    r->function = function;
    r->location = location;
    return r;
}

void region_add_slot(struct region *r, struct var *var)
{
    const int size = type_size(var->type);
    var->slot = (r->argument_bytes + size - 1) / size * size;
    r->argument_bytes = var->slot + size;
}
