/* The commands on either side of a request. */
#ifndef YK_MPI_SUBMIT_H
#define YK_MPI_SUBMIT_H

#include "context.h"

/* Copies options of any version. If they are wrong, `options` is left with the defaults. */
yoke_status yk_mpi_read_command_options(const yoke_command_options *given,
                                        yoke_command_options *options);

/* Refuses bytes outside the buffer. */
yoke_status yk_mpi_check_bytes(const yoke_buffer *buffer, size_t offset, size_t size);

/* Submits the copy from the buffer to the request's bytes. */
yoke_status yk_mpi_fetch(yoke_mpi *mpi, yk_mpi_request *request, yoke_buffer *buffer, size_t offset,
                         const yoke_command_options *options);

/* Submits the copy from the request's bytes to its message's buffer, for when they have arrived. */
yoke_status yk_mpi_store(yoke_mpi *mpi, yk_mpi_request *request,
                         const yoke_command_options *options);

/* Makes a request with nothing to fetch wait for the options' events. */
yoke_status yk_mpi_await(yoke_mpi *mpi, yk_mpi_request *request,
                         const yoke_command_options *options);

/* Submits the hold on the message's own bytes. */
yoke_status yk_mpi_hold(yoke_mpi *mpi, yk_mpi_request *request,
                        const yoke_command_options *options);

/* Submits a command that does nothing, with these options. */
yoke_status yk_mpi_submit_nothing(yoke_mpi *mpi, const yoke_command_options *options);

#endif
