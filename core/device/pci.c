#include "core/device/pci.h"

#include "core/base/ascii.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DISPLAY_CLASS = 0x03, ACCELERATOR_CLASS = 0x12 };

static const char *parse_hex(const char *text, uint64_t *value) {
    const size_t digits = strspn(text, "0123456789abcdefABCDEF");
    if (digits == 0 || digits > 8 || yk_lower(text[1]) == 'x')
        return NULL;
    *value = strtoull(text, NULL, 16);
    return text + digits;
}

const char *yk_pci_parse(const char *text, yk_pci_address *address) {
    uint64_t parts[3] = {0};
    size_t count = 0;
    do {
        text = parse_hex(text + (count > 0), &parts[count]);
        count++;
    } while (text && *text == ':' && count < 3);
    uint64_t function = 0;
    if (!text || count < 2 || *text != '.')
        return NULL;
    text = parse_hex(text + 1, &function);
    const uint64_t bus = parts[count - 2];
    const uint64_t device = parts[count - 1];
    if (!text || bus > 0xFF || device > 0x1F || function > 7)
        return NULL;
    *address = (yk_pci_address){count == 3 ? (int64_t)parts[0] : -1, (unsigned)bus,
                                (unsigned)device, (unsigned)function};
    return text;
}

bool yk_pci_matches(yk_pci_address a, yk_pci_address b) {
    return (a.domain < 0 || b.domain < 0 || a.domain == b.domain) && a.bus == b.bus &&
           a.device == b.device && a.function == b.function;
}

bool yk_pci_read(const char *directory, const char *address, const char *file, char *text,
                 size_t size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/%s", directory, address, file);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const ssize_t length = read(descriptor, text, size);
    close(descriptor);
    if (length <= 0 || (size_t)length >= size)
        return false;
    text[length] = '\0';
    text[strcspn(text, "\n")] = '\0';
    return *text != '\0';
}

static uint64_t read_number(const char *directory, const char *address, const char *file) {
    char text[32];
    return yk_pci_read(directory, address, file, text, sizeof text) ? strtoull(text, NULL, 16) : 0;
}

static bool is_gpu(const char *directory, const char *address) {
    const uint64_t base_class = read_number(directory, address, "class") >> 16;
    return base_class == DISPLAY_CLASS || base_class == ACCELERATOR_CLASS;
}

/* alphasort follows the application's locale. */
static int by_name(const struct dirent **first, const struct dirent **second) {
    return strcmp((*first)->d_name, (*second)->d_name);
}

void yk_pci_visit_gpus(const char *directory, void (*visit)(const yk_pci_gpu *gpu, void *data),
                       void *data) {
    struct dirent **entries = NULL;
    const int count = scandir(directory, &entries, NULL, by_name);
    for (int i = 0; i < count; i++) {
        yk_pci_gpu gpu = {.name = entries[i]->d_name};
        if (yk_pci_parse(gpu.name, &gpu.address) && is_gpu(directory, gpu.name)) {
            gpu.vendor_id = read_number(directory, gpu.name, "vendor");
            visit(&gpu, data);
        }
        free(entries[i]);
    }
    free(entries);
}
