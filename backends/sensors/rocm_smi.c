/* AMD's management library. It gives no reason for throttling in a form that lasts across its
 * releases, so heat is judged against the device's own critical temperature. */
#include "backends/common/library.h"
#include "backends/sensors/vendors.h"
#include "core/base/error.h"

enum { CLOCK_OF_SHADERS = 0, SENSOR_EDGE = 0, SENSOR_JUNCTION = 1 };
enum { TEMPERATURE_NOW = 0, TEMPERATURE_CRITICAL = 5 };
enum { MOST_LEVELS = 33 };

/* ROCm 6 put a flag before the two counts. Some builds report no true version, so the layout is
 * told from the bytes: the old one has a frequency where the new one has the current index. */
typedef union clock_levels {
    struct {
        uint32_t count, current;
        uint64_t hertz[MOST_LEVELS];
    } before_6;
    struct {
        bool has_deep_sleep;
        uint32_t count, current;
        uint64_t hertz[MOST_LEVELS];
    } since_6;
    char room_to_grow[1024];
} clock_levels;

/* Each gives 0 on success. */
static struct {
    int (*start)(uint64_t flags);
    int (*count)(uint32_t *count);
    int (*address)(uint32_t index, uint64_t *packed);
    int (*clock)(uint32_t index, int domain, clock_levels *levels);
    int (*temperature)(uint32_t index, uint32_t sensor, int metric, int64_t *millidegrees);
    int (*average_power)(uint32_t index, uint32_t sensor, uint64_t *microwatts);
    int (*power)(uint32_t index, uint64_t *microwatts, int *kind); /* From ROCm 6. */
} smi;

static const yk_symbol symbols[] = {
    {"rsmi_init", &smi.start, false},
    {"rsmi_num_monitor_devices", &smi.count, false},
    {"rsmi_dev_pci_id_get", &smi.address, false},
    {"rsmi_dev_gpu_clk_freq_get", &smi.clock, false},
    {"rsmi_dev_temp_metric_get", &smi.temperature, false},
    {"rsmi_dev_power_ave_get", &smi.average_power, false},
    {"rsmi_dev_power_get", &smi.power, true},
};

static yoke_status start(void) {
    const int code = smi.start(0);
    return code ? yoke_fail(YOKE_ERROR_UNAVAILABLE, "ROCm SMI does not start: status %d", code)
                : YOKE_SUCCESS;
}

static yk_library library = {
    .files = (const char *const[]){"librocm_smi64.so.1", "librocm_smi64.so.7", "librocm_smi64.so.6",
                                   "librocm_smi64.so.5", "librocm_smi64.so",
                                   "/opt/rocm/lib/librocm_smi64.so", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "install ROCm SMI's library",
    .start = start,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

static double clock_mhz(uint32_t index) {
    clock_levels levels = {.room_to_grow = {0}};
    if (smi.clock(index, CLOCK_OF_SHADERS, &levels))
        return 0;
    if (levels.since_6.current < levels.since_6.count && levels.since_6.count <= MOST_LEVELS &&
        levels.before_6.count <= 1)
        return (double)levels.since_6.hertz[levels.since_6.current] / 1e6;
    if (levels.before_6.current < levels.before_6.count && levels.before_6.count <= MOST_LEVELS)
        return (double)levels.before_6.hertz[levels.before_6.current] / 1e6;
    return 0;
}

static double celsius(uint32_t index, uint32_t sensor, int metric) {
    int64_t millidegrees = 0;
    return smi.temperature(index, sensor, metric, &millidegrees) ? 0 : (double)millidegrees / 1e3;
}

static yk_reading read_sensors(yk_sensors *sensors) {
    const uint32_t index = sensors->index;
    const uint32_t sensor =
        celsius(index, SENSOR_JUNCTION, TEMPERATURE_NOW) > 0 ? SENSOR_JUNCTION : SENSOR_EDGE;
    yk_reading reading = {.clock_mhz = clock_mhz(index),
                          .celsius = celsius(index, sensor, TEMPERATURE_NOW)};
    const double critical = celsius(index, sensor, TEMPERATURE_CRITICAL);
    if (critical > 0 && reading.celsius >= critical)
        reading.throttle = YK_THROTTLE_HEAT;
    uint64_t microwatts = 0;
    int kind = 0;
    if (!(smi.power ? smi.power(index, &microwatts, &kind)
                    : smi.average_power(index, 0, &microwatts)))
        reading.watts = (double)microwatts / 1e6;
    return reading;
}

/* A partition has its number in the function or above the bus, and its GPU's sensors. */
static bool is_at(uint32_t index, yk_pci_address address) {
    uint64_t packed = 0;
    return !smi.address(index, &packed) && (int64_t)(packed >> 32) == address.domain &&
           (packed >> 8 & 0xFF) == address.bus && (packed >> 3 & 0x1F) == address.device;
}

yoke_status yk_rocm_smi_open(yk_pci_address address, yk_sensors *sensors) {
    YK_TRY(yk_library_load(&library));
    uint32_t count = 0;
    if (smi.count(&count))
        count = 0;
    for (uint32_t index = 0; index < count; index++) {
        if (is_at(index, address)) {
            *sensors = (yk_sensors){.library = "ROCm SMI", .read = read_sensors, .index = index};
            return YOKE_SUCCESS;
        }
    }
    return yoke_fail(YOKE_ERROR_ABSENT, "ROCm SMI has no device at this PCI address");
}
