/* PCI addresses, and what Linux knows of the devices at them. */
#ifndef YK_PCI_H
#define YK_PCI_H

#include <yoke/types.h>

#define YK_PCI_DIRECTORY "/sys/bus/pci/devices"

typedef struct yk_pci_address {
    int64_t domain; /* -1 if not known. */
    unsigned bus, device, function;
} yk_pci_address;

/* Reads [domain:]bus:device.function in either case, and returns what follows; or NULL. */
const char *yk_pci_parse(const char *text, yk_pci_address *address);

/* An unknown domain matches any. */
bool yk_pci_matches(yk_pci_address a, yk_pci_address b);

/* Reads the first line of one of a device's files. False if there is none, or it does not fit. */
bool yk_pci_read(const char *directory, const char *address, const char *file, char *text,
                 size_t size);

typedef struct yk_pci_gpu {
    const char *name; /* Its address as text. */
    yk_pci_address address;
    uint64_t vendor_id;
} yk_pci_gpu;

/* Visits, in address order, each display controller and processing accelerator. */
void yk_pci_visit_gpus(const char *directory, void (*visit)(const yk_pci_gpu *gpu, void *data),
                       void *data);

#endif
