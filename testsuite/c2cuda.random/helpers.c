/* helpers.c: scopes, and moving code into functions.

   Any value or run of statements can become a helper.  The variables in scope that its text names
   become the parameters, and those that it assigns are passed by address.  So the rest of the
   generator writes only "x = ", "x op= ", "x++", "x--" and "&x" to change x or a member of it.  */
#include "testsuite/c2cuda.random/generate.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum passing {
    NOT_PASSED,
    BY_VALUE,
    BY_ADDRESS
};

void bind(struct function *f, struct binding binding)
{
    if (f->scope.bindings == MAX_SCOPE) {
        fputs("generate: a program has too many variables\n", stderr);
        exit(EXIT_FAILURE);
    }
    f->bindings[f->scope.bindings++] = binding;
}

const char *new_variable(struct function *f, const char *type, const char *stem)
{
    const char *name = text("%s%d", stem, f->names++);

    bind(f, (struct binding){text("%s ", type), name, "", false});
    return name;
}

static const char *skip_word(const char *at)
{
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return at;
}

/* A token is a word, a string, a member with its operator, or else one character.  */
static const char *skip_token(const char *at)
{
    if (*at == '"')
        return strchr(at + 1, '"') + 1;
    if (*at == '.')
        return skip_word(at + 1);
    if (at[0] == '-' && at[1] == '>')
        return skip_word(at + 2);
    return skip_word(at) > at ? skip_word(at) : at + 1;
}

/* Return the index of the binding that the token from AT to END names, or -1.  */
static int find_binding(const struct function *f, const char *at, const char *end)
{
    size_t length = (size_t)(end - at);
    int index = f->scope.bindings - 1;

    while (index >= 0 && (strlen(f->bindings[index].name) != length ||
                          strncmp(f->bindings[index].name, at, length) != 0))
        index--;
    return index;
}

/* Return whether what FOLLOWS a variable's name assigns it.  */
static bool assigns(const char *follows)
{
    while (*follows == '.')
        follows = skip_token(follows);
    if (strncmp(follows, "++", 2) == 0 || strncmp(follows, "--", 2) == 0)
        return true;
    return *follows == ' ' && strncmp(follows + 1 + strspn(follows + 1, "+-*/&|^"), "= ", 2) == 0;
}

static void find_parameters(const struct function *f, const char *code, enum passing *passing)
{
    for (const char *at = code, *end; *at; at = end) {
        end = skip_token(at);
        int index = find_binding(f, at, end);
        if (index < 0 || passing[index] == BY_ADDRESS)
            continue;
        bool is_addressed = at > code && at[-1] == '&' && *end != '[';
        passing[index] =
            !f->bindings[index].is_array && (is_addressed || assigns(end)) ? BY_ADDRESS : BY_VALUE;
    }
}

static const char *dereferenced(const struct function *f, const char *code,
                                const enum passing *passing)
{
    size_t start = mark();

    for (const char *at = code, *end; *at; at = end) {
        end = skip_token(at);
        int index = find_binding(f, at, end);
        if (index >= 0 && passing[index] == BY_ADDRESS)
            emit("(*%s)", f->bindings[index].name);
        else
            emit("%.*s", (int)(end - at), at);
    }
    return cut(start);
}

static void define_helper(struct function *f, const char *signature, const char *body)
{
    static const char *const storages[] = {"static ", "static ", "static inline ", "",
                                           "static __attribute__((noinline)) "};
    const char *head = text("%s%s", PICK(storages), signature);
    const char *definition = text("%s\n{\n%s}\n\n", head, body);

    if (chance(60)) {
        use(USES_HELPER_BEFORE);
        f->before = text("%s%s", f->before, definition);
    } else {
        use(USES_HELPER_AFTER);
        f->before = text("%s%s;\n\n", f->before, head);
        f->after = text("%s%s", f->after, definition);
    }
}

static const char *appended(const char *list, const char *item)
{
    return *list ? text("%s, %s", list, item) : item;
}

const char *helper_call(struct function *f, const char *type, const char *body)
{
    enum passing passing[MAX_SCOPE] = {NOT_PASSED}, extents[MAX_SCOPE] = {NOT_PASSED};
    const char *name = text("helper%d_%lu", f->names++, f->seed);
    const char *parameters = "", *arguments = "";

    find_parameters(f, body, passing);
    for (int i = 0; i < f->scope.bindings; i++)
        if (passing[i] != NOT_PASSED)
            find_parameters(f, f->bindings[i].suffix, extents);
    for (int i = 0; i < f->scope.bindings; i++) {
        struct binding parameter = f->bindings[i];

        if (passing[i] == NOT_PASSED && extents[i] == NOT_PASSED)
            continue;
        if (passing[i] == BY_ADDRESS || parameter.is_array)
            use(parameter.is_array ? USES_POINTER_PARAMETER : USES_OUTPUT_PARAMETER);
        if (!parameter.is_array && extents[i] == NOT_PASSED && chance(5))
            passing[i] = BY_ADDRESS;
        if (passing[i] == BY_ADDRESS)
            parameter.prefix = text("%s*", parameter.prefix);
        parameters = appended(parameters, declaration(parameter));
        arguments =
            appended(arguments, text("%s%s", passing[i] == BY_ADDRESS ? "&" : "", parameter.name));
    }
    define_helper(f, text("%s %s(%s)", type, name, *parameters ? parameters : "void"),
                  dereferenced(f, body, passing));
    return text("%s(%s)", name, arguments);
}

struct helper open_helper(struct function *f, int percent)
{
    struct helper helper = {chance(percent), mark(), f->scope, f->in_helper, f->helper_depth};

    if (helper.is_open) {
        f->in_helper = true;
        f->helper_depth = f->depth;
    }
    return helper;
}

/* Return CALL with the first two matrices exchanged, or as it is unless it takes both alike.  */
static const char *exchanged(const struct function *f, const char *call)
{
    const struct array *a = &f->arrays[VECTORS], *b = a + 1;
    const char *at = strstr(call, ", a, b");

    if (!at || !strchr(",)", at[strlen(", a, b")]) || a->shape != b->shape || a->cell != b->cell)
        return call;
    return text("%.*s, b, a%s", (int)(at - call), call, at + strlen(", a, b"));
}

void close_helper(struct function *f, const struct helper *helper)
{
    if (!helper->is_open)
        return;
    f->scope = helper->outside;
    f->in_helper = helper->was_in_helper;
    f->helper_depth = helper->outer_depth;

    const char *body = cut(helper->start);
    if (strstr(body, "for (") || strstr(body, "while ("))
        use(f->depth > 0 ? USES_LOOP_IN_HELPER : USES_NEST_IN_HELPER);
    const char *call = helper_call(f, "void", body);
    emit("%s;\n", call);
    /* Other arguments might overlap, which memcpy does not allow.  */
    if (!strstr(body, "memcpy") && chance(f->depth > 0 ? 5 : 35)) {
        use(USES_HELPER_CALLED_TWICE);
        emit("%s;\n", f->vouched ? call : exchanged(f, call));
    }
}
