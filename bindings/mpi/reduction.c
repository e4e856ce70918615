/* An all-reduce as MPI sees it. One more element rides along, which any rank that failed makes
 * other than 0. */
#include "request.h"

#include <stdlib.h>
#include <string.h>

static bool is_floating(yoke_type type) {
    return type == YOKE_TYPE_FLOAT || type == YOKE_TYPE_DOUBLE;
}

static bool is_unsigned(yoke_type type) {
    return type == YOKE_TYPE_UINT || type == YOKE_TYPE_ULONG;
}

/* An element, in the high bits of the result. */
static uint64_t load(const char *element, size_t size) {
    uint64_t wide = 0;
    uint32_t narrow = 0;
    memcpy(size == sizeof wide ? (void *)&wide : (void *)&narrow, element, size);
    return wide | (uint64_t)narrow << 32;
}

static void store(char *element, size_t size, uint64_t wide) {
    const uint32_t narrow = (uint32_t)(wide >> 32);
    memcpy(element, size == sizeof wide ? (const void *)&wide : (const void *)&narrow, size);
}

/* MPI leaves the minimum of a NaN open, and may even give ranks different results, and some
 * libraries compare unsigned integers as signed. So extremes are found among signed integers in the
 * same order as the numbers, with each NaN at the end that wins. */
static void rekey(const yk_mpi_operation *operation, const yk_mpi_request *request, bool forward) {
    const uint64_t sign = (uint64_t)1 << 63;
    const size_t size = yoke_type_size(operation->type);
    const uint64_t infinity = size == sizeof(double) ? 0x7FF0000000000000U : 0x7F80000000000000U;
    const bool floating = is_floating(operation->type);
    if (operation->reduction == YOKE_SUM || (!floating && !is_unsigned(operation->type)))
        return;
    for (char *element = request->bytes; element < request->bytes + request->message.size;
         element += size) {
        uint64_t bits = load(element, size);
        if (floating && forward && (bits & ~sign) > infinity)
            bits = operation->reduction == YOKE_MIN ? bits | sign : bits & ~sign;
        if (!floating)
            bits ^= sign;
        else if (bits & sign)
            bits ^= ~sign;
        store(element, size, bits);
    }
}

static MPI_Datatype datatype_of(const yk_mpi_operation *operation) {
    const bool wide = yoke_type_size(operation->type) == sizeof(uint64_t);
    if (operation->reduction != YOKE_SUM)
        return wide ? MPI_INT64_T : MPI_INT32_T;
    if (is_floating(operation->type))
        return wide ? MPI_DOUBLE : MPI_FLOAT;
    return wide ? MPI_UINT64_T : MPI_UINT32_T; /* These wrap around. */
}

static void write_notice(const yk_mpi_operation *operation, char *notice) {
    const size_t size = yoke_type_size(operation->type);
    const uint64_t negative = UINT64_MAX;
    const uint64_t two_or_more = is_floating(operation->type) ? 1ULL << 62 : 1ULL << 33;
    const uint64_t failed = operation->reduction == YOKE_MIN ? negative : two_or_more;
    store(notice, size, operation->doomed ? failed : 0);
}

yoke_status yk_mpi_reduction_start(yk_mpi_request *request, MPI_Comm communicator,
                                   MPI_Request *handle) {
    const yk_mpi_operation *operation = request->operation;
    const size_t size = request->message.size;
    const size_t count = size / yoke_type_size(operation->type) + 1;
    if (!request->bytes)
        request->bytes = request->scratch = calloc(count, yoke_type_size(operation->type));
    if (!request->bytes)
        return yk_out_of_memory();
    rekey(operation, request, true);
    write_notice(operation, request->bytes + size);
    MPI_Op combine = operation->reduction == YOKE_MIN ? MPI_MIN : MPI_MAX;
    if (operation->reduction == YOKE_SUM)
        combine = MPI_SUM;
    return yk_mpi_check(MPI_Iallreduce(MPI_IN_PLACE, request->bytes, (int)count,
                                       datatype_of(operation), combine, communicator, handle),
                        "MPI_Iallreduce");
}

yoke_status yk_mpi_reduction_outcome(const yk_mpi_request *request) {
    const yk_mpi_operation *operation = request->operation;
    if (operation->doomed)
        return yk_mpi_recall(&operation->failure);
    if (load(request->bytes + request->message.size, yoke_type_size(operation->type)))
        return yoke_fail(YOKE_ERROR_PEER, "another rank failed before this all-reduce");
    rekey(operation, request, false);
    return YOKE_SUCCESS;
}
