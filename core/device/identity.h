/* Which listed devices are one piece of hardware, and which hardware is hidden or out of reach. */
#ifndef YK_IDENTITY_H
#define YK_IDENTITY_H

#include "core/device/listing.h"

#include <stdio.h>

/* The view of the device, among those of the list, that stands for all of them; perhaps itself. */
yoke_device *yk_device_primary(yoke_device *device, const yk_device_list *list);

/* Whether another driver's device of the list is the same hardware. */
bool yk_device_is_alias(yoke_device *device, yoke_device *other, const yk_device_list *list);

/* For a primary device: the variable that hides it from its vendor's own driver, or NULL. */
const char *yk_device_hidden_by(const yoke_device *device, const yk_device_list *list);

/* Adds a line to a message with the visibility variables that are set, if any is. */
void yk_visibility_print(FILE *out);

/* Reports each GPU on the PCI bus that is none of the list's devices. */
void yk_devices_find_unreached(const yk_devices *devices, const yk_device_list *list,
                               yoke_warning_function report, void *data);

#endif
