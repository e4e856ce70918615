/* Filling and reading a description without a check at every step. */
#include "core/base/error.h"
#include "core/device/properties.h"
#include "core/device/target.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

yoke_status yk_target_create(yoke_target **target) {
    return yoke_target_create(target);
}

static void note(yoke_target *target, yoke_status status) {
    if (!status || target->status)
        return;
    target->status = status;
    snprintf(target->failure, sizeof target->failure, "%s", yoke_last_error());
}

yoke_status yk_target_status(const yoke_target *target) {
    return target->status ? yoke_fail(target->status, "%s", target->failure) : YOKE_SUCCESS;
}

void yk_target_set_integer(yoke_target *target, const char *name, uint64_t value) {
    note(target, yoke_target_set_integer(target, name, value));
}

void yk_target_set_boolean(yoke_target *target, const char *name, bool value) {
    note(target, yoke_target_set_boolean(target, name, value));
}

/* A driver's text may be in any encoding, and must not cost the user the device. */
static void keep_ascii(char *text) {
    for (; *text; text++)
        if ((unsigned char)*text > 127)
            *text = '?';
}

void yk_target_set_string(yoke_target *target, const char *name, const char *value) {
    if (!value)
        return;
    yoke_status status = yoke_target_set_string(target, name, value);
    if (status == YOKE_ERROR_ARGUMENT) {
        char *plain = strdup(value);
        if (plain)
            keep_ascii(plain);
        status = plain ? yoke_target_set_string(target, name, plain) : yk_out_of_memory();
        free(plain);
    }
    note(target, status);
}

void yk_target_set_list(yoke_target *target, const char *name, const uint64_t *values,
                        size_t count) {
    note(target, yoke_target_set_list(target, name, values, count));
}

void yk_target_set_pci_address(yoke_target *target, int64_t domain, unsigned bus, unsigned device,
                               unsigned function) {
    char text[48];
    const int start = domain < 0 ? 0 : snprintf(text, sizeof text, "%04" PRIx64 ":", domain);
    snprintf(text + start, sizeof text - start, "%02x:%02x.%x", bus, device, function);
    yk_target_set_string(target, domain < 0 ? "pci_bus_address" : "pci_address", text);
}

void yk_target_set_uuid(yoke_target *target, const uint8_t uuid[16]) {
    static const uint8_t none[16];
    if (memcmp(uuid, none, sizeof none) == 0)
        return;
    char text[37];
    size_t length = 0;
    for (int i = 0; i < 16; i++) {
        const bool starts_group = i == 4 || i == 6 || i == 8 || i == 10;
        length += snprintf(text + length, sizeof text - length, "%s%02x", starts_group ? "-" : "",
                           uuid[i]);
    }
    yk_target_set_string(target, "uuid", text);
}

void yk_target_warn(yoke_target *target, const char *code, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    keep_ascii(message);
    json_t *warnings = json_array();
    if ((target->warnings && json_array_extend(warnings, target->warnings)) ||
        json_array_append_new(warnings, json_pack("{ssss}", "code", code, "message", message))) {
        json_decref(warnings);
        note(target, yk_out_of_memory());
        return;
    }
    json_decref(target->warnings);
    target->warnings = warnings;
}

/* Asking first keeps an absent value from replacing the thread's error message. */
uint64_t yk_target_integer(const yoke_target *target, const char *name) {
    uint64_t value = 0;
    if (yoke_target_has(target, name))
        yoke_target_get_integer(target, name, &value);
    return value;
}

bool yk_target_boolean(const yoke_target *target, const char *name) {
    const int property = yk_property_find(name);
    return property >= 0 && json_is_true(target->values[property]);
}

const char *yk_target_string(const yoke_target *target, const char *name) {
    const int property = yk_property_find(name);
    return property < 0 ? NULL : json_string_value(target->values[property]);
}

size_t yk_target_list(const yoke_target *target, const char *name, uint64_t *values,
                      size_t capacity) {
    size_t count = 0;
    if (yoke_target_has(target, name))
        yoke_target_get_list(target, name, values, capacity, &count);
    return YK_MIN(count, capacity);
}
