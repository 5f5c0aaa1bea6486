/* names.c: the user's own names, unless a language or an outer declaration has them. */
#include <ctype.h>
#include <string.h>

#include "passes/port/writer.h"

struct binding {
    const void *owner;
    const char *name;
};

/* Those of C++, CUDA, the files' headers and their macros, which a C program may use itself. */
static const char reserved[] =
    " alignas alignof and asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class compl concept const const_cast consteval constexpr constinit continue"
    " co_await co_return co_yield decltype default delete do double dynamic_cast else enum explicit"
    " export extern false float for friend goto if inline int long mutable namespace new noexcept"
    " not nullptr operator or private protected public register reinterpret_cast requires restrict"
    " return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor and_eq not_eq or_eq xor_eq blockDim blockIdx gridDim threadIdx"
    " warpSize dim3 size_t uintptr_t stdin stdout stderr errno linux unix i386 exit fprintf calloc"
    " free fabs fabsf fabsl math_errhandling atomicAdd atomicSub atomicAnd atomicOr atomicXor"
    " atomicMin atomicMax check_cuda bytes_overlap bytes_are_readable add_bytes copy_bits aliased ";

static bool is_math_function(struct arena *arena, const char *name)
{
    const int stem = (int)strlen(name) - 1;
    return math_function_find(name) ||
           (strchr("fl", name[stem]) &&
            math_function_find(arena_printf(arena, "%.*s", stem, name)));
}

/* A header may have any macro in capitals, but none has one so short. */
static bool is_reserved(struct arena *arena, const char *name)
{
    return strstr(reserved, arena_printf(arena, " %s ", name)) || is_helper(name) ||
           is_math_function(arena, name) || strncmp(name, "cuda", 4) == 0 ||
           (strlen(name) > 2 && isupper((unsigned char)name[0]) &&
            (isupper((unsigned char)name[1]) || name[1] == '_'));
}

const char *identifier(struct arena *arena, const char *wanted)
{
    char *name = NEW_ARRAY(arena, char, strlen(wanted) + 3), *end = name;
    for (const unsigned char *c = (const unsigned char *)wanted; *c; c++) {
        if (end == name && isdigit(*c))
            *end++ = 'v';
        if (*c < 128 && isalnum(*c))
            *end++ = (char)*c;
        else if (end > name && end[-1] != '_')
            *end++ = '_';
    }
    if (end == name)
        return "v";
    if (end[-1] == '_')
        *--end = '\0';
    if (is_reserved(arena, name))
        *end = '_';
    return name;
}

static const char *find(struct list bindings, const void *owner)
{
    for (int i = bindings.count - 1; i >= 0; i--)
        if (((struct binding *)bindings.items[i])->owner == owner)
            return ((struct binding *)bindings.items[i])->name;
    return NULL;
}

const char *name_of(const struct writer *w, const void *owner)
{
    return find(w->scope, owner);
}

const char *lasting_name_of(const struct writer *w, const void *owner)
{
    return find(w->lasting, owner);
}

static bool has_name(struct list bindings, const char *name)
{
    FOR_EACH_ITEM (struct binding, binding, bindings)
        if (strcmp(binding->name, name) == 0)
            return true;
    return false;
}

static const char *add_binding(struct writer *w, struct list *bindings, const void *owner,
                               const char *name)
{
    struct binding *binding = NEW(w->r->arena, struct binding);
    *binding = (struct binding){owner, name};
    list_add(w->r->arena, bindings, binding);
    list_add(w->r->arena, &w->given, binding);
    return name;
}

static const char *unlike(const struct writer *w, struct list others, const char *wanted)
{
    const char *stem = identifier(w->r->arena, wanted ? wanted : "t"), *name = stem;
    const char *gap = isdigit((unsigned char)stem[strlen(stem) - 1]) ? "_" : "";
    for (int number = 2; has_name(others, name) || has_name(w->lasting, name) ||
                         (name != stem && is_math_function(w->r->arena, name));
         number++)
        name = FORMAT(w, "%s%s%d", stem, gap, number);
    return name;
}

const char *declare(struct writer *w, const void *owner, const char *wanted)
{
    return add_binding(w, &w->scope, owner, unlike(w, w->scope, wanted));
}

const char *declare_lasting(struct writer *w, const void *owner, const char *wanted)
{
    return add_binding(w, &w->lasting, owner, unlike(w, w->given, wanted));
}

void declare_alias(struct writer *w, const void *owner, const char *name)
{
    add_binding(w, &w->scope, owner, name);
}
