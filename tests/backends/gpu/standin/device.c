#include "tests/backends/gpu/standin/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gpu gpus[MAX_DEVICES];
int gpu_count;
_Thread_local int current_gpu = -1;
bool started;
_Atomic bool shut_down;

/* As with the real drivers, exit handlers that were registered earlier find the driver gone. */
static void shut(void) {
    shut_down = true;
}

static void make_gpu(int number) {
    gpu *made = &gpus[number];
    const unsigned limit = (unsigned)setting("STANDIN_GRID_LIMIT", 0);
    *made = (gpu){.physical = number,
                  .capacity = setting("STANDIN_MEMORY", 1 << 30),
                  .grid_limit = {limit ? limit : INT32_MAX, limit ? limit : UINT16_MAX,
                                 limit ? limit : UINT16_MAX}};
    if (!list_item(getenv("STANDIN_PCI"), number, made->pci_address, sizeof made->pci_address))
        snprintf(made->pci_address, sizeof made->pci_address, "0000:%02X:00.0",
                 (0x21 + 0x20 * number) % 0x100);
}

int gpus_start(void) {
    if (!started) {
        const size_t count = setting("STANDIN_DEVICES", 4);
        gpu_count = count < MAX_DEVICES ? (int)count : MAX_DEVICES;
        for (int i = 0; i < gpu_count; i++)
            make_gpu(i);
        vendor_start();
        started = atexit(shut) == 0;
    }
    return gpu_count ? 0 : NO_DEVICE;
}

static int find_entry(const char *entry) {
    char *end;
    const long ordinal = strtol(entry, &end, 10);
    if (end != entry && !*end)
        return ordinal < gpu_count ? (int)ordinal : -1;
    for (int i = 0; strlen(entry) > 4 && i < gpu_count; i++) {
        if (strncmp(entry, gpus[i].uuid_text, strlen(entry)) == 0)
            return i;
    }
    return -1;
}

/* The list ends at the first entry that names no device. */
void gpus_filter(const char *list) {
    if (!list)
        return;
    gpu kept[MAX_DEVICES];
    int count = 0;
    char entry[64];
    while (count < MAX_DEVICES && list_item(list, count, entry, sizeof entry) &&
           find_entry(entry) >= 0)
        kept[count++] = gpus[find_entry(entry)];
    memcpy(gpus, kept, count * sizeof *kept);
    gpu_count = count;
}

int gpu_check(int device) {
    return device >= 0 && device < gpu_count
               ? 0
               : violation(INVALID_DEVICE, "there is no device %d", device);
}

int gpu_can_reach(int device, int source, int *reaches) {
    TRY(gpu_check(device));
    TRY(gpu_check(source));
    *reaches = device != source && !setting("STANDIN_NO_PEERS", 0);
    return 0;
}

int gpu_reach(int source) {
    int reaches = 0;
    TRY(gpu_can_reach(current_gpu, source, &reaches));
    if (!reaches)
        return violation(PEER_UNSUPPORTED, "device %d is no peer of %d", source, current_gpu);
    if (gpus[current_gpu].reaches[source])
        return PEER_ALREADY_ENABLED;
    gpus[current_gpu].reaches[source] = true;
    return 0;
}
