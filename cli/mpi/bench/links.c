/* Latency and bandwidth between two ranks' devices: a buffer goes there and back. */
#include "cli/mpi/bench/pairs.h"
#include "cli/mpi/bench/team.h"

#include "core/base/error.h"

/* Enough for every pair on a node of 16, and to tell a slow node from a slow cable. */
enum { MOST_ROUNDS_WITHIN = 15, MOST_ROUNDS_ACROSS = 3, SHORT_MESSAGE = 8 };

typedef struct rally {
    yoke_mpi *mpi;
    yoke_buffer *ball;
    size_t size;
    int peer;
    bool serves;
} rally;

/* Both operations are submitted whatever the first gives, because the peer waits for them. */
static yoke_status step(void *data) {
    const rally *game = data;
    yoke_status first = YOKE_SUCCESS;
    if (game->serves)
        first = yoke_mpi_send(game->mpi, game->ball, 0, game->size, game->peer, 0, NULL);
    const yoke_status second =
        yoke_mpi_receive(game->mpi, game->ball, 0, game->size, game->peer, 0, NULL);
    if (!game->serves)
        first = yoke_mpi_send(game->mpi, game->ball, 0, game->size, game->peer, 0, NULL);
    return first ? first : second;
}

static yoke_status prepare(const team *all, rally *game) {
    YK_TRY(yoke_buffer_create(all->station.runtime, game->size, &game->ball));
    return team_write_words(all, game->ball, 0, game->size, (uint32_t)all->rank);
}

yoke_status team_ping_pong(const team *all, yoke_mpi *mpi, int peer, size_t size,
                           bench_samples *seconds) {
    rally game = {.mpi = mpi, .size = size, .peer = peer, .serves = all->rank < peer};
    const int server = peer < 0 ? all->rank : YK_MIN(all->rank, peer);
    team_task task = {.step = peer < 0 ? NULL : step, .data = &game, .mpi = mpi, .in_turn = true};
    MPI_Comm_split(MPI_COMM_WORLD, server, 0, &task.group);
    yoke_status status =
        team_measure(all, &task, peer < 0 ? YOKE_SUCCESS : prepare(all, &game), seconds);
    if (!status && peer >= 0) {
        status = team_check_words(all, game.ball, 0, size, 1, (uint32_t)server);
        status = team_agree(all, task.group, status);
    }
    MPI_Comm_free(&task.group);
    yoke_buffer_release(game.ball);
    return status;
}

/* The lower rank of the two keeps the result. A step is two messages. */
static void test_pair(team *all, const char *scope, int peer, size_t message_size) {
    team_subject subjects[] = {
        {"latency", scope, NULL, peer, SHORT_MESSAGE, "us", 2},
        {"bandwidth", scope, NULL, peer, message_size, "GB/s", 2e-9 * (double)message_size},
    };
    for (size_t i = 0; i < 2 * YK_COUNT(subjects); i++) {
        team_subject *subject = &subjects[i / 2];
        yoke_mpi *mpi = i % 2 ? all->direct : all->staged;
        subject->transfer = i % 2 ? "direct" : "staged";
        bench_samples seconds;
        const yoke_status status = mpi ? team_ping_pong(all, mpi, peer, subject->size, &seconds)
                                       : yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s", all->no_direct);
        if (all->rank < peer)
            team_record(all, subject, status, &seconds);
    }
}

static int rank_at(const team *all, int node, int local_rank) {
    for (int rank = 0; rank < all->size; rank++)
        if (all->places[rank].node == node && all->places[rank].local_rank == local_rank)
            return rank;
    return -1;
}

void team_test_links(team *all, size_t message_size) {
    const team_place own = all->places[all->rank];
    for (int round = 0; round < YK_MIN(pairs_rounds(all->largest_node), MOST_ROUNDS_WITHIN);
         round++) {
        const int partner = pairs_partner(own.local_rank, round, all->node_size);
        test_pair(all, "within_node", rank_at(all, own.node, partner), message_size);
    }
    for (int round = 0; round < YK_MIN(pairs_rounds(all->node_count), MOST_ROUNDS_ACROSS);
         round++) {
        const int node = pairs_partner(own.node, round, all->node_count);
        test_pair(all, "across_nodes", rank_at(all, node, own.local_rank), message_size);
    }
}
