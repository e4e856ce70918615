#include "scheduler/binding/cards.h"

#include "core/base/error.h"

#include <string.h>

enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10de, VENDOR_INTEL = 0x8086 };

/* PCI classes: whole, or their upper byte. */
enum { BASE_NETWORK = 0x02, BASE_DISPLAY = 0x03, BASE_ACCELERATOR = 0x12 };
enum { INFINIBAND = 0x0207, FABRIC = 0x0208, SERIAL_INFINIBAND = 0x0c06 };
enum { DISPLAY_3D = 0x0302, COPROCESSOR = 0x0b40 };

/* Each of hwloc's plug-ins lists the card's devices again, so the longest list counts. */
static size_t count_compute_devices(const struct hwloc_obj *card) {
    static const char *const families[] = {"cuda", "nvml", "rsmi", "ze", "opencl"};
    size_t most = 0;
    for (size_t i = 0; i < YK_COUNT(families); i++) {
        size_t count = 0;
        for (hwloc_obj_t child = card->io_first_child; child; child = child->next_sibling) {
            if (child->name && strncmp(child->name, families[i], strlen(families[i])) == 0)
                count += YK_MAX(child->io_arity, 1U); /* Tiles are their card's children. */
        }
        most = YK_MAX(most, count);
    }
    return most;
}

/* What hwloc lists under a card does not make it a GPU: an OpenCL driver that gives a wrong
 * address, or one that renders on the CPU, ends up under a management display adapter. */
size_t yk_card_count_gpus(const struct hwloc_obj *card) {
    enum { ATI_ES1000 = 0x515e, ATI_RAGE_XL = 0x4752 };
    const struct hwloc_pcidev_attr_s *pci = &card->attr->pcidev;
    const size_t listed = count_compute_devices(card);
    const bool display = pci->class_id >> 8 == BASE_DISPLAY;
    const bool accelerator = pci->class_id >> 8 == BASE_ACCELERATOR;
    if (pci->vendor_id == VENDOR_INTEL) /* Its accelerators are not GPUs. */
        return display ? YK_MAX(listed, 1) : 0;
    if (pci->vendor_id == VENDOR_AMD &&
        (pci->device_id == ATI_ES1000 || pci->device_id == ATI_RAGE_XL))
        return 0;
    if (pci->vendor_id == VENDOR_AMD || pci->vendor_id == VENDOR_NVIDIA)
        return display || accelerator ? YK_MAX(listed, 1) : 0;
    return accelerator || pci->class_id == DISPLAY_3D || pci->class_id == COPROCESSOR ? listed : 0;
}

/* hwloc gives Port1State and so on; 4 is active. */
static bool is_down(const struct hwloc_obj *verbs_device) {
    bool has_port = false;
    for (unsigned i = 0; i < verbs_device->infos_count; i++) {
        const struct hwloc_info_s *info = &verbs_device->infos[i];
        if (strncmp(info->name, "Port", 4) != 0 || !strstr(info->name, "State"))
            continue;
        if (strcmp(info->value, "4") == 0)
            return false;
        has_port = true;
    }
    return has_port;
}

yk_network_card yk_card_network(const struct hwloc_obj *card) {
    const unsigned class_id = card->attr->pcidev.class_id;
    yk_network_card found = {.gb_per_second = card->attr->pcidev.linkspeed};
    /* The management controller's interface hangs from a USB controller. */
    if (class_id >> 8 != BASE_NETWORK && class_id != SERIAL_INFINIBAND)
        return found;
    for (hwloc_obj_t child = card->io_first_child; child; child = child->next_sibling) {
        if (child->type != HWLOC_OBJ_OS_DEVICE || !child->name)
            continue;
        if (child->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS) {
            found.name = child->name;
            found.kind = YK_RDMA_ETHERNET;
            found.down = is_down(child);
            break;
        }
        if (child->attr->osdev.type == HWLOC_OBJ_OSDEV_NETWORK && !found.kind) {
            /* Slingshot cards say that they are Ethernet; sites name them hsn or hsi. */
            found.name = child->name;
            found.kind =
                child->subtype || strncmp(child->name, "hs", 2) == 0 ? YK_FABRIC : YK_ETHERNET;
        }
    }
    if (found.kind &&
        (class_id == INFINIBAND || class_id == FABRIC || class_id == SERIAL_INFINIBAND))
        found.kind = YK_FABRIC;
    return found;
}
