/* yk_sensors_open for each vendor. Where a library's header is not installed with its driver, the
 * few calls that are needed are declared in its file. */
#ifndef YK_SENSORS_VENDORS_H
#define YK_SENSORS_VENDORS_H

#include "backends/sensors/sensors.h"
#include "core/device/pci.h"

yoke_status yk_nvml_open(yk_pci_address address, yk_sensors *sensors);
yoke_status yk_rocm_smi_open(yk_pci_address address, yk_sensors *sensors);
yoke_status yk_sysman_open(yk_pci_address address, yk_sensors *sensors);

#endif
