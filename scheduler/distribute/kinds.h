/* The commands that are divided among the ranks. Each function counts the command, and runs it. */
#ifndef YK_DISTRIBUTE_KINDS_H
#define YK_DISTRIBUTE_KINDS_H

#include "scheduler/distribute/agreement.h"

/* To write fewer bytes on every rank costs less than to send them later. */
enum { YK_FEW_BYTES = 1024 };

yoke_status yk_divide_launch(yk_team *team, yk_operation *launch, const yk_submission *how);

/* Whether a copy or a fill is better divided than run whole on every rank. */
bool yk_is_worth_dividing(const yk_operation *copy);

/* With `compares`, it starts a comparison once the command is counted. */
yoke_status yk_divide_copy(yk_team *team, yk_operation *copy, const yk_submission *how,
                           bool compares);

#endif
