/* Loading the CPU code of a stand-in image, and checking launches of it. */
#include "tests/backends/gpu/standin/engine.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PARAMETER_ALIGNMENT = 128 };

typedef struct loaded_module {
    object head;
    void *library;
} loaded_module;

static void *open_bytes(const char *bytes, size_t size) {
    char path[] = P_tmpdir "/standin-XXXXXX";
    const int file = mkstemp(path);
    if (file < 0)
        return NULL;
    const bool written = write(file, bytes, size) == (ssize_t)size;
    close(file);
    void *library = written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    unlink(path);
    return library;
}

int module_load(const void *image, void **module) {
    TRY(gpus[current_gpu].fault);
    const char *bytes = image;
    uint32_t offset = 0;
    if (strncmp(bytes, ELFMAG, SELFMAG) == 0)
        memcpy(&offset, bytes + STANDIN_TRAILER_MARK, sizeof offset);
    if (!offset) /* Only what the stand-in compiler built can run here. */
        return INVALID_IMAGE;
    standin_trailer trailer;
    memcpy(&trailer, bytes + offset, sizeof trailer);
    void *library = open_bytes(bytes + offset + sizeof trailer, trailer.size);
    if (!library)
        return violation(INVALID_IMAGE, "the CPU code does not load: %s", dlerror());
    loaded_module *loaded = *module = object_create(MODULE, sizeof *loaded);
    loaded->library = library;
    return 0;
}

int module_unload(void *module) {
    TRY(object_check(module, MODULE, true));
    if (work_uses(module, NULL, 0))
        return violation(INVALID_VALUE, "work that has not run uses the module");
    for (object *each = living[FUNCTION]; each; each = each->next) {
        if (((function *)each)->module == module)
            object_end(each);
    }
    dlclose(((loaded_module *)module)->library);
    object_end(module);
    return 0;
}

int module_function(void *module, const char *symbol, size_t local_limit, void **found) {
    TRY(object_check(module, MODULE, true));
    void *library = ((loaded_module *)module)->library;
    const standin_kernel *kernel = dlsym(library, "standin_kernels");
    while (kernel->symbol && strcmp(kernel->symbol, symbol) != 0)
        kernel++;
    if (!kernel->symbol)
        return NOT_FOUND;
    function *made = *found = object_create(FUNCTION, sizeof *made);
    made->module = module;
    made->kernel = kernel;
    made->state = dlsym(library, "standin_item");
    made->local_limit = local_limit;
    return 0;
}

static int check_shape(const grid *launch) {
    const unsigned *limit = gpus[current_gpu].grid_limit;
    const standin_dimensions groups = launch->groups;
    const standin_dimensions group = launch->group;
    const size_t items = (size_t)group.x * group.y * group.z;
    if (groups.x - 1 >= limit[0] || groups.y - 1 >= limit[1] || groups.z - 1 >= limit[2])
        return violation(INVALID_VALUE, "a grid of %ux%ux%u", groups.x, groups.y, groups.z);
    if (!items || items > setting("STANDIN_GROUP_LIMIT", STANDIN_MAX_GROUP) || group.z > 64)
        return violation(INVALID_VALUE, "a group of %ux%ux%u", group.x, group.y, group.z);
    if (launch->local_bytes > launch->function->local_limit)
        return violation(INVALID_VALUE, "%u bytes of dynamic shared memory, of %zu allowed",
                         launch->local_bytes, launch->function->local_limit);
    return 0;
}

static size_t aligned(size_t size) {
    return (size + PARAMETER_ALIGNMENT - 1) / PARAMETER_ALIGNMENT * PARAMETER_ALIGNMENT;
}

int grid_capture(const grid *given, grid **copy) {
    TRY(object_check(given->function, FUNCTION, true));
    TRY(check_shape(given));
    const standin_kernel *kernel = given->function->kernel;
    const size_t head_size = aligned(sizeof(grid) + kernel->parameter_count * sizeof(void *));
    size_t size = head_size;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        size += aligned(kernel->parameter_sizes[i]);
    grid *made = *copy = aligned_alloc(PARAMETER_ALIGNMENT, size);
    if (!made)
        abort();
    *made = *given;
    made->parameters = (void **)(made + 1);
    char *at = (char *)made + head_size;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        made->parameters[i] = memcpy(at, given->parameters[i], kernel->parameter_sizes[i]);
        at += aligned(kernel->parameter_sizes[i]);
    }
    return 0;
}

bool grid_mentions(const grid *launch, const char *start, size_t size) {
    const standin_kernel *kernel = launch->function->kernel;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const uintptr_t *words = launch->parameters[i];
        for (size_t word = 0; word < kernel->parameter_sizes[i] / sizeof *words; word++) {
            if (words[word] - (uintptr_t)start < size)
                return true;
        }
    }
    return false;
}
