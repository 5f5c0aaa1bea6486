/* module.c: the variables and functions of a PTX text. */
#include "testsuite/gpusim/ptx/module.h"

#include <stdlib.h>

const struct variable *module_variable(const struct module *module, const char *name)
{
    for (size_t i = 0; i < module->variables.count; i++)
        if (same(module->variables.items[i].declaration.name, name))
            return &module->variables.items[i];
    return NULL;
}

struct function *module_function(const struct module *module, const char *name)
{
    for (size_t i = 0; i < module->functions.count; i++)
        if (same(module->functions.items[i].name, name))
            return &module->functions.items[i];
    return NULL;
}

/* A number, or an address such as 'generic(table)+8'. */
static uint64_t take_initial_value(const struct module *module, cursor *at)
{
    if (at_number(*at))
        return take_number(at);
    bool generic = take_if(at, "generic") && take_if(at, "(");
    const struct variable *variable = module_variable(module, take(at));
    if (!variable || !variable->buffer)
        unsupported(*at - 1, "initialiser");
    if (generic)
        expect(at, ")");
    return variable->buffer->base + (take_if(at, "+") ? take_number(at) : 0);
}

static void read_initialiser(const struct module *module, const struct variable *variable,
                             cursor *at)
{
    size_t size = variable->declaration.type.bits / 8, offset = 0;
    bool braced = take_if(at, "{");

    do {
        if (offset + size > variable->buffer->size)
            unsupported(*at, "initialiser");
        uint64_t value = take_initial_value(module, at);
        memcpy(variable->buffer->bytes + offset, &value, size);
        offset += size;
    } while (braced && take_if(at, ","));
    if (braced)
        expect(at, "}");
}

static void read_variable(struct module *module, enum space space, cursor *at)
{
    struct variable variable = {.declaration = take_declaration(at), .space = space};
    uint64_t size = variable.declaration.size;

    if (space != SPACE_SHARED) {
        if (size > 0)
            variable.buffer =
                buffer_new(space == SPACE_GLOBAL ? BUFFER_GLOBAL : BUFFER_CONSTANT, size);
        if (!variable.buffer)
            fault("cannot allocate the variable '%s'", variable.declaration.name);
        memset(variable.buffer->bytes, 0, size);
        memset(variable.buffer->defined, 1, size);
    }
    PUSH(module->variables) = variable;
    if (variable.buffer && take_if(at, "="))
        read_initialiser(module, &variable, at);
    expect(at, ";");
}

/* Step over a list in parentheses, and return its start, or null if there is none. */
static cursor skip_list(cursor *at)
{
    cursor start = *at;

    if (!take_if(at, "("))
        return NULL;
    skip_past(at, ")");
    return start;
}

static void skip_braces(cursor *at)
{
    skip_past(at, "{");
    for (int depth = 1; depth > 0;) {
        const char *text = take(at);
        depth += same(text, "{") - same(text, "}");
    }
}

static void read_function(struct module *module, bool is_entry, cursor *at)
{
    struct function function = {.is_entry = is_entry, .results = skip_list(at)};

    function.name = take(at);
    function.parameters = skip_list(at);
    function.directives = *at;
    while (!same((*at)->text, "{"))
        if (take_if(at, ".pragma"))
            skip_past(at, ";");
        else if (same(take(at), ";"))
            return;
    function.body = *at;
    skip_braces(at);
    PUSH(module->functions) = function;
}

static void read_directive(struct module *module, cursor *at)
{
    static const char *const linkages[] = {".visible", ".extern", ".weak", ".common"};
    static const char *const one_liners[] = {".version", ".target", ".address_size", ".file",
                                             ".pragma"};

    if (find_word((*at)->text, linkages, COUNT(linkages)) >= 0)
        take(at);
    else if (find_word((*at)->text, one_liners, COUNT(one_liners)) >= 0)
        skip_line(at);
    else if (take_if(at, ".section"))
        skip_braces(at);
    else if (same((*at)->text, ".entry") || same((*at)->text, ".func"))
        read_function(module, same(take(at), ".entry"), at);
    else if (take_if(at, ".global"))
        read_variable(module, SPACE_GLOBAL, at);
    else if (take_if(at, ".const"))
        read_variable(module, SPACE_CONSTANT, at);
    else if (take_if(at, ".shared"))
        read_variable(module, SPACE_SHARED, at);
    else
        unsupported(*at, "directive");
}

struct module *module_new(const char *text, size_t length)
{
    struct module *module = allocate(1, sizeof *module);

    tokens_read(&module->tokens, text, length);
    for (cursor at = module->tokens.list.items; at->text[0];)
        read_directive(module, &at);
    return module;
}

void module_free(struct module *module)
{
    for (size_t i = 0; i < module->variables.count; i++)
        if (module->variables.items[i].buffer)
            buffer_free(module->variables.items[i].buffer);
    for (size_t i = 0; i < module->functions.count; i++)
        if (module->functions.items[i].kernel)
            kernel_free(module->functions.items[i].kernel);
    free(module->variables.items);
    free(module->functions.items);
    tokens_free(&module->tokens);
    free(module);
}
