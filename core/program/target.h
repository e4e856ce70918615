/* What building needs of a target. */
#ifndef YK_PROGRAM_TARGET_H
#define YK_PROGRAM_TARGET_H

#include "core/program/key.h"
#include "core/runtime.h"

yoke_status yk_target_compiler(const yoke_runtime *runtime, const yoke_target *target,
                               const yk_compiler **compiler);

/* Of the properties that the compiler reads. Targets with one key run the same code. */
yk_key yk_target_key(const yk_compiler *compiler, const yoke_target *target);

enum { YK_TARGET_LABEL_SIZE = 128 };

/* For people: cuda:sm_90. */
void yk_target_label(const yk_compiler *compiler, const yoke_target *target,
                     char label[YK_TARGET_LABEL_SIZE]);

/* A device of this node that has the target's key, for a compiler that is in the driver. */
yoke_status yk_target_device(yoke_runtime *runtime, const yk_compiler *compiler,
                             const yoke_target *target, yoke_device **device);

#endif
