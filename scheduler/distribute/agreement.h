/* Finding out that ranks have submitted different commands, or have failed. Each rank keeps a
 * digest of its commands, and the ranks compare those only where data or a status is returned. */
#ifndef YK_AGREEMENT_H
#define YK_AGREEMENT_H

#include "scheduler/distribute/team.h"
#include "scheduler/route/submit.h"

/* Counts a command, and adds it to the digest. An operation's buffers have their spreads. */
void yk_team_count(yk_team *team, const char *name, uint64_t detail);
void yk_team_count_operation(yk_team *team, const yk_operation *operation);

/* Starts a comparison, which becomes `last_comparison`. */
yoke_status yk_team_compare(yk_team *team);

/* After a comparison: waits for every rank's status, and returns a failure if any has one. With
 * `reports`, it first waits for the queue's commands that can finish without the caller, and a
 * failure among them takes the status's place. */
yoke_status yk_team_agree(yk_team *team, yoke_status status, bool reports);

/* For a command that is counted: a failure to do this rank's part ends the job. Returns `status`.
 */
yoke_status yk_team_must(yk_team *team, yoke_status status);

/* The failure that has ended the job on this rank, if any. */
yoke_status yk_team_recall_failure(yk_team *team);

/* Options that also wait for the last comparison. The caller frees `events`. */
typedef struct yk_compared_options {
    yoke_command_options options;
    yoke_event **events;
    yoke_event comparison;
} yk_compared_options;
yoke_status yk_team_await_comparison(const yk_team *team, const yoke_command_options *given,
                                     yk_compared_options *made);

/* Submits an operation on this rank alone, and waits if the submission is a blocking one. A failure
 * to submit it ends the job. */
yoke_status yk_team_run(yk_team *team, yk_operation *operation, yk_submission how);

/* The same for a rank that has no part in a command, whose events it must still follow and give. */
yoke_status yk_team_run_nothing(yk_team *team, const yoke_command_options *options);

#endif
