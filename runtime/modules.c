/* SPDX-License-Identifier: MIT-0 */
#include "runtime/modules.h"

#include <stdlib.h>
#include <string.h>

static struct module *find_module(struct modules *modules, const void *image, size_t size)
{
    struct module *module = modules->first;

    while (module && (module->size != size || memcmp(module->image, image, size) != 0))
        module = module->next;
    if (module)
        return module;
    module = malloc(sizeof *module + size);
    if (!module)
        return NULL;
    *module = (struct module){.next = modules->first, .status = modules->no_memory, .size = size};
    memcpy(module->image, image, size);
    modules->first = module;
    return module;
}

device_status modules_load(struct modules *modules, const void *image, size_t size,
                           const struct module **out)
{
    pthread_mutex_lock(&modules->lock);
    struct module *module = find_module(modules, image, size);
    if (module && module->status == modules->no_memory)
        module->status = modules->load(module);
    const device_status status = module ? module->status : modules->no_memory;
    pthread_mutex_unlock(&modules->lock);
    *out = module;
    return status;
}
