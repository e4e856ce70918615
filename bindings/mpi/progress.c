/* The poll: how often to look at what, when to take messages early, and when to warn. */
#include "traffic.h"

#include <stdio.h>

enum {
    /* Every submission polls. With more requests than this, a pass over them is followed by a pause
     * of a multiple of its time, so that n submissions do not cost n * n. */
    FEW_REQUESTS = 16,
    PAUSE_FACTOR = 4,
    /* Taking a message early costs a copy, so it comes only after this long without movement: */
    EXPECTED_STILL_NS = 50 * 1000,  /* one whose receive is submitted, while a send waits; */
    SENDING_STILL_NS = 2 * 1000000, /* any, while a send waits; */
    ANY_STILL_NS = 100 * 1000000,   /* any; */
    STILL_NS_PER_EARLY_BYTE = 16,   /* and this much more for those held, to bound them. */
    SENT_BYTES_PER_NS = 2, /* A peer that is receiving shows no movement until it has ended. */
    LONGEST_POLL_GAP_NS = 500 * 1000000, /* After a longer one, the owner was not waiting. */
    PEER_WARNING_SECONDS = 5,
    OWN_WARNING_SECONDS = 10
};

/* When the next pass over `count` requests may begin, after one that began at `began_ns`. */
static uint64_t next_pass_ns(size_t count, uint64_t began_ns) {
    if (count <= FEW_REQUESTS)
        return 0;
    const uint64_t now = yk_mpi_now_ns();
    return now + PAUSE_FACTOR * (now - began_ns);
}

static void take_expected(yk_mpi_traffic *traffic) {
    const yk_mpi_request *request = NULL;
    TAILQ_FOREACH (request, &traffic->blocked, link) {
        if (request->role == YK_MPI_RECEIVE && !yk_mpi_channels_first(&traffic->early, request))
            yk_mpi_traffic_take_early(traffic, request->message.peer, request->message.tag);
    }
}

static void take_any(yk_mpi_traffic *traffic, uint64_t still_ns) {
    const uint64_t least_ns = traffic->flight.sends ? SENDING_STILL_NS : ANY_STILL_NS;
    while (still_ns > least_ns + STILL_NS_PER_EARLY_BYTE * (uint64_t)traffic->early_bytes &&
           yk_mpi_traffic_take_early(traffic, MPI_ANY_SOURCE, MPI_ANY_TAG))
        continue;
}

/* Returns whether a request started or finished. The time before `since_ns` does not count as
 * standing still. */
static bool advance(yk_mpi_traffic *traffic, uint64_t now, uint64_t since_ns) {
    const uint64_t from_ns = YK_MAX(traffic->still_from_ns, since_ns) +
                             YK_MIN(traffic->flight.sent_bytes / SENT_BYTES_PER_NS, ANY_STILL_NS);
    const uint64_t still_ns = traffic->moved || now < from_ns ? 0 : now - from_ns;
    const bool sweep = now >= traffic->next_sweep_ns;
    yk_mpi_traffic_start(traffic, sweep);
    if (sweep) {
        if (!traffic->moved && traffic->flight.sends && still_ns > EXPECTED_STILL_NS)
            take_expected(traffic);
        traffic->next_sweep_ns = next_pass_ns(traffic->waiting.count, now);
    }
    if (now >= traffic->next_test_ns) {
        const uint64_t began_ns = traffic->flight.count > FEW_REQUESTS ? yk_mpi_now_ns() : now;
        yk_mpi_traffic_test(traffic);
        if (!traffic->moved)
            take_any(traffic, still_ns);
        traffic->next_test_ns = next_pass_ns(traffic->flight.count, began_ns);
    } else {
        /* MPI moves only a few messages in each call, so it still needs many: here a cheap one. */
        int found = 0;
        MPI_Iprobe(0, 0, traffic->loopback, &found, MPI_STATUS_IGNORE);
    }
    const bool moved = traffic->moved;
    if (moved) {
        traffic->still_from_ns = traffic->wait_from_ns = now;
        traffic->moved = traffic->warned_of_peers = traffic->warned_of_own = false;
    }
    return moved;
}

static void warn_of(const yk_mpi_traffic *traffic, const yk_mpi_request *request, bool started) {
    const yoke_mpi_message *message = &request->message;
    const bool sends = request->role == YK_MPI_SEND;
    char what[128] = "an all-reduce";
    char text[384];
    int rank = 0;
    MPI_Comm_rank(traffic->data, &rank);
    if (request->role != YK_MPI_REDUCE)
        snprintf(what, sizeof what, "a %s of %zu bytes %s rank %d with tag %d",
                 sends ? "send" : "receive", message->size, sends ? "to" : "from", message->peer,
                 message->tag);
    const char *cause = sends ? "that rank has not received it" : "that rank has not sent it";
    if (request->role == YK_MPI_REDUCE)
        cause = "not every rank has joined it";
    snprintf(text, sizeof text, "rank %d has waited %d seconds for %s: %s", rank,
             started ? PEER_WARNING_SECONDS : OWN_WARNING_SECONDS, what,
             started ? cause : "a command, hold or event before it on this rank has not ended");
    yoke_warn(traffic->runtime, "waiting", text);
}

/* Names a few of the requests that MPI has, one for each peer, and later the oldest blocked one. */
static void warn_of_wait(yk_mpi_traffic *traffic, uint64_t now) {
    enum { MOST_NAMED = 4 };
    const uint64_t seconds = (now - traffic->wait_from_ns) / 1000000000U;
    if (seconds >= OWN_WARNING_SECONDS && !traffic->warned_of_own &&
        !TAILQ_EMPTY(&traffic->blocked)) {
        traffic->warned_of_own = true;
        warn_of(traffic, TAILQ_FIRST(&traffic->blocked), false);
    }
    if (seconds < PEER_WARNING_SECONDS || traffic->warned_of_peers)
        return;
    traffic->warned_of_peers = true;
    int named[MOST_NAMED];
    size_t count = 0;
    for (size_t i = 0; i < traffic->flight.count && count < MOST_NAMED; i++) {
        const yk_mpi_request *request = traffic->flight.requests[i];
        size_t known = 0;
        while (known < count && named[known] != request->message.peer)
            known++;
        if (known == count) {
            named[count++] = request->message.peer;
            warn_of(traffic, request, true);
        }
    }
}

bool yk_mpi_poll(void *data) {
    yk_mpi_traffic *traffic = data;
    if (!traffic->unfinished)
        return false;
    atomic_store_explicit(&traffic->owner_polled, true, memory_order_relaxed);
    if (pthread_mutex_trylock(&traffic->lock))
        return true;
    const uint64_t now = yk_mpi_now_ns();
    if (now - traffic->last_poll_ns > LONGEST_POLL_GAP_NS)
        traffic->wait_from_ns = now;
    traffic->last_poll_ns = now;
    if (!advance(traffic, now, 0))
        warn_of_wait(traffic, now);
    pthread_mutex_unlock(&traffic->lock);
    return traffic->unfinished != 0;
}

bool yk_mpi_serve(yk_mpi_traffic *traffic, uint64_t since_ns) {
    if (pthread_mutex_trylock(&traffic->lock))
        return false;
    const bool moved = advance(traffic, yk_mpi_now_ns(), since_ns);
    pthread_mutex_unlock(&traffic->lock);
    return moved;
}

void yk_mpi_traffic_abandon(yk_mpi_traffic *traffic) {
    pthread_mutex_lock(&traffic->lock);
    for (size_t i = 0; !traffic->abandoned && i < traffic->flight.count; i++) {
        const yk_mpi_request *request = traffic->flight.requests[i];
        if (request->role == YK_MPI_RECEIVE && request->operation)
            MPI_Cancel(&traffic->flight.handles[i]);
    }
    traffic->abandoned = true;
    pthread_mutex_unlock(&traffic->lock);
}

void yk_mpi_traffic_discard(yk_mpi_traffic *traffic) {
    pthread_mutex_lock(&traffic->lock);
    while (yk_mpi_traffic_take_early(traffic, MPI_ANY_SOURCE, MPI_ANY_TAG))
        continue;
    yk_mpi_traffic_test(traffic);
    pthread_mutex_unlock(&traffic->lock);
}

bool yk_mpi_traffic_has_flight(yk_mpi_traffic *traffic) {
    pthread_mutex_lock(&traffic->lock);
    const bool any = traffic->flight.count;
    pthread_mutex_unlock(&traffic->lock);
    return any;
}
