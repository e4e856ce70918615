/* PCI addresses, CPU lists and sizes. */
#include "core/base/environment.h"
#include "core/device/pci.h"
#include "scheduler/binding/machine.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = fuzz_text(bytes, size);
    yk_pci_address address;
    if (yk_pci_parse(text, &address))
        fuzz_require(address.domain <= UINT32_MAX && address.bus < 256 && address.device < 32 &&
                     address.function < 8);
    uint64_t number = 0;
    const char *rest = yk_parse_size(text, &number);
    fuzz_require(!rest || (rest > text && rest <= text + size));
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    yk_cpus_parse(text, cpus);
    hwloc_bitmap_free(cpus);
    free(text);
    return 0;
}
