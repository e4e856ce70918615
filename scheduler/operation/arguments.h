/* Checking arguments, on their own and against a kernel's parameters. Neither needs the lock. */
#ifndef YK_ARGUMENTS_H
#define YK_ARGUMENTS_H

#include "scheduler/operation/operation.h"

yoke_status yk_arguments_check(const yk_scheduler *scheduler, const yoke_argument *arguments,
                               size_t count);
yoke_status yk_arguments_match(const yk_signature *signature, const yoke_argument *arguments,
                               size_t count);

#endif
