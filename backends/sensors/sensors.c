#include "backends/built.h"
#include "backends/sensors/vendors.h"

yoke_status yk_sensors_open(const yoke_device_properties *device, yk_sensors *sensors) {
    *sensors = (yk_sensors){0};
    if (device->backend == YOKE_BACKEND_REMOTE)
        return yoke_fail(YOKE_ERROR_ABSENT, "the device is on another node");
    yk_pci_address address;
    if (!device->pci_address || !yk_pci_parse(device->pci_address, &address))
        return yoke_fail(YOKE_ERROR_ABSENT, "the device has no PCI address");
    switch (device->vendor) {
    case YOKE_VENDOR_NVIDIA:
        return yk_nvml_open(address, sensors);
    case YOKE_VENDOR_AMD:
        return yk_rocm_smi_open(address, sensors);
#ifdef YK_HAVE_SYSMAN
    case YOKE_VENDOR_INTEL:
        return yk_sysman_open(address, sensors);
#endif
    default:
        return yoke_fail(YOKE_ERROR_ABSENT, "this build knows no library of the device's vendor");
    }
}
