! The runtime, its devices and their properties, and binding ranks to them.
module yoke_devices
    use yoke_support
    implicit none
    private
    public :: yoke_close, yoke_time, yoke_device_wait, yoke_device_free_memory, yoke_counter_read
    public :: yoke_open, yoke_select, yoke_device_id, yoke_device_get_properties, yoke_device_get
    public :: yoke_bind, yoke_version, yoke_status_name

    ! Any property by name, into an integer(c_int64_t), a logical, or an allocatable string or list.
    interface yoke_device_get
        module procedure get_integer, get_logical, get_string, get_list
    end interface

    interface
        integer(c_int) function yoke_close(runtime) bind(c)
            import
            type(yoke_runtime), value :: runtime
        end function

        real(c_double) function yoke_time(runtime) bind(c)
            import
            type(yoke_runtime), value :: runtime
        end function

        integer(c_int) function yoke_device_wait(device) bind(c)
            import
            type(yoke_device), value :: device
        end function

        integer(c_int) function yoke_device_free_memory(device, bytes) bind(c)
            import
            type(yoke_device), value :: device
            integer(c_int64_t), intent(out) :: bytes
        end function

        integer(c_int) function yoke_counter_read(runtime, device, counter, value) bind(c)
            import
            type(yoke_runtime), value :: runtime
            type(yoke_device), value :: device
            integer(c_int), value :: counter
            integer(c_int64_t), intent(out) :: value
        end function

        integer(c_int) function c_open(options, runtime) bind(c, name='yoke_open')
            import
            type(yoke_options), intent(in) :: options
            type(yoke_runtime), intent(out) :: runtime
        end function

        type(c_ptr) function c_version() bind(c, name='yoke_version')
            import
        end function

        type(c_ptr) function c_status_name(status) bind(c, name='yoke_status_name')
            import
            integer(c_int), value :: status
        end function

        integer(c_int) function c_select(runtime, selector, devices, capacity, count) &
            bind(c, name='yoke_select')
            import
            type(yoke_runtime), value :: runtime
            type(c_ptr), value :: selector
            type(yoke_device), intent(inout) :: devices(*)
            integer(c_size_t), value :: capacity
            integer(c_size_t), intent(out) :: count
        end function

        type(c_ptr) function c_device_id(device) bind(c, name='yoke_device_id')
            import
            type(yoke_device), value :: device
        end function

        type(c_ptr) function c_device_get_properties(device) &
            bind(c, name='yoke_device_get_properties')
            import
            type(yoke_device), value :: device
        end function

        type(c_ptr) function c_device_target(device) bind(c, name='yoke_device_target')
            import
            type(yoke_device), value :: device
        end function

        integer(c_int) function c_target_get_integer(description, name, value) &
            bind(c, name='yoke_target_get_integer')
            import
            type(c_ptr), value :: description
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int64_t), intent(out) :: value
        end function

        integer(c_int) function c_target_get_boolean(description, name, value) &
            bind(c, name='yoke_target_get_boolean')
            import
            type(c_ptr), value :: description
            character(kind=c_char), intent(in) :: name(*)
            logical(c_bool), intent(out) :: value
        end function

        integer(c_int) function c_target_get_string(description, name, value) &
            bind(c, name='yoke_target_get_string')
            import
            type(c_ptr), value :: description
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr), intent(out) :: value
        end function

        integer(c_int) function c_target_get_list(description, name, values, capacity, count) &
            bind(c, name='yoke_target_get_list')
            import
            type(c_ptr), value :: description
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int64_t), intent(inout) :: values(*)
            integer(c_size_t), value :: capacity
            integer(c_size_t), intent(out) :: count
        end function

        integer(c_int) function c_bind(runtime, options, binding) bind(c, name='yoke_bind')
            import
            type(yoke_runtime), value :: runtime
            type(yoke_bind_options), intent(in) :: options
            type(c_ptr), intent(out) :: binding
        end function
    end interface

contains

    integer function yoke_open(runtime, flags, tuning, cache_directory, sim_file, trace_file, &
                               local_rank, local_size) result(status)
        type(yoke_runtime), intent(out) :: runtime
        integer, optional, intent(in) :: flags, tuning, local_rank, local_size
        character(*), optional, intent(in) :: cache_directory, sim_file, trace_file
        type(yoke_options) :: options
        type(c_string), target :: copies(3)
        options%size = c_sizeof(options)
        options%flags = or_zero(flags)
        options%tuning = or_zero(tuning)
        options%cache_directory = to_c(copies(1), cache_directory)
        options%sim_file = to_c(copies(2), sim_file)
        options%trace_file = to_c(copies(3), trace_file)
        options%local_rank = or_zero(local_rank)
        options%local_size = or_zero(local_size)
        status = c_open(options, runtime)
    end function

    function yoke_version() result(version)
        character(:), allocatable :: version
        version = yoke_string(c_version())
    end function

    function yoke_status_name(status) result(name)
        integer, intent(in) :: status
        character(:), allocatable :: name
        name = yoke_string(c_status_name(status))
    end function

    ! After a failure `devices` is empty.
    integer function yoke_select(runtime, devices, selector) result(status)
        type(yoke_runtime), intent(in) :: runtime
        type(yoke_device), allocatable, intent(out) :: devices(:)
        character(*), optional, intent(in) :: selector
        type(c_string), target :: copy
        type(yoke_device) :: none(1)
        integer(c_size_t) :: count
        status = c_select(runtime, to_c(copy, selector), none, 0_c_size_t, count)
        allocate (devices(merge(count, 0_c_size_t, status == YOKE_SUCCESS)))
        if (status /= YOKE_SUCCESS) return
        status = c_select(runtime, to_c(copy, selector), devices, size(devices, kind=c_size_t), &
                          count)
    end function

    function yoke_device_id(device) result(id)
        type(yoke_device), intent(in) :: device
        character(:), allocatable :: id
        id = yoke_string(c_device_id(device))
    end function

    type(yoke_device_properties) function yoke_device_get_properties(device) result(properties)
        type(yoke_device), intent(in) :: device
        type(yoke_device_properties), pointer :: own
        properties = yoke_device_properties()
        if (.not. c_associated(device%handle)) return
        call c_f_pointer(c_device_get_properties(device), own)
        properties = own
    end function

    integer function get_integer(device, name, value) result(status)
        type(yoke_device), intent(in) :: device
        character(*), intent(in) :: name
        integer(c_int64_t), intent(out) :: value
        status = c_target_get_integer(c_device_target(device), trim(name)//c_null_char, value)
    end function

    integer function get_logical(device, name, value) result(status)
        type(yoke_device), intent(in) :: device
        character(*), intent(in) :: name
        logical, intent(out) :: value
        logical(c_bool) :: flag
        status = c_target_get_boolean(c_device_target(device), trim(name)//c_null_char, flag)
        value = .false.
        if (status == YOKE_SUCCESS) value = flag
    end function

    integer function get_string(device, name, value) result(status)
        type(yoke_device), intent(in) :: device
        character(*), intent(in) :: name
        character(:), allocatable, intent(out) :: value
        type(c_ptr) :: text
        status = c_target_get_string(c_device_target(device), trim(name)//c_null_char, text)
        value = ''
        if (status == YOKE_SUCCESS) value = yoke_string(text)
    end function

    integer function get_list(device, name, value) result(status)
        type(yoke_device), intent(in) :: device
        character(*), intent(in) :: name
        integer(c_int64_t), allocatable, intent(out) :: value(:)
        integer(c_int64_t) :: none(1)
        integer(c_size_t) :: count
        status = c_target_get_list(c_device_target(device), trim(name)//c_null_char, none, &
                                   0_c_size_t, count)
        allocate (value(merge(count, 0_c_size_t, status == YOKE_SUCCESS)))
        if (size(value) == 0) return
        status = c_target_get_list(c_device_target(device), trim(name)//c_null_char, value, &
                                   size(value, kind=c_size_t), count)
    end function

    integer function yoke_bind(runtime, binding, selector, flags, devices_per_rank, policy) &
        result(status)
        type(yoke_runtime), intent(in) :: runtime
        type(yoke_rank_binding), optional, intent(out) :: binding
        character(*), optional, intent(in) :: selector
        integer, optional, intent(in) :: flags, devices_per_rank, policy
        type(c_string), target :: copy
        type(yoke_bind_options) :: options
        type(c_ptr) :: address
        options = bind_options(copy, selector, flags, devices_per_rank)
        options%policy = or_zero(policy)
        status = c_bind(runtime, options, address)
        call read_binding(address, binding)
    end function
end module
