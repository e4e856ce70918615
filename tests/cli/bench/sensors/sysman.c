/* A stand-in for a Level Zero loader, with one card at its power limit. Each list has two handles,
 * of which the first is the memory's or a tile's. SENSORS_HOT overheats it. */
#include <level_zero/zes_api.h>
#include <stdlib.h>

static char things[2];

#define LIST(count, handles)                                                                       \
    (*(count) = 2, (handles)[0] = (void *)&things[0], (handles)[1] = (void *)&things[1],           \
     ZE_RESULT_SUCCESS)

static int is_second(const void *handle) {
    return handle == &things[1];
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

ze_result_t zeInit(ze_init_flags_t flags) {
    return flags ? ZE_RESULT_ERROR_INVALID_ENUMERATION : ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGet(uint32_t *count, ze_driver_handle_t *drivers) {
    return LIST(count, drivers);
}

ze_result_t zeDeviceGet(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices) {
    return is_second(driver) ? LIST(count, devices) : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t zesDevicePciGetProperties(zes_device_handle_t device, zes_pci_properties_t *pci) {
    pci->address = (zes_pci_address_t){.domain = 1, .bus = is_second(device) ? 0xC3 : 0x03};
    return ZE_RESULT_SUCCESS;
}

ze_result_t zesDeviceEnumFrequencyDomains(zes_device_handle_t device, uint32_t *count,
                                          zes_freq_handle_t *domains) {
    return is_second(device) ? LIST(count, domains) : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t zesFrequencyGetProperties(zes_freq_handle_t domain, zes_freq_properties_t *about) {
    about->type = is_second(domain) ? ZES_FREQ_DOMAIN_GPU : ZES_FREQ_DOMAIN_MEMORY;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zesFrequencyGetState(zes_freq_handle_t domain, zes_freq_state_t *state) {
    state->actual = is_second(domain) ? 1600 : 800;
    state->throttleReasons = getenv("SENSORS_HOT") ? ZES_FREQ_THROTTLE_REASON_FLAG_THERMAL_LIMIT
                                                   : ZES_FREQ_THROTTLE_REASON_FLAG_AVE_PWR_CAP;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zesDeviceEnumTemperatureSensors(zes_device_handle_t device, uint32_t *count,
                                            zes_temp_handle_t *places) {
    return is_second(device) ? LIST(count, places) : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t zesTemperatureGetState(zes_temp_handle_t place, double *celsius) {
    const double hottest = getenv("SENSORS_HOT") ? 105 : 66;
    *celsius = is_second(place) ? hottest : 40;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zesDeviceEnumPowerDomains(zes_device_handle_t device, uint32_t *count,
                                      zes_pwr_handle_t *domains) {
    return is_second(device) ? LIST(count, domains) : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t zesPowerGetProperties(zes_pwr_handle_t domain, zes_power_properties_t *about) {
    about->onSubdevice = !is_second(domain);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zesPowerGetEnergyCounter(zes_pwr_handle_t domain, zes_power_energy_counter_t *now) {
    static uint64_t microseconds;
    microseconds += 1000;
    *now = (zes_power_energy_counter_t){(is_second(domain) ? 650 : 300) * microseconds + 12345,
                                        microseconds};
    return ZE_RESULT_SUCCESS;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
