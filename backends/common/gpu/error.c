#include "backends/common/gpu/driver.h"

static yoke_status status_of(int code) {
    switch (code) {
    case YK_GPU_OUT_OF_MEMORY:
        return YOKE_ERROR_OUT_OF_MEMORY;
    case 200: /* Invalid image. */
    case 209: /* No binary for this GPU. */
    case 218: /* Invalid PTX. */
    case 222: /* PTX newer than the driver. */
    case 300: /* Invalid source. */
    case 302: /* Unresolved symbol. */
        return YOKE_ERROR_BUILD;
    case 701: /* Too many registers or too much memory for the group. */
        return YOKE_ERROR_LIMIT;
    case YK_GPU_NOT_SUPPORTED:
        return YOKE_ERROR_UNSUPPORTED;
    /* After these, every call in the context fails. */
    case YK_GPU_SHUT_DOWN:
    case 214: /* Uncorrectable memory error. */
    case 220: /* Uncorrectable link error. */
    case 226: /* Contained exception. */
    case 700: /* Illegal address. */
    case 702: /* Watchdog. */
    case 709: /* The application destroyed the context. */
    case 710: /* Assertion. */
    case 714: /* Stack error. */
    case 715: /* Illegal instruction. */
    case 716: /* Misaligned address. */
    case 717: /* Wrong address space. */
    case 718: /* Invalid program counter. */
    case 719: /* Any other exception in a kernel. */
    case 721: /* Tensor memory leak. */
    case 810: /* MPS ended this client. */
    case 911: /* An external device failed. */
        return YOKE_ERROR_DEVICE_LOST;
    default:
        return YOKE_ERROR_DRIVER;
    }
}

yoke_status yk_gpu_fail(const yk_gpu_driver *driver, int code, const char *doing) {
    if (code == YK_GPU_SHUT_DOWN)
        return yoke_fail(YOKE_ERROR_DEVICE_LOST,
                         "%s failed: the driver has shut down because the process is exiting",
                         doing);
    const char *name = NULL;
    const char *text = NULL;
    driver->explain(code, &name, &text);
    return yoke_fail(status_of(code), "%s failed: %s (%s, %d)", doing,
                     text ? text : "an unknown error", name ? name : "unnamed", code);
}

void yk_gpu_dismiss(const yk_gpu_driver *driver, int code) {
    const char *unused;
    driver->explain(code, &unused, &unused);
}
