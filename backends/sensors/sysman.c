/* Level Zero's management interface. A card of several tiles gives its lowest clock and its highest
 * temperature. */
#include "backends/common/library.h"
#include "backends/sensors/vendors.h"
#include "core/base/error.h"

#include <level_zero/zes_api.h>
#include <math.h>

enum { MOST_HANDLES = 64 };

/* clang-format off */
#define CALLS(X)                                                                                   \
    X(zeInit) X(zeDriverGet) X(zeDeviceGet) X(zesDevicePciGetProperties)                           \
    X(zesDeviceEnumFrequencyDomains) X(zesFrequencyGetProperties) X(zesFrequencyGetState)          \
    X(zesDeviceEnumTemperatureSensors) X(zesTemperatureGetState)                                   \
    X(zesDeviceEnumPowerDomains) X(zesPowerGetProperties) X(zesPowerGetEnergyCounter)
/* clang-format on */

static struct {
    CALLS(YK_CALL_FIELD)
    /* From version 1.5 it has handles of its own. Before, it takes the core's, and only if
     * ZES_ENABLE_SYSMAN is 1. */
    __typeof__(&zeInit) start;
    __typeof__(&zeDriverGet) drivers;
    __typeof__(&zeDeviceGet) devices;
} ze;

#define SYMBOL(name) {#name, &ze.name, false},
static const yk_symbol symbols[] = {{"zesInit", &ze.start, true},
                                    {"zesDriverGet", &ze.drivers, true},
                                    {"zesDeviceGet", &ze.devices, true},
                                    CALLS(SYMBOL)};

static yoke_status start(void) {
    if (ze.start && ze.drivers && ze.devices && !ze.start(0))
        return YOKE_SUCCESS;
    ze.drivers = ze.zeDriverGet;
    ze.devices = ze.zeDeviceGet;
    return ze.zeInit(0) ? yoke_fail(YOKE_ERROR_UNAVAILABLE, "Level Zero has no driver")
                        : YOKE_SUCCESS;
}

static yk_library library = {
    .files = (const char *const[]){"libze_loader.so.1", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "install the Level Zero loader (Debian: libze1)",
    .start = start,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

static unsigned throttle_of(zes_freq_throttle_reason_flags_t reasons) {
    const unsigned power = ZES_FREQ_THROTTLE_REASON_FLAG_AVE_PWR_CAP |
                           ZES_FREQ_THROTTLE_REASON_FLAG_BURST_PWR_CAP |
                           ZES_FREQ_THROTTLE_REASON_FLAG_CURRENT_LIMIT;
    return (reasons & power ? YK_THROTTLE_POWER : 0) |
           (reasons & ZES_FREQ_THROTTLE_REASON_FLAG_THERMAL_LIMIT ? YK_THROTTLE_HEAT : 0) |
           (reasons & ZES_FREQ_THROTTLE_REASON_FLAG_PSU_ALERT ? YK_THROTTLE_HARDWARE : 0);
}

static void read_clock(const yk_sensors *sensors, yk_reading *reading) {
    zes_freq_handle_t domains[MOST_HANDLES];
    uint32_t count = MOST_HANDLES;
    if (ze.zesDeviceEnumFrequencyDomains(sensors->handle, &count, domains))
        return;
    for (uint32_t i = 0; i < count; i++) {
        zes_freq_properties_t about = {.stype = ZES_STRUCTURE_TYPE_FREQ_PROPERTIES};
        zes_freq_state_t state = {.stype = ZES_STRUCTURE_TYPE_FREQ_STATE};
        if (ze.zesFrequencyGetProperties(domains[i], &about) || about.type != ZES_FREQ_DOMAIN_GPU ||
            ze.zesFrequencyGetState(domains[i], &state))
            continue;
        if (state.actual > 0 && (reading->clock_mhz == 0 || state.actual < reading->clock_mhz))
            reading->clock_mhz = state.actual;
        reading->throttle |= throttle_of(state.throttleReasons);
    }
}

static double read_celsius(const yk_sensors *sensors) {
    zes_temp_handle_t places[MOST_HANDLES];
    uint32_t count = MOST_HANDLES;
    double highest = 0;
    if (ze.zesDeviceEnumTemperatureSensors(sensors->handle, &count, places))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        double celsius = 0;
        if (!ze.zesTemperatureGetState(places[i], &celsius))
            highest = fmax(highest, celsius);
    }
    return highest;
}

/* The whole card's mean since the last reading. */
static double read_watts(yk_sensors *sensors) {
    zes_pwr_handle_t domains[MOST_HANDLES];
    uint32_t count = MOST_HANDLES;
    if (ze.zesDeviceEnumPowerDomains(sensors->handle, &count, domains))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        zes_power_properties_t about = {.stype = ZES_STRUCTURE_TYPE_POWER_PROPERTIES};
        zes_power_energy_counter_t now = {0};
        if (ze.zesPowerGetProperties(domains[i], &about) || about.onSubdevice ||
            ze.zesPowerGetEnergyCounter(domains[i], &now))
            continue;
        const bool counted = sensors->microseconds && now.timestamp > sensors->microseconds &&
                             now.energy >= sensors->microjoules;
        const double watts = counted ? (double)(now.energy - sensors->microjoules) /
                                           (double)(now.timestamp - sensors->microseconds)
                                     : 0;
        sensors->microjoules = now.energy;
        sensors->microseconds = now.timestamp;
        return watts;
    }
    return 0;
}

static yk_reading read_sensors(yk_sensors *sensors) {
    yk_reading reading = {.celsius = read_celsius(sensors), .watts = read_watts(sensors)};
    read_clock(sensors, &reading);
    return reading;
}

static ze_device_handle_t find_device(ze_driver_handle_t driver, yk_pci_address address) {
    ze_device_handle_t devices[MOST_HANDLES];
    uint32_t count = MOST_HANDLES;
    if (ze.devices(driver, &count, devices))
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        zes_pci_properties_t pci = {.stype = ZES_STRUCTURE_TYPE_PCI_PROPERTIES};
        if (!ze.zesDevicePciGetProperties(devices[i], &pci) &&
            yk_pci_matches(address, (yk_pci_address){pci.address.domain, pci.address.bus,
                                                     pci.address.device, pci.address.function}))
            return devices[i];
    }
    return NULL;
}

yoke_status yk_sysman_open(yk_pci_address address, yk_sensors *sensors) {
    YK_TRY(yk_library_load(&library));
    ze_driver_handle_t drivers[MOST_HANDLES];
    uint32_t count = MOST_HANDLES;
    if (ze.drivers(&count, drivers))
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        ze_device_handle_t device = find_device(drivers[i], address);
        if (device) {
            *sensors = (yk_sensors){.library = "Sysman", .read = read_sensors, .handle = device};
            return YOKE_SUCCESS;
        }
    }
    return yoke_fail(YOKE_ERROR_ABSENT, "Level Zero's Sysman has no device at this PCI address; an "
                                        "older driver needs ZES_ENABLE_SYSMAN=1");
}
