/* Kernels, as the scheduler sees them. */
#ifndef YK_KERNEL_H
#define YK_KERNEL_H

#include "core/forms/joint.h"
#include "core/runtime.h"

/* A kernel's code on one device. Constant, and valid while the kernel lives. */
typedef struct yk_variant {
    yk_function *function;
    /* A native implementation that knows less of its parameters has the portable kernel's. */
    const yk_signature *signature;
    yk_function_limits limits;
    /* The same in every run and release for the same source, options, compiler and kernel name. 0
     * for a C function, whose timings are therefore not stored. */
    uint64_t identity;
    yoke_language language;
    const yk_form *form;
} yk_variant;

yoke_status yk_programs_create(yoke_runtime *runtime, yk_programs **programs);

/* Ends every program and kernel. No work is in flight, and the contexts are still open. */
void yk_programs_destroy(yk_programs *programs);

/* Builds and loads on first use, then costs a few loads and no lock. A failure is remembered and
 * repeated unless it may pass (memory, the driver). The message names the kernel and the device.
 * Never called under the scheduler's lock. */
yoke_status yk_kernel_variant(yoke_kernel *kernel, yoke_device *device, const yk_variant **variant);

/* The same for another form, whose signature has no facts. YOKE_ERROR_UNSUPPORTED if the device
 * runs native code, or text that only its driver read. Building one keeps no other call waiting. */
yoke_status yk_kernel_form(yoke_kernel *kernel, yoke_device *device, const yk_form *form,
                           const yk_variant **variant);

typedef enum yk_readiness { YK_FORM_PENDING, YK_FORM_READY, YK_FORM_NEVER } yk_readiness;

/* For each kernel: the forms that are built in the background for one device, and the joined
 * kernels that start with it. */
enum { YK_MOST_FORMS = 64, YK_MOST_JOINED = 32 };

/* As yk_kernel_form, but the form is found or built in the background. It never waits, and may be
 * called under the scheduler's lock. Forms are built in the order in which they were first asked
 * for. One that fails, is missing under YOKE_REQUIRE_CACHED or is one too many is NEVER. Once the
 * plain form is READY, yk_kernel_variant does not wait either. */
yk_readiness yk_kernel_try_form(yoke_kernel *kernel, yoke_device *device, const yk_form *form,
                                const yk_variant **variant);

/* Returns once no form is pending. For tests and benchmarks. */
void yk_programs_await_forms(yk_programs *programs);

/* Finds or makes a joined kernel, and builds nothing: ask yk_kernel_try_form for its plain form. It
 * never waits, and may be called under the scheduler's lock. The parts must run as OpenCL C on the
 * device, with facts. The first part owns the result, so retain it to keep it longer. NULL if they
 * cannot be joined, or that is one too many. */
yoke_kernel *yk_kernel_join(yoke_kernel *const *parts, size_t count, const yk_joint *joint);

yoke_runtime *yk_kernel_runtime(const yoke_kernel *kernel);
const char *yk_kernel_name(const yoke_kernel *kernel);

/* Atomic. yoke_kernel_release undoes it, and the last one unloads the code. */
void yk_kernel_retain(yoke_kernel *kernel);

/* One pointer for the scheduler's own state, NULL at first. If it is set when the kernel ends,
 * `end` is called with it, on the releasing thread. */
typedef struct yk_kernel_slot {
    void *_Atomic state;
    void (*end)(void *state);
} yk_kernel_slot;

yk_kernel_slot *yk_kernel_get_slot(yoke_kernel *kernel);

#endif
