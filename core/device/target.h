/* A description's properties by name, for backends and compilers. The names are those of the table
 * in properties.def; "opencl.NAME" is one of the 76 OpenCL queries, in OpenCL's own unit.
 *
 * A backend sets what its driver gives and nothing else. Core derives `backend`, `vendor` (from
 * `vendor_id`), `numa_node`, `local_cpus`, `default_work_group_size`, `max_mem_alloc_size_host` and
 * the "opencl." counterparts of general properties, where the backend has not set them; likewise
 * `id`, `index`, `is_cpu`, `is_gpu`, `gpu_cc`, `software*` and `driver_version_numbers`.
 */
#ifndef YK_TARGET_H
#define YK_TARGET_H

#include <yoke/yoke.h>

/* A setter that fails (no memory, unknown name, wrong type) leaves its error in the target, where
 * yk_target_status finds it, so that a run of them needs one check. Core makes that check after
 * `enumerate` and `describe`. A NULL string sets nothing. */
void yk_target_set_integer(yoke_target *target, const char *name, uint64_t value);
void yk_target_set_boolean(yoke_target *target, const char *name, bool value);
void yk_target_set_string(yoke_target *target, const char *name, const char *value);
void yk_target_set_list(yoke_target *target, const char *name, const uint64_t *values,
                        size_t count);
/* A negative domain is unknown. */
void yk_target_set_pci_address(yoke_target *target, int64_t domain, unsigned bus, unsigned device,
                               unsigned function);
void yk_target_set_uuid(yoke_target *target, const uint8_t uuid[16]);
void yk_target_warn(yoke_target *target, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
yoke_status yk_target_status(const yoke_target *target);

/* An absent value is 0, false, NULL or an empty list. A list gives how many values it stored. */
uint64_t yk_target_integer(const yoke_target *target, const char *name);
bool yk_target_boolean(const yoke_target *target, const char *name);
const char *yk_target_string(const yoke_target *target, const char *name);
size_t yk_target_list(const yoke_target *target, const char *name, uint64_t *values,
                      size_t capacity);

yoke_status yk_target_create(yoke_target **target);

#endif
