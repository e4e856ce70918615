/* Comparisons and agreements of a job's queue.
 *
 * Each takes one small all-reduce if all is well. Ranks that turn out to differ have messages that
 * will never match, so they end those together before any of them hears of the failure. */
#include "job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void finish(yk_mpi_job *job, const yk_mpi_failure *failure) {
    yk_mpi_vote *vote = STAILQ_FIRST(&job->votes);
    STAILQ_REMOVE_HEAD(&job->votes, link);
    job->next = NULL;
    yk_mpi_roll_call_end(job);
    yoke_event_complete(vote->done, failure ? yk_mpi_recall(failure) : YOKE_SUCCESS);
    yoke_event_release(vote->done);
    yoke_event_release(vote->outcome);
    free(vote);
}

static void finish_as_ended(yk_mpi_job *job) {
    finish(job, &job->ended);
}

/* Goes on with `next` when the collective that gave this code is complete. */
static void then(yk_mpi_job *job, int code, void (*next)(yk_mpi_job *job)) {
    job->next = next;
    if (!yk_mpi_remember(&job->ended, yk_mpi_check(code, "a collective of the job's queue")))
        return;
    yk_mpi_traffic_abandon(&job->mpi->traffic);
    job->request = MPI_REQUEST_NULL;
    job->next = finish_as_ended;
}

static void find_largest(yk_mpi_job *job, void (*next)(yk_mpi_job *job)) {
    then(job,
         MPI_Iallreduce(MPI_IN_PLACE, job->words, (int)YK_COUNT(job->words), MPI_INT64_T, MPI_MAX,
                        job->mpi->control, &job->request),
         next);
}

static void hear_from(yk_mpi_job *job, int rank, yk_mpi_statement *statement, const char *own,
                      void (*next)(yk_mpi_job *job)) {
    *statement = (yk_mpi_statement){STAILQ_FIRST(&job->votes)->digest, ""};
    snprintf(statement->text, sizeof statement->text, "%s", own);
    then(job,
         MPI_Ibcast(statement, (int)sizeof *statement, MPI_BYTE, rank, job->mpi->control,
                    &job->request),
         next);
}

/* The largest bid names the lowest rank among those whose news is most urgent, which is 0. */
static int64_t bid(const yk_mpi_job *job, int urgency) {
    return -((int64_t)urgency * job->mpi->size + job->mpi->rank);
}

static int urgency_of(yk_mpi_job *job, int64_t winner) {
    job->culprit = (int)(-winner % job->mpi->size);
    return (int)(-winner / job->mpi->size);
}

/* ---- When the ranks differ ---- */

/* Each rank takes what the others have sent, until all have seen their own messages leave. */
static void await_own_messages(yk_mpi_job *job) {
    if (yk_mpi_traffic_has_flight(&job->mpi->traffic))
        return;
    job->request = MPI_REQUEST_NULL;
    MPI_Ibarrier(job->mpi->control, &job->request);
    job->next = finish_as_ended;
}

/* A collective cannot be cancelled, so ranks that have started fewer merges catch up. */
static void catch_up(yk_mpi_job *job) {
    job->next = await_own_messages;
    if (job->words[1] >= job->words[0])
        return;
    job->words[1]++;
    job->next = catch_up;
    MPI_Iallreduce(MPI_IN_PLACE, job->spare_merge, (int)(job->merge_size / sizeof(uint64_t) + 1),
                   MPI_UINT64_T, MPI_SUM, job->mpi->traffic.data, &job->request);
}

static void explain_difference(yk_mpi_job *job) {
    if (urgency_of(job, job->words[2]) == 0)
        yoke_fail(YOKE_ERROR_PEER, "rank %d failed: %s", job->culprit, job->other.text);
    else
        yoke_fail(YOKE_ERROR_PEER,
                  "the ranks have submitted different commands, or given them different "
                  "arguments: rank 0 %s; rank %d %s",
                  job->first.text, job->culprit, job->other.text);
    yk_mpi_remember(&job->ended, YOKE_ERROR_PEER);
    job->words[1] = job->mpi->traffic.reductions;
    catch_up(job);
}

static void hear_culprit(yk_mpi_job *job) {
    urgency_of(job, job->words[2]);
    hear_from(job, job->culprit, &job->other, STAILQ_FIRST(&job->votes)->note, explain_difference);
}

static void find_culprit(yk_mpi_job *job) {
    const yk_mpi_vote *vote = STAILQ_FIRST(&job->votes);
    job->words[0] = job->mpi->traffic.reductions;
    job->words[2] = bid(job, vote->failed ? 0 : vote->digest != job->first.digest ? 1 : 2);
    find_largest(job, hear_culprit);
}

/* ---- The usual way ---- */

static void judge_comparison(yk_mpi_job *job) {
    if (job->words[0] == ~job->words[1] && !job->words[2]) {
        finish(job, NULL);
        return;
    }
    yk_mpi_traffic_abandon(&job->mpi->traffic);
    hear_from(job, 0, &job->first, STAILQ_FIRST(&job->votes)->note, find_culprit);
}

/* Such a failure comes from another, which says more. */
static bool is_consequence(yoke_status status) {
    return status == YOKE_ERROR_PEER || status == YOKE_ERROR_POISONED;
}

static void explain_failure(yk_mpi_job *job) {
    if (job->culprit != job->mpi->rank && (!job->own.status || is_consequence(job->own.status))) {
        job->own.status = YOKE_SUCCESS;
        yk_mpi_remember(&job->own, yoke_fail(YOKE_ERROR_PEER, "rank %d failed: %s", job->culprit,
                                             job->other.text));
    }
    finish(job, &job->own);
}

static void judge_agreement(yk_mpi_job *job) {
    if (urgency_of(job, job->words[0]) == 3)
        finish(job, NULL);
    else
        hear_from(job, job->culprit, &job->other, job->own.status ? job->own.message : "",
                  explain_failure);
}

/* Returns false if the vote's outcome is not known yet. */
static bool open_vote(yk_mpi_job *job, const yk_mpi_vote *vote) {
    if (job->ended.status) {
        finish_as_ended(job);
    } else if (!vote->outcome) {
        memcpy(job->words, (int64_t[]){vote->digest, ~vote->digest, vote->failed},
               sizeof job->words);
        find_largest(job, judge_comparison);
    } else {
        bool complete = false;
        job->own.status = YOKE_SUCCESS;
        const yoke_status status = yoke_event_test(vote->outcome, &complete);
        if (!yk_mpi_remember(&job->own, status) && !complete)
            return false;
        job->words[0] = bid(job, status ? is_consequence(status) + (status == YOKE_ERROR_PEER) : 3);
        find_largest(job, judge_agreement);
    }
    return true;
}

/* Returns whether it is worth another try at once. */
static bool advance(yk_mpi_job *job) {
    if (!job->next)
        return open_vote(job, STAILQ_FIRST(&job->votes));
    if (job->mpi->traffic.abandoned)
        yk_mpi_traffic_discard(&job->mpi->traffic);
    int complete = 0;
    const int code = MPI_Test(&job->request, &complete, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS)
        then(job, code, NULL);
    else if (complete)
        job->next(job);
    else
        yk_mpi_roll_call(job);
    return complete && job->next != await_own_messages;
}

/* Testing an event may call the pollers again, from here or with the traffic's lock. */
bool yk_mpi_poll_votes(void *data) {
    yk_mpi_job *job = data;
    pthread_mutex_t *lock = &job->mpi->traffic.lock;
    if (!STAILQ_EMPTY(&job->votes) && !job->polling && !pthread_mutex_trylock(lock)) {
        pthread_mutex_unlock(lock);
        job->polling = true;
        while (!STAILQ_EMPTY(&job->votes) && advance(job))
            continue;
        job->polling = false;
    }
    return !STAILQ_EMPTY(&job->votes);
}

static void add_vote(yk_mpi_job *job, const yk_mpi_vote *given) {
    yk_mpi_vote *vote = malloc(sizeof *vote);
    if (!vote) {
        yoke_event_complete(given->done, yk_out_of_memory());
        yoke_event_release(given->done);
        yoke_event_release(given->outcome);
        return;
    }
    *vote = *given;
    STAILQ_INSERT_TAIL(&job->votes, vote, link);
    yk_mpi_poll_votes(job);
}

void yk_mpi_compare(void *data, uint64_t digest, bool failed, const char *note, yoke_event *done) {
    yk_mpi_vote vote = {.done = done, .digest = (int64_t)digest, .failed = failed};
    snprintf(vote.note, sizeof vote.note, "%s", note);
    add_vote(data, &vote);
}

void yk_mpi_agree_later(void *data, yoke_event *outcome, yoke_event *done) {
    add_vote(data, &(yk_mpi_vote){.outcome = outcome, .done = done});
}
