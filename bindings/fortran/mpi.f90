! Yoke over MPI. A communicator is its integer handle; with mpi_f08, pass communicator%MPI_VAL.
module yoke_mpi
    use yoke_support
    implicit none
    private
    public :: yoke_mpi_release, yoke_mpi_wait, yoke_mpi_progress, yoke_mpi_agree, yoke_mpi_bind
    public :: yoke_mpi_create, yoke_mpi_get_transfer, yoke_mpi_send, yoke_mpi_receive
    public :: yoke_mpi_exchange, yoke_mpi_exchange_sizes, yoke_mpi_all_reduce
    public :: yoke_mpi_program_create, yoke_mpi_queue_create
    public :: yoke_mpi_checkpoint_write, yoke_mpi_checkpoint_read

    ! C's yoke_mpi.
    type, bind(c), public :: yoke_mpi_context
        type(c_ptr) :: handle = c_null_ptr
    end type

    interface
        subroutine yoke_mpi_release(mpi) bind(c)
            import
            type(yoke_mpi_context), value :: mpi
        end subroutine

        integer(c_int) function yoke_mpi_wait(mpi) bind(c)
            import
            type(yoke_mpi_context), value :: mpi
        end function

        subroutine yoke_mpi_progress(mpi) bind(c)
            import
            type(yoke_mpi_context), value :: mpi
        end subroutine

        integer(c_int) function c_mpi_agree(runtime, communicator, status) &
            bind(c, name='yoke_mpi_agree_f')
            import
            type(yoke_runtime), value :: runtime
            integer(c_int), value :: communicator, status
        end function

        integer(c_int) function c_mpi_bind(runtime, communicator, options, binding) &
            bind(c, name='yoke_mpi_bind_f')
            import
            type(yoke_runtime), value :: runtime
            integer(c_int), value :: communicator
            type(yoke_bind_options), intent(in) :: options
            type(c_ptr), intent(out) :: binding
        end function

        integer(c_int) function c_mpi_queue_create(runtime, communicator, selector, options, &
            queue) bind(c, name='yoke_mpi_queue_create_f')
            import
            type(yoke_runtime), value :: runtime
            integer(c_int), value :: communicator
            type(c_ptr), value :: selector
            type(yoke_queue_options), intent(in) :: options
            type(yoke_queue), intent(out) :: queue
        end function

        integer(c_int) function c_mpi_checkpoint_write(queue, path, buffers, count) &
            bind(c, name='yoke_mpi_checkpoint_write')
            import
            type(yoke_queue), value :: queue
            character(kind=c_char), intent(in) :: path(*)
            type(yoke_buffer), intent(in) :: buffers(*)
            integer(c_size_t), value :: count
        end function

        integer(c_int) function c_mpi_checkpoint_read(queue, path, buffers, count) &
            bind(c, name='yoke_mpi_checkpoint_read')
            import
            type(yoke_queue), value :: queue
            character(kind=c_char), intent(in) :: path(*)
            type(yoke_buffer), intent(in) :: buffers(*)
            integer(c_size_t), value :: count
        end function

        integer(c_int) function c_mpi_create(queue, communicator, options, mpi) &
            bind(c, name='yoke_mpi_create_f')
            import
            type(yoke_queue), value :: queue
            integer(c_int), value :: communicator
            type(yoke_mpi_options), intent(in) :: options
            type(yoke_mpi_context), intent(out) :: mpi
        end function

        integer(c_int) function c_mpi_get_transfer(mpi, reason) &
            bind(c, name='yoke_mpi_get_transfer')
            import
            type(yoke_mpi_context), value :: mpi
            type(c_ptr), intent(out) :: reason
        end function

        integer(c_int) function c_mpi_exchange(mpi, sends, send_count, receives, receive_count, &
            options) bind(c, name='yoke_mpi_exchange')
            import
            type(yoke_mpi_context), value :: mpi
            type(yoke_mpi_message), intent(in) :: sends(*)
            integer(c_size_t), value :: send_count
            type(yoke_mpi_message), intent(in) :: receives(*)
            integer(c_size_t), value :: receive_count
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_mpi_exchange_sizes(mpi, sends, send_count, receives, &
            receive_count) bind(c, name='yoke_mpi_exchange_sizes')
            import
            type(yoke_mpi_context), value :: mpi
            type(yoke_mpi_message), intent(in) :: sends(*)
            integer(c_size_t), value :: send_count
            type(yoke_mpi_message), intent(inout) :: receives(*)
            integer(c_size_t), value :: receive_count
        end function

        integer(c_int) function c_mpi_program_create(mpi, source, options, program) &
            bind(c, name='yoke_mpi_program_create')
            import
            type(yoke_mpi_context), value :: mpi
            character(kind=c_char), intent(in) :: source(*)
            type(yoke_program_options), intent(in) :: options
            type(yoke_program), intent(out) :: program
        end function

        integer(c_int) function c_mpi_send(mpi, buffer, offset, size, peer, tag, options) &
            bind(c, name='yoke_mpi_send')
            import
            type(yoke_mpi_context), value :: mpi
            type(yoke_buffer), value :: buffer
            integer(c_size_t), value :: offset, size
            integer(c_int), value :: peer, tag
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_mpi_receive(mpi, buffer, offset, size, peer, tag, options) &
            bind(c, name='yoke_mpi_receive')
            import
            type(yoke_mpi_context), value :: mpi
            type(yoke_buffer), value :: buffer
            integer(c_size_t), value :: offset, size
            integer(c_int), value :: peer, tag
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_mpi_all_reduce(mpi, to, to_offset, from, from_offset, count, &
            type, operation, options) bind(c, name='yoke_mpi_all_reduce')
            import
            type(yoke_mpi_context), value :: mpi
            type(yoke_buffer), value :: to
            integer(c_size_t), value :: to_offset
            type(yoke_buffer), value :: from
            integer(c_size_t), value :: from_offset, count
            integer(c_int), value :: type, operation
            type(yoke_command_options), intent(in) :: options
        end function
    end interface

contains

    integer function yoke_mpi_agree(runtime, communicator, status)
        type(yoke_runtime), intent(in) :: runtime
        integer, intent(in) :: communicator, status
        yoke_mpi_agree = c_mpi_agree(runtime, communicator, status)
    end function

    integer function yoke_mpi_bind(runtime, communicator, binding, selector, flags, &
                                   devices_per_rank) result(status)
        type(yoke_runtime), intent(in) :: runtime
        integer, intent(in) :: communicator
        type(yoke_rank_binding), optional, intent(out) :: binding
        character(*), optional, intent(in) :: selector
        integer, optional, intent(in) :: flags, devices_per_rank
        type(c_string), target :: copy
        type(c_ptr) :: address
        status = c_mpi_bind(runtime, communicator, &
                            bind_options(copy, selector, flags, devices_per_rank), address)
        call read_binding(address, binding)
    end function

    ! An empty list of devices is as none.
    integer function yoke_mpi_queue_create(runtime, communicator, queue, selector, devices) &
        result(status)
        type(yoke_runtime), intent(in) :: runtime
        integer, intent(in) :: communicator
        type(yoke_queue), intent(out) :: queue
        character(*), optional, intent(in) :: selector
        type(yoke_device), optional, contiguous, target, intent(in) :: devices(:)
        type(yoke_queue_options) :: options
        type(c_string), target :: copy
        options%size = c_sizeof(options)
        if (present(devices)) call give_devices(options, devices)
        status = c_mpi_queue_create(runtime, communicator, to_c(copy, selector), options, queue)
    end function

    integer function yoke_mpi_checkpoint_write(queue, path, buffers) result(status)
        type(yoke_queue), intent(in) :: queue
        character(*), intent(in) :: path
        type(yoke_buffer), contiguous, intent(in) :: buffers(:)
        status = c_mpi_checkpoint_write(queue, trim(path)//c_null_char, buffers, &
                                        size(buffers, kind=c_size_t))
    end function

    integer function yoke_mpi_checkpoint_read(queue, path, buffers) result(status)
        type(yoke_queue), intent(in) :: queue
        character(*), intent(in) :: path
        type(yoke_buffer), contiguous, intent(in) :: buffers(:)
        status = c_mpi_checkpoint_read(queue, trim(path)//c_null_char, buffers, &
                                       size(buffers, kind=c_size_t))
    end function

    integer function yoke_mpi_create(queue, communicator, mpi, transfer, depth) result(status)
        type(yoke_queue), intent(in) :: queue
        integer, intent(in) :: communicator
        type(yoke_mpi_context), intent(out) :: mpi
        integer, optional, intent(in) :: transfer, depth
        type(yoke_mpi_options) :: options
        options = yoke_mpi_options(c_sizeof(options), or_zero(transfer), or_zero(depth))
        status = c_mpi_create(queue, communicator, options, mpi)
    end function

    integer function yoke_mpi_get_transfer(mpi, reason)
        type(yoke_mpi_context), intent(in) :: mpi
        character(:), allocatable, optional, intent(out) :: reason
        type(c_ptr) :: text
        yoke_mpi_get_transfer = c_mpi_get_transfer(mpi, text)
        if (present(reason)) reason = yoke_string(text)
    end function

    integer function yoke_mpi_exchange(mpi, sends, receives, wait, event) result(status)
        type(yoke_mpi_context), intent(in) :: mpi
        type(yoke_mpi_message), contiguous, intent(in) :: sends(:), receives(:)
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_mpi_exchange(mpi, sends, size(sends, kind=c_size_t), receives, &
                                size(receives, kind=c_size_t), command_options(copy, wait, event))
    end function

    integer function yoke_mpi_exchange_sizes(mpi, sends, receives) result(status)
        type(yoke_mpi_context), intent(in) :: mpi
        type(yoke_mpi_message), contiguous, intent(in) :: sends(:)
        type(yoke_mpi_message), contiguous, intent(inout) :: receives(:)
        status = c_mpi_exchange_sizes(mpi, sends, size(sends, kind=c_size_t), receives, &
                                      size(receives, kind=c_size_t))
    end function

    integer function yoke_mpi_program_create(mpi, source, program, name, defines, &
                                             include_directories, language, math) result(status)
        type(yoke_mpi_context), intent(in) :: mpi
        character(*), intent(in) :: source
        type(yoke_program), intent(out) :: program
        character(*), optional, intent(in) :: name, defines(:), include_directories(:)
        integer, optional, intent(in) :: language, math
        type(yoke_program_options) :: options
        type(c_string), allocatable, target :: strings(:)
        type(c_ptr), allocatable, target :: addresses(:)
        call fill_program_options(options, strings, addresses, name, defines, &
                                  include_directories, language, math)
        status = c_mpi_program_create(mpi, trim(source)//c_null_char, options, program)
    end function

    integer function yoke_mpi_send(mpi, buffer, offset, size, peer, tag, wait, event) &
        result(status)
        type(yoke_mpi_context), intent(in) :: mpi
        type(yoke_buffer), intent(in) :: buffer
        integer(c_size_t), intent(in) :: offset, size
        integer, intent(in) :: peer, tag
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_mpi_send(mpi, buffer, offset, size, peer, tag, &
                            command_options(copy, wait, event))
    end function

    integer function yoke_mpi_receive(mpi, buffer, offset, size, peer, tag, wait, event) &
        result(status)
        type(yoke_mpi_context), intent(in) :: mpi
        type(yoke_buffer), intent(in) :: buffer
        integer(c_size_t), intent(in) :: offset, size
        integer, intent(in) :: peer, tag
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_mpi_receive(mpi, buffer, offset, size, peer, tag, &
            command_options(copy, wait, event))
    end function

    integer function yoke_mpi_all_reduce(mpi, to, to_offset, from, from_offset, count, type, &
        operation, wait, event) result(status)
        type(yoke_mpi_context), intent(in) :: mpi
        type(yoke_buffer), intent(in) :: to
        integer(c_size_t), intent(in) :: to_offset
        type(yoke_buffer), intent(in) :: from
        integer(c_size_t), intent(in) :: from_offset, count
        integer, intent(in) :: type, operation
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_mpi_all_reduce(mpi, to, to_offset, from, from_offset, count, type, operation, &
            command_options(copy, wait, event))
    end function
end module
