#include "backends/sim/description.h"

#include "backends/host/describe.h"
#include "backends/host/pages.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/device/pci.h"
#include "core/device/target_json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FORMAT = 1, MAX_FILE_SIZE = 1024 * 1024, MAX_DEVICES = 256, LARGEST_PAGE = 1 << 30 };

/* Reads the keys of one object. After the first mistake, which it keeps, it gives defaults. */
typedef struct reader {
    const json_t *object;
    yoke_status status;
} reader;

static void refuse(reader *from, const char *key, const char *expected) {
    if (!from->status)
        from->status = yoke_fail(YOKE_ERROR_FORMAT, "\"%s\" must be %s", key, expected);
}

static json_t *member(const reader *from, const char *key) {
    json_t *value = json_object_get(from->object, key);
    return json_is_null(value) ? NULL : value;
}

/* The bounds keep every product with a size finite. */
static double read_number(reader *from, const char *key, bool may_be_zero, double fallback) {
    const json_t *value = member(from, key);
    if (!value)
        return fallback;
    const double number = json_number_value(value);
    if (json_is_number(value) && number >= (may_be_zero ? 0 : 1e-9) && number <= 1e12)
        return number;
    refuse(from, key, may_be_zero ? "a number from 0 to 1e12" : "a number from 1e-9 to 1e12");
    return fallback;
}

static uint64_t read_count(reader *from, const char *key, json_int_t least, uint64_t fallback) {
    const json_t *value = member(from, key);
    if (json_is_integer(value) && json_integer_value(value) >= least)
        return (uint64_t)json_integer_value(value);
    if (value)
        refuse(from, key, least ? "a whole number above 0" : "a whole number, not negative");
    return fallback;
}

static uint64_t read_size(reader *from, const char *key, uint64_t fallback) {
    const char *text = json_string_value(member(from, key));
    if (!text)
        return read_count(from, key, 1, fallback);
    uint64_t size = 0;
    const char *rest = yk_parse_size(text, &size);
    if (!rest || *rest || !size)
        refuse(from, key, "a size such as \"16GiB\"");
    return size;
}

static bool read_flag(reader *from, const char *key, bool fallback) {
    const json_t *value = member(from, key);
    if (value && !json_is_boolean(value))
        refuse(from, key, "true or false");
    return value ? json_is_true(value) : fallback;
}

static const char *read_text(reader *from, const char *key, const char *fallback) {
    const json_t *value = member(from, key);
    if (value && !json_is_string(value))
        refuse(from, key, "a string");
    return json_is_string(value) ? json_string_value(value) : fallback;
}

/* A misspelt key must not pass as a default unnoticed, and a newer one must not stop the file. */
static void warn_of_unknown_keys(json_t *object, const char *const *known, yoke_target *target) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *const *name = known;
        while (*name && strcmp(*name, json_object_iter_key(at)) != 0)
            name++;
        if (!*name && strcmp(json_object_iter_key(at), "comment") != 0)
            yk_target_warn(target, "unknown_key", "the sim file's key \"%s\" is ignored",
                           json_object_iter_key(at));
    }
}

static reader enter(reader *from, const char *key, const char *const *known, yoke_target *target) {
    json_t *value = member(from, key);
    if (value && !json_is_object(value))
        refuse(from, key, "an object");
    if (known)
        warn_of_unknown_keys(value, known, target);
    return (reader){value, from->status};
}

static void leave(reader *from, const char *key, const reader *inner) {
    if (!from->status)
        from->status = yk_within(inner->status, "in \"%s\"", key);
}

static yk_sim_link read_link(reader *from, double gb_per_second, double latency_ns) {
    gb_per_second = read_number(from, "gb_per_second", false, gb_per_second);
    return (yk_sim_link){gb_per_second, read_number(from, "latency_ns", true, latency_ns)};
}

static void read_speeds(reader *from, yk_sim_device *device, yoke_target *target) {
    static const char *const peer_keys[] = {"group", "gb_per_second", "latency_ns", NULL};
    device->item_ns = read_number(from, "item_ns", false, 1);
    device->gflops = read_number(from, "gflops", false, 100 / device->item_ns);
    device->launch_ns = read_number(from, "launch_ns", true, 3000);
    device->memory_gb_per_second = read_number(from, "memory_gb_per_second", false, 1000);

    reader kernels = enter(from, "kernel_item_ns", NULL, target);
    json_t *names = member(from, "kernel_item_ns");
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        read_number(&kernels, json_object_iter_key(at), true, 0);
    device->kernel_item_ns = names;
    leave(from, "kernel_item_ns", &kernels);

    reader link = enter(from, "link", peer_keys + 1, target);
    device->link = read_link(&link, 25, 10000);
    leave(from, "link", &link);

    reader peer = enter(from, "peer", peer_keys, target);
    device->peer_group = read_text(&peer, "group", peer.object ? "" : NULL);
    device->peer_link = read_link(&peer, 100, 5000);
    leave(from, "peer", &peer);
}

static void read_abilities(reader *from, yk_sim_device *device) {
    const uint64_t streams = read_count(from, "streams", 1, 1);
    if (streams > YK_SIM_MAX_STREAMS)
        refuse(from, "streams", "at most 64");
    device->streams = (unsigned)streams;
    device->graphs = read_flag(from, "graphs", false);
    const uint64_t page = read_size(from, "page_size", yk_host_page_size());
    if (page & (page - 1) || page > LARGEST_PAGE)
        refuse(from, "page_size", "a power of two up to 1GiB");
    device->page_size =
        read_flag(from, "virtual_memory", true) ? YK_MAX(page, (uint64_t)sysconf(_SC_PAGESIZE)) : 0;
}

static void read_faults(reader *from, yk_sim_device *device, yoke_target *target) {
    static const char *const keys[] = {"lost_at_launch", "lost_at_copy", "at_once", NULL};
    reader faults = enter(from, "faults", keys, target);
    device->lost_at_launch = read_count(&faults, "lost_at_launch", 1, 0);
    device->lost_at_copy = read_count(&faults, "lost_at_copy", 1, 0);
    device->fails_at_once = read_flag(&faults, "at_once", false);
    leave(from, "faults", &faults);
}

/* The target checks the value's form. */
static void set_text(reader *from, const char *key, const char *text, yoke_target *target) {
    if (!text || from->status)
        return;
    yk_target_set_string(target, key, text);
    from->status = yk_target_status(target);
    if (from->status && from->status != YOKE_ERROR_OUT_OF_MEMORY)
        from->status = YOKE_ERROR_FORMAT;
}

/* One string for all of the entry's devices, or a list with one for each. */
static const char *read_own_text(reader *from, const char *key, size_t copy) {
    const json_t *list = member(from, key);
    if (!json_is_array(list))
        return read_text(from, key, NULL);
    const char *text = json_string_value(json_array_get(list, copy));
    if (!text || json_array_size(list) != read_count(from, "count", 1, 1))
        refuse(from, key, "a string, or a list of as many strings as \"count\"");
    return text;
}

static void read_pci_address(reader *from, size_t copy, yoke_target *target) {
    const char *text = read_own_text(from, "pci_address", copy);
    yk_pci_address place;
    const char *rest = text ? yk_pci_parse(text, &place) : NULL;
    if (rest && !*rest)
        yk_target_set_pci_address(target, place.domain, place.bus, place.device, place.function);
    else if (text)
        refuse(from, "pci_address", "an address such as \"0000:c1:00.0\"");
}

static void read_uuid(reader *from, size_t copy, yoke_target *target) {
    const char *text = read_own_text(from, "uuid", copy);
    if (!text)
        return;
    uint8_t uuid[16] = {0};
    size_t digits = 0;
    for (; *text == '-' || (isxdigit((unsigned char)*text) && digits < 32); text++) {
        if (*text == '-')
            continue;
        const unsigned long digit = strtoul((const char[]){*text, '\0'}, NULL, 16);
        uuid[digits / 2] |= (uint8_t)(digits % 2 ? digit : digit << 4);
        digits++;
    }
    if (*text || digits != 32)
        refuse(from, "uuid", "32 hexadecimal digits, with any dashes");
    yk_target_set_uuid(target, uuid);
}

static void read_properties(reader *from, size_t copy, yk_sim_device *device, yoke_target *target) {
    set_text(from, "name", read_text(from, "name", "Simulated device"), target);
    set_text(from, "type", read_text(from, "type", "gpu"), target);
    read_pci_address(from, copy, target);
    read_uuid(from, copy, target);
    if (member(from, "partition"))
        yk_target_set_integer(target, "partition", read_count(from, "partition", 0, 0) + copy);
    if (member(from, "vendor_id"))
        yk_target_set_integer(target, "vendor_id", read_count(from, "vendor_id", 1, 0));

    device->memory_size = read_size(from, "memory", (uint64_t)1 << 30);
    device->host_memory = read_flag(from, "host_memory", false);
    yk_target_set_string(target, "platform", "Yoke simulator");
    yk_target_set_integer(target, "global_mem_size", device->memory_size);
    yk_target_set_integer(target, "max_mem_alloc_size_dev",
                          read_size(from, "max_allocation", device->memory_size));
    yk_target_set_boolean(target, "host_unified_memory", device->host_memory);
    yk_target_set_integer(target, "max_compute_units", read_count(from, "compute_units", 1, 1));
    yk_target_set_integer(target, "stated_speed", (uint64_t)YK_MAX(device->gflops + 0.5, 1));
    yk_target_set_boolean(target, "fp64", read_flag(from, "fp64", true));
}

static yoke_status read_device(yk_sim_device *device, size_t copy, yoke_target *target) {
    static const char *const keys[] = {"name",
                                       "count",
                                       "type",
                                       "memory",
                                       "max_allocation",
                                       "host_memory",
                                       "compute_units",
                                       "fp64",
                                       "vendor_id",
                                       "pci_address",
                                       "uuid",
                                       "partition",
                                       "item_ns",
                                       "kernel_item_ns",
                                       "gflops",
                                       "launch_ns",
                                       "memory_gb_per_second",
                                       "link",
                                       "peer",
                                       "faults",
                                       "streams",
                                       "graphs",
                                       "virtual_memory",
                                       "page_size",
                                       NULL};
    reader from = {device->entry, yk_host_describe_kernels(target)};
    warn_of_unknown_keys(device->entry, keys, target);
    read_speeds(&from, device, target);
    read_abilities(&from, device);
    read_faults(&from, device, target);
    read_properties(&from, copy, device, target);
    return from.status;
}

void yk_sim_forget(void *device) {
    json_decref(((yk_sim_device *)device)->entry);
    free(device);
}

typedef struct listing {
    yk_enumeration *found;
    json_t *root;
    yk_sim_device defaults;
    size_t device_count;
} listing;

static yoke_status add_device(listing *list, const json_t *entry, size_t copy) {
    static const char *const root_keys[] = {"format", "compute", "devices", NULL};
    if (++list->device_count > MAX_DEVICES)
        return yoke_fail(YOKE_ERROR_LIMIT, "a file describes at most %d devices", MAX_DEVICES);
    yk_sim_device *device = malloc(sizeof *device);
    if (!device)
        return yk_out_of_memory();
    *device = list->defaults;
    device->entry = json_deep_copy(entry);
    yoke_target *target = NULL;
    const yoke_status status =
        device->entry ? yk_enumeration_add(list->found, device, &target) : yk_out_of_memory();
    if (status) {
        yk_sim_forget(device);
        return status;
    }
    warn_of_unknown_keys(list->root, root_keys, target);
    return read_device(device, copy, target);
}

static yoke_status add_entry(listing *list, const json_t *entry) {
    if (!json_is_object(entry))
        return yoke_fail(YOKE_ERROR_FORMAT, "it must be an object");
    reader from = {entry, YOKE_SUCCESS};
    const uint64_t count = read_count(&from, "count", 1, 1);
    for (size_t copy = 0; copy < count && !from.status; copy++)
        from.status = add_device(list, entry, copy);
    return from.status;
}

static yoke_status add_all(listing *list) {
    reader from = {list->root, YOKE_SUCCESS};
    if (!member(&from, "format"))
        return yoke_fail(YOKE_ERROR_FORMAT, "it lacks \"format\": %d", FORMAT);
    list->defaults.computes = read_flag(&from, "compute", true);
    const json_t *entries = member(&from, "devices");
    if (!json_is_array(entries))
        refuse(&from, "devices", "a list");
    for (size_t i = 0; i < json_array_size(entries) && !from.status; i++)
        from.status = yk_within(add_entry(list, json_array_get(entries, i)), "devices[%zu]", i);
    return from.status;
}

static yoke_status parse(const char *bytes, size_t size, listing *list) {
    YK_TRY(yk_json_parse(bytes, size, FORMAT, &list->root));
    const yoke_status status = add_all(list);
    json_decref(list->root);
    return status;
}

yoke_status yk_sim_enumerate(const yk_setting *setting, yk_enumeration *found) {
    if (!setting->sim_file)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "no description file; name one in YOKE_SIM");
    char *bytes = NULL;
    size_t size = 0;
    YK_TRY(yk_file_read(setting->sim_file, MAX_FILE_SIZE, &bytes, &size));
    listing list = {.found = found, .defaults.virtual_ns = setting->virtual_ns};
    const yoke_status status = parse(bytes, size, &list);
    free(bytes);
    return yk_within(status, "%s", setting->sim_file);
}
