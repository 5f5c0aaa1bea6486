/* fingerprint.c: the names of a region's device kernels.

   They hold a hash of all that those kernels rest on, and of nothing else.  So a copy that the user
   has edited has the right names for just as long as it fits its region. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "passes/emit/emit.h"
#include "runtime/text.h"

uint64_t hash_without_places(const char *code)
{
    uint64_t hash = FIRST_HASH;
    for (size_t length = 0; *code; code += length) {
        length = strcspn(code, "\n");
        length += code[length] != '\0';
        if (strncmp(code + strspn(code, " "), "#line ", strlen("#line ")) != 0)
            hash = hash_bytes(hash, code, length);
    }
    return hash;
}

static void emit_definition(struct emitter *e, const struct var *var)
{
    const struct cell *cell = region_cell(e->r, var);
    const struct expr *definition = cell ? cell->address : var->definition;
    if (definition)
        line(e, "%V = %E;", var, definition);
}

/* The entry computes some of the region's values itself.  Write how, for those that E has named and
   for those that they are made from. */
static void emit_origins(struct emitter *e)
{
    const struct region *r = e->r;
    e->dialect = DIALECT_ENTRY;
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->footprint)
            line(e, "%A = %E;", array, array->base);
    for (int i = 0; i < e->named.count; i++)
        if (list_find(&r->vars, e->named.items[i]) >= 0 && var_is_constant(e->named.items[i]))
            emit_definition(e, e->named.items[i]);
}

uint64_t device_fingerprint(struct region *r)
{
    char *code = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&code, &size);
    if (!out)
        abort();
    r->kernel_symbol = "";
    struct emitter kernels = emitter_for(r, out), host = kernels;
    kernels.dialect = DIALECT_CUDA;
    emit_kernels(&kernels);
    host.prefix = "";
    emit_device_driver(&host);
    emit_origins(&host);
    fclose(out);

    const uint64_t hash = hash_without_places(code);
    free(code);
    return hash;
}

static bool is_taken(const struct unit *unit, int count, const char *symbol)
{
    for (int i = 0; i < count; i++)
        if (unit->regions[i]->gpu_plan && strcmp(unit->regions[i]->kernel_symbol, symbol) == 0)
            return true;
    return false;
}

/* A number tells apart the regions of a function that are alike. */
void name_kernels(const struct unit *unit)
{
    for (int i = 0; i < unit->region_count; i++) {
        struct emitter e = emitter_for(unit->regions[i], NULL);
        if (!e.r->gpu_plan)
            continue;
        const uint64_t hash = device_fingerprint(e.r);
        int twins = 0;
        do
            e.r->kernel_symbol = arena_printf(e.r->arena, "%sc2cuda%d_%016" PRIx64,
                                              spelling(&e, e.r, e.r->function), twins++, hash);
        while (is_taken(unit, i, e.r->kernel_symbol));
    }
}
