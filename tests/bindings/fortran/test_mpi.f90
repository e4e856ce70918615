! Two pairs of ranks, each on a communicator of its own, whose Fortran handle must be converted.
program test_mpi
    use mpi_f08
    use yoke
    use yoke_mpi
    use checks
    implicit none
    integer :: rank, provided

    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call run()
    call run_job()
    call MPI_Finalize()
    if (rank == 0) call finish()

contains

    subroutine check_all(name, holds)
        character(*), intent(in) :: name
        logical, intent(in) :: holds
        logical :: everywhere
        call MPI_Allreduce(holds, everywhere, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD)
        if (rank == 0) call check(name, everywhere)
    end subroutine

    subroutine run()
        type(MPI_Comm) :: pair
        type(yoke_runtime) :: runtime
        type(yoke_rank_binding) :: binding
        type(yoke_queue) :: queue
        type(yoke_mpi_context) :: mpi
        type(yoke_buffer) :: buffer
        type(yoke_mpi_message) :: sends(2), receives(1)
        character(:), allocatable :: message
        integer :: values(4), peer, status
        call MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, pair)
        peer = 1 - mod(rank, 2)
        call yoke_check(yoke_open(runtime))
        call yoke_check(yoke_mpi_bind(runtime, MPI_COMM_WORLD%MPI_VAL, binding, selector='sim:*'))
        call check_all('each rank is bound to its own GPU', binding%local_rank == rank .and. &
                       binding%ranks_per_device == 1 .and. size(binding%devices) == 1)

        call yoke_check(yoke_queue_create(runtime, queue, devices=binding%devices))
        call yoke_check(yoke_mpi_create(queue, pair%MPI_VAL, mpi))
        call yoke_check(yoke_buffer_from(queue, [rank, -1, -1, -1], buffer))
        sends = [yoke_mpi_message(buffer, 0, 4, peer, 0), yoke_mpi_message(peer=MPI_PROC_NULL)]
        receives = [yoke_mpi_message(buffer, 4, 0, peer, 0)]
        call yoke_check(yoke_mpi_exchange_sizes(mpi, sends, receives))
        call yoke_check(yoke_mpi_exchange(mpi, sends, receives))
        call yoke_check(yoke_mpi_all_reduce(mpi, buffer, 8_c_size_t, buffer, 0_c_size_t, &
                                            1_c_size_t, YOKE_TYPE_INT, YOKE_SUM))
        call yoke_check(yoke_mpi_send(mpi, buffer, 4_c_size_t, 4_c_size_t, peer, 1))
        call yoke_check(yoke_mpi_receive(mpi, buffer, 12_c_size_t, 4_c_size_t, peer, 1))
        call yoke_check(yoke_mpi_wait(mpi))
        call yoke_check(yoke_read(queue, buffer, values))
        call check_all('messages and sums stay within the communicator', &
                       all(values == [rank, ieor(rank, 1), rank + ieor(rank, 1), rank]))

        status = YOKE_SUCCESS
        if (rank == 3) status = yoke_fail(YOKE_ERROR_FILE, '100% of the input is missing')
        status = yoke_mpi_agree(runtime, MPI_COMM_WORLD%MPI_VAL, status)
        message = yoke_last_error()
        call check_all('a failure reaches every rank', &
                       index(message, '100% of the input') > 0 .and. &
                       status == merge(YOKE_ERROR_FILE, YOKE_ERROR_PEER, rank == 3))
        call yoke_check(yoke_close(runtime))
        call MPI_Comm_free(pair)
    end subroutine

    subroutine run_job()
        character(*), parameter :: source = 'kernel void shift(global int *a, global int *b) {'// &
            'b[get_global_id(0)] = a[(get_global_id(0) + 1) % 400]; }'
        character(*), parameter :: path = 'fortran-checkpoint'
        type(yoke_runtime) :: runtime
        type(yoke_queue) :: queue
        type(yoke_program) :: program
        type(yoke_kernel) :: shift
        type(yoke_device) :: none(1)
        type(yoke_buffer) :: a, b
        integer(c_size_t) :: first, count
        integer :: own(100), whole(400), i, unit
        call yoke_check(yoke_open(runtime))
        i = yoke_mpi_queue_create(runtime, MPI_COMM_WORLD%MPI_VAL, queue, devices=none(1:0))
        call check_all('a job refuses an empty list of devices', i == YOKE_ERROR_ARGUMENT)
        call yoke_check(yoke_mpi_queue_create(runtime, MPI_COMM_WORLD%MPI_VAL, queue, 'host'))
        call yoke_queue_share(queue, 400_c_size_t, first, count)
        call check_all('a job has all ranks', yoke_queue_rank(queue) == rank .and. &
                       yoke_queue_rank_count(queue) == 4 .and. first == 100 * rank .and. count == 100)
        call yoke_check(yoke_program_create(runtime, source, program))
        call yoke_check(yoke_kernel_create(program, 'shift', shift))
        call yoke_check(yoke_buffer_create(runtime, 1600_c_size_t, a))
        call yoke_check(yoke_buffer_create(runtime, 1600_c_size_t, b))
        call yoke_check(yoke_write_share(queue, a, [(100 * rank + i, i=0, 99)], 4 * first))
        call yoke_check(yoke_launch(queue, shift, yoke_range1(400), [yoke_uses(a), yoke_uses(b)]))
        call yoke_check(yoke_read_share(queue, b, own, 4 * first))
        call check_all('a launch gets its halo', all(own == [(mod(100 * rank + i, 400), i=1, 100)]))
        call yoke_check(yoke_buffer_share(queue, b, 0_c_size_t, first, count))
        call check_all('a rank keeps what it wrote', first == 400 * rank .and. count == 400)
        call yoke_check(yoke_mpi_checkpoint_write(queue, path, [b]))
        call yoke_check(yoke_mpi_checkpoint_read(queue, path, [a]))
        call yoke_check(yoke_read(queue, a, whole))
        call check_all('a checkpoint comes back', all(whole == [(mod(i, 400), i=1, 400)]))
        call yoke_check(yoke_close(runtime))
        if (rank == 0) then
            open (newunit=unit, file=path)
            close (unit, status='delete')
        end if
    end subroutine
end program
