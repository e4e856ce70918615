! Buffers, and moving Fortran arrays of any type and rank in and out of them.
module yoke_memory
    use yoke_support
    implicit none
    private
    public :: yoke_buffer_create, yoke_buffer_resize, yoke_buffer_size, yoke_buffer_release
    public :: yoke_buffer_set_home
    public :: yoke_acquire, yoke_hold_pointer, yoke_hold_release, yoke_malloc, yoke_free
    public :: yoke_trim, yoke_buffer_from, yoke_buffer_wrap, yoke_write, yoke_read
    public :: yoke_write_async, yoke_read_async, yoke_fill, yoke_copy, yoke_copy_region

    interface
        integer(c_int) function yoke_buffer_create(runtime, size, buffer) bind(c)
            import
            type(yoke_runtime), value :: runtime
            integer(c_size_t), value :: size
            type(yoke_buffer), intent(out) :: buffer
        end function

        integer(c_int) function yoke_buffer_resize(buffer, size) bind(c)
            import
            type(yoke_buffer), value :: buffer
            integer(c_size_t), value :: size
        end function

        integer(c_int) function yoke_buffer_set_home(buffer, device) bind(c)
            import
            type(yoke_buffer), value :: buffer
            type(yoke_device), value :: device
        end function

        integer(c_size_t) function yoke_buffer_size(buffer) bind(c)
            import
            type(yoke_buffer), value :: buffer
        end function

        subroutine yoke_buffer_release(buffer) bind(c)
            import
            type(yoke_buffer), value :: buffer
        end subroutine

        integer(c_int) function yoke_acquire(queue, access, device, hold) bind(c)
            import
            type(yoke_queue), value :: queue
            type(yoke_argument), value :: access
            type(yoke_device), value :: device
            type(yoke_hold), intent(out) :: hold
        end function

        type(c_ptr) function yoke_hold_pointer(hold) bind(c)
            import
            type(yoke_hold), value :: hold
        end function

        subroutine yoke_hold_release(hold) bind(c)
            import
            type(yoke_hold), value :: hold
        end subroutine

        integer(c_int) function yoke_malloc(device, kind, size, address) bind(c)
            import
            type(yoke_device), value :: device
            integer(c_int), value :: kind
            integer(c_size_t), value :: size
            type(c_ptr), intent(out) :: address
        end function

        integer(c_int) function yoke_free(runtime, address) bind(c)
            import
            type(yoke_runtime), value :: runtime
            type(c_ptr), value :: address
        end function

        integer(c_int) function yoke_trim(runtime) bind(c)
            import
            type(yoke_runtime), value :: runtime
        end function

        type(yoke_runtime) function c_queue_runtime(queue) bind(c, name='yoke_queue_runtime')
            import
            type(yoke_queue), value :: queue
        end function

        integer(c_int) function c_buffer_wrap(runtime, device, memory, size, buffer) &
            bind(c, name='yoke_buffer_wrap')
            import
            type(yoke_runtime), value :: runtime
            type(c_ptr), value :: device, memory
            integer(c_size_t), value :: size
            type(yoke_buffer), intent(out) :: buffer
        end function

        integer(c_int) function c_write(queue, buffer, offset, source, size) &
            bind(c, name='yoke_write')
            import
            type(yoke_queue), value :: queue
            type(yoke_buffer), value :: buffer
            integer(c_size_t), value :: offset
            type(c_ptr), value :: source
            integer(c_size_t), value :: size
        end function

        integer(c_int) function c_read(queue, buffer, offset, destination, size) &
            bind(c, name='yoke_read')
            import
            type(yoke_queue), value :: queue
            type(yoke_buffer), value :: buffer
            integer(c_size_t), value :: offset
            type(c_ptr), value :: destination
            integer(c_size_t), value :: size
        end function

        integer(c_int) function c_write_async(queue, buffer, offset, source, size, options) &
            bind(c, name='yoke_write_async')
            import
            type(yoke_queue), value :: queue
            type(yoke_buffer), value :: buffer
            integer(c_size_t), value :: offset
            type(c_ptr), value :: source
            integer(c_size_t), value :: size
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_read_async(queue, buffer, offset, destination, size, options) &
            bind(c, name='yoke_read_async')
            import
            type(yoke_queue), value :: queue
            type(yoke_buffer), value :: buffer
            integer(c_size_t), value :: offset
            type(c_ptr), value :: destination
            integer(c_size_t), value :: size
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_fill(queue, to, pattern, pattern_size, size, options) &
            bind(c, name='yoke_fill')
            import
            type(yoke_queue), value :: queue
            type(yoke_location), value :: to
            type(c_ptr), value :: pattern
            integer(c_size_t), value :: pattern_size, size
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_copy(queue, to, from, size, options) bind(c, name='yoke_copy')
            import
            type(yoke_queue), value :: queue
            type(yoke_location), value :: to, from
            integer(c_size_t), value :: size
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_copy_region(queue, to, from, row_size, rows, slices, options) &
            bind(c, name='yoke_copy_region')
            import
            type(yoke_queue), value :: queue
            type(yoke_location), value :: to, from
            integer(c_size_t), value :: row_size, rows, slices
            type(yoke_command_options), intent(in) :: options
        end function
    end interface

contains

    ! A new buffer with a copy of the array.
    integer function yoke_buffer_from(queue, array, buffer) result(status)
        type(yoke_queue), intent(in) :: queue
        type(*), contiguous, target, intent(in) :: array(..)
        type(yoke_buffer), intent(out) :: buffer
        status = yoke_buffer_create(c_queue_runtime(queue), bytes_in(array), buffer)
        if (status /= YOKE_SUCCESS) return
        status = c_write(queue, buffer, 0_c_size_t, address_of(array), bytes_in(array))
        if (status == YOKE_SUCCESS) return
        call yoke_buffer_release(buffer)
        buffer = yoke_buffer()
    end function

    ! A buffer over the array itself, which must be a contiguous TARGET that outlives it.
    integer function yoke_buffer_wrap(runtime, array, buffer) result(status)
        type(yoke_runtime), intent(in) :: runtime
        type(*), target, intent(inout) :: array(..)
        type(yoke_buffer), intent(out) :: buffer
        status = check_contiguous(array)
        if (status /= YOKE_SUCCESS) return
        status = c_buffer_wrap(runtime, c_null_ptr, address_of(array), bytes_in(array), buffer)
    end function

    ! Offsets are bytes.
    integer function yoke_write(queue, buffer, array, offset) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_buffer), intent(in) :: buffer
        type(*), contiguous, target, intent(in) :: array(..)
        integer(c_size_t), optional, intent(in) :: offset
        status = c_write(queue, buffer, size_or_zero(offset), address_of(array), bytes_in(array))
    end function

    integer function yoke_read(queue, buffer, array, offset) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_buffer), intent(in) :: buffer
        type(*), contiguous, target, intent(inout) :: array(..)
        integer(c_size_t), optional, intent(in) :: offset
        status = c_read(queue, buffer, size_or_zero(offset), address_of(array), bytes_in(array))
    end function

    ! The array must be a contiguous TARGET, and is in use until the command completes.
    integer function yoke_write_async(queue, buffer, array, offset, wait, event) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_buffer), intent(in) :: buffer
        type(*), target, intent(inout) :: array(..)
        integer(c_size_t), optional, intent(in) :: offset
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = check_contiguous(array)
        if (status /= YOKE_SUCCESS) return
        status = c_write_async(queue, buffer, size_or_zero(offset), address_of(array), &
                               bytes_in(array), command_options(copy, wait, event))
    end function

    integer function yoke_read_async(queue, buffer, array, offset, wait, event) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_buffer), intent(in) :: buffer
        type(*), target, intent(inout) :: array(..)
        integer(c_size_t), optional, intent(in) :: offset
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = check_contiguous(array)
        if (status /= YOKE_SUCCESS) return
        status = c_read_async(queue, buffer, size_or_zero(offset), address_of(array), &
                              bytes_in(array), command_options(copy, wait, event))
    end function

    ! Fills `size` bytes with a scalar or a short array.
    integer function yoke_fill(queue, to, pattern, size, wait, event) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_location), intent(in) :: to
        type(*), contiguous, target, intent(in) :: pattern(..)
        integer(c_size_t), intent(in) :: size
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_fill(queue, to, address_of(pattern), bytes_in(pattern), size, &
                        command_options(copy, wait, event))
    end function

    integer function yoke_copy(queue, to, from, size, wait, event) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_location), intent(in) :: to, from
        integer(c_size_t), intent(in) :: size
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_copy(queue, to, from, size, command_options(copy, wait, event))
    end function

    integer function yoke_copy_region(queue, to, from, row_size, rows, slices, wait, event) &
        result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_location), intent(in) :: to, from
        integer(c_size_t), intent(in) :: row_size, rows, slices
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_copy_region(queue, to, from, row_size, rows, slices, &
            command_options(copy, wait, event))
    end function
end module
