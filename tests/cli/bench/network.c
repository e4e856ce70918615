/* Preloaded under a rank, through MPI's profiling interface. NETWORK_NODES deals the ranks out to
 * that many nodes in turn, and NETWORK_DAMAGE names a rank that spoils a byte of each long message.
 */
#include <mpi.h>
#include <stdlib.h>

static int setting(const char *name) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : -1;
}

static int own_rank(void) {
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int MPI_Comm_split_type(MPI_Comm all, int type, int key, MPI_Info info, MPI_Comm *node) {
    const int nodes = setting("NETWORK_NODES");
    return nodes > 0 ? PMPI_Comm_split(all, own_rank() % nodes, key, node)
                     : PMPI_Comm_split_type(all, type, key, info, node);
}

int MPI_Isend(const void *bytes, int count, MPI_Datatype type, int peer, int tag, MPI_Comm all,
              MPI_Request *request) {
    if (count > 1000 && setting("NETWORK_DAMAGE") == own_rank())
        ((unsigned char *)bytes)[1000] = 0xFF;
    return PMPI_Isend(bytes, count, type, peer, tag, all, request);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
