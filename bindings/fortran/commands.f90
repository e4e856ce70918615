! Queues, launches, events and replay.
module yoke_commands
    use yoke_support
    implicit none
    private
    public :: yoke_queue_release, yoke_queue_wait, yoke_queue_wait_for, yoke_queue_mark
    public :: yoke_event_wait, yoke_event_wait_for, yoke_event_duration, yoke_event_create
    public :: yoke_event_complete, yoke_event_release, yoke_record_begin, yoke_record_position
    public :: yoke_record_end, yoke_recording_set_argument, yoke_recording_set_range
    public :: yoke_recording_swap_buffers, yoke_recording_release, yoke_queue_create
    public :: yoke_queue_devices, yoke_launch, yoke_event_test, yoke_replay

    interface
        subroutine yoke_queue_release(queue) bind(c)
            import
            type(yoke_queue), value :: queue
        end subroutine

        integer(c_int) function yoke_queue_wait(queue) bind(c)
            import
            type(yoke_queue), value :: queue
        end function

        integer(c_int) function yoke_queue_wait_for(queue, timeout_seconds) bind(c)
            import
            type(yoke_queue), value :: queue
            real(c_double), value :: timeout_seconds
        end function

        integer(c_int) function yoke_queue_mark(queue, event) bind(c)
            import
            type(yoke_queue), value :: queue
            type(yoke_event), intent(out) :: event
        end function

        integer(c_int) function yoke_event_wait(event) bind(c)
            import
            type(yoke_event), value :: event
        end function

        integer(c_int) function yoke_event_wait_for(event, timeout_seconds) bind(c)
            import
            type(yoke_event), value :: event
            real(c_double), value :: timeout_seconds
        end function

        integer(c_int) function yoke_event_duration(event, seconds) bind(c)
            import
            type(yoke_event), value :: event
            real(c_double), intent(out) :: seconds
        end function

        integer(c_int) function yoke_event_create(runtime, event) bind(c)
            import
            type(yoke_runtime), value :: runtime
            type(yoke_event), intent(out) :: event
        end function

        integer(c_int) function yoke_event_complete(event, status) bind(c)
            import
            type(yoke_event), value :: event
            integer(c_int), value :: status
        end function

        subroutine yoke_event_release(event) bind(c)
            import
            type(yoke_event), value :: event
        end subroutine

        integer(c_int) function yoke_record_begin(queue) bind(c)
            import
            type(yoke_queue), value :: queue
        end function

        integer(c_size_t) function yoke_record_position(queue) bind(c)
            import
            type(yoke_queue), value :: queue
        end function

        integer(c_int) function yoke_record_end(queue, recording) bind(c)
            import
            type(yoke_queue), value :: queue
            type(yoke_recording), intent(out) :: recording
        end function

        integer(c_int) function yoke_recording_set_argument(recording, step, index, argument) &
            bind(c)
            import
            type(yoke_recording), value :: recording
            integer(c_size_t), value :: step, index
            type(yoke_argument), value :: argument
        end function

        integer(c_int) function yoke_recording_set_range(recording, step, range) bind(c)
            import
            type(yoke_recording), value :: recording
            integer(c_size_t), value :: step
            type(yoke_range), value :: range
        end function

        integer(c_int) function yoke_recording_swap_buffers(recording, first, second) bind(c)
            import
            type(yoke_recording), value :: recording
            type(yoke_buffer), value :: first, second
        end function

        subroutine yoke_recording_release(recording) bind(c)
            import
            type(yoke_recording), value :: recording
        end subroutine

        integer(c_int) function c_queue_create(runtime, selector, options, queue) &
            bind(c, name='yoke_queue_create')
            import
            type(yoke_runtime), value :: runtime
            type(c_ptr), value :: selector
            type(yoke_queue_options), intent(in) :: options
            type(yoke_queue), intent(out) :: queue
        end function

        integer(c_size_t) function c_queue_device_count(queue) &
            bind(c, name='yoke_queue_device_count')
            import
            type(yoke_queue), value :: queue
        end function

        type(yoke_device) function c_queue_device(queue, index) bind(c, name='yoke_queue_device')
            import
            type(yoke_queue), value :: queue
            integer(c_size_t), value :: index
        end function

        integer(c_int) function c_launch(queue, kernel, range, arguments, count, options) &
            bind(c, name='yoke_launch')
            import
            type(yoke_queue), value :: queue
            type(yoke_kernel), value :: kernel
            type(yoke_range), value :: range
            type(yoke_argument), intent(in) :: arguments(*)
            integer(c_size_t), value :: count
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_event_test(event, complete) bind(c, name='yoke_event_test')
            import
            type(yoke_event), value :: event
            logical(c_bool), intent(out) :: complete
        end function

        integer(c_int) function c_replay(recording, options) bind(c, name='yoke_replay')
            import
            type(yoke_recording), value :: recording
            type(yoke_command_options), intent(in) :: options
        end function
    end interface

contains

    integer function yoke_queue_create(runtime, queue, selector, devices) result(status)
        type(yoke_runtime), intent(in) :: runtime
        type(yoke_queue), intent(out) :: queue
        character(*), optional, intent(in) :: selector
        type(yoke_device), optional, contiguous, target, intent(in) :: devices(:)
        type(yoke_queue_options) :: options
        type(c_string), target :: copy
        options%size = c_sizeof(options)
        if (present(devices)) then
            if (size(devices) == 0) then
                status = yoke_fail(YOKE_ERROR_ARGUMENT, 'the list of devices is empty')
                return
            end if
            call give_devices(options, devices)
        end if
        status = c_queue_create(runtime, to_c(copy, selector), options, queue)
    end function

    function yoke_queue_devices(queue) result(devices)
        type(yoke_queue), intent(in) :: queue
        type(yoke_device), allocatable :: devices(:)
        integer(c_size_t) :: i
        allocate (devices(c_queue_device_count(queue)))
        do i = 1, size(devices)
            devices(i) = c_queue_device(queue, i - 1)
        end do
    end function

    integer function yoke_launch(queue, kernel, range, arguments, wait, event, flags, priority, &
                                 device) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_kernel), intent(in) :: kernel
        type(yoke_range), intent(in) :: range
        type(yoke_argument), contiguous, intent(in) :: arguments(:)
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        integer, optional, intent(in) :: flags, priority
        type(yoke_device), optional, intent(in) :: device
        type(yoke_event), allocatable, target :: copy(:)
        type(yoke_command_options) :: options
        options = command_options(copy, wait, event)
        options%flags = or_zero(flags)
        options%priority = or_zero(priority)
        if (present(device)) options%device = device%handle
        status = c_launch(queue, kernel, range, arguments, size(arguments, kind=c_size_t), options)
    end function

    integer function yoke_event_test(event, complete) result(status)
        type(yoke_event), intent(in) :: event
        logical, intent(out) :: complete
        logical(c_bool) :: flag
        status = c_event_test(event, flag)
        complete = flag
    end function

    integer function yoke_replay(recording, wait, event) result(status)
        type(yoke_recording), intent(in) :: recording
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_replay(recording, command_options(copy, wait, event))
    end function
end module
