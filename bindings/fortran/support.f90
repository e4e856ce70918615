! Between Fortran's strings, arrays and optional arguments and C's. Not part of the API, except
! what the module `yoke` passes on.
module yoke_support
    use yoke_constants
    use yoke_types
    implicit none

    ! C copies of the strings that one call is given. They end with the variable.
    type :: c_string
        character(kind=c_char), allocatable :: bytes(:)
    end type

    interface
        pure integer(c_size_t) function c_length(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function

        ! An assumed-rank array arrives in C as its descriptor, which the standard says starts with
        ! the address and the size of an element.
        type(c_ptr) function copy_descriptor(to, array, size) bind(c, name='memcpy')
            import
            integer(c_size_t), intent(out) :: to(2)
            type(*), intent(in) :: array(..)
            integer(c_size_t), value :: size
        end function

        type(c_ptr) function c_last_error() bind(c, name='yoke_last_error')
            import
        end function

        integer(c_int) function c_fail(status, message) bind(c, name='yoke_fail_text')
            import
            integer(c_int), value :: status
            character(kind=c_char), intent(in) :: message(*)
        end function
    end interface

contains

    ! A C string as a Fortran one; NULL is empty.
    function yoke_string(text) result(string)
        type(c_ptr), intent(in) :: text
        character(:), allocatable :: string
        character(kind=c_char), pointer :: bytes(:)
        if (.not. c_associated(text)) then
            string = ''
            return
        end if
        call c_f_pointer(text, bytes, [c_length(text)])
        allocate (character(size(bytes)) :: string)
        if (size(bytes) > 0) string = transfer(bytes, string)
    end function

    function yoke_last_error() result(message)
        character(:), allocatable :: message
        message = yoke_string(c_last_error())
    end function

    ! Sets this thread's message and returns `status`.
    integer function yoke_fail(status, message)
        integer, intent(in) :: status
        character(*), intent(in) :: message
        yoke_fail = c_fail(status, trim(message)//c_null_char)
    end function

    ! Stops the program, with Yoke's message, if `status` is a failure.
    subroutine yoke_check(status)
        use, intrinsic :: iso_fortran_env, only: error_unit
        integer, intent(in) :: status
        if (status == YOKE_SUCCESS) return
        write (error_unit, '(2a)') 'yoke: ', yoke_last_error()
        error stop 1
    end subroutine

    ! The text without its padding, kept in `copy`; NULL if it is absent or blank.
    type(c_ptr) function to_c(copy, text)
        type(c_string), target, intent(inout) :: copy
        character(*), optional, intent(in) :: text
        to_c = c_null_ptr
        if (.not. present(text)) return
        if (len_trim(text) == 0) return
        copy%bytes = transfer(trim(text)//c_null_char, c_null_char, len_trim(text) + 1)
        to_c = c_loc(copy%bytes)
    end function

    integer(c_size_t) function bytes_in(array)
        type(*), intent(in) :: array(..)
        integer(c_size_t) :: start(2)
        type(c_ptr) :: ignored
        ignored = copy_descriptor(start, array, c_sizeof(start))
        bytes_in = start(2) * size(array, kind=c_size_t)
    end function

    type(c_ptr) function address_of(array)
        type(*), target, intent(in) :: array(..)
        address_of = c_null_ptr
        if (size(array, kind=c_size_t) > 0) address_of = c_loc(array)
    end function

    ! For memory that is still in use after the call, where a temporary copy would not do.
    integer function check_contiguous(array) result(status)
        type(*), intent(in) :: array(..)
        status = YOKE_SUCCESS
        if (rank(array) == 0) return
        if (.not. is_contiguous(array)) &
            status = yoke_fail(YOKE_ERROR_ARGUMENT, 'the array is not contiguous')
    end function

    integer(c_size_t) function size_or_zero(given)
        integer(c_size_t), optional, intent(in) :: given
        size_or_zero = 0
        if (present(given)) size_or_zero = given
    end function

    integer function or_zero(given)
        integer, optional, intent(in) :: given
        or_zero = 0
        if (present(given)) or_zero = given
    end function

    ! The result points to `event`, and to `copy`, which gets the events without any gaps.
    function command_options(copy, wait, event) result(options)
        type(yoke_event), allocatable, target, intent(out) :: copy(:)
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target :: event
        type(yoke_command_options) :: options
        options%size = c_sizeof(options)
        if (present(event)) options%event = c_loc(event)
        if (.not. present(wait)) return
        allocate (copy, source=wait)
        options%wait_count = size(copy)
        if (size(copy) > 0) options%wait = c_loc(copy)
    end function

    ! Holds what a yoke_program_options points to.
    subroutine fill_program_options(options, strings, addresses, name, defines, &
                                    include_directories, language, math, build_options)
        type(yoke_program_options), intent(out) :: options
        type(c_string), allocatable, target, intent(out) :: strings(:)
        type(c_ptr), allocatable, target, intent(out) :: addresses(:)
        character(*), optional, intent(in) :: name, defines(:), include_directories(:)
        character(*), optional, intent(in) :: build_options
        integer, optional, intent(in) :: language, math
        integer(c_size_t) :: i, folders
        options%size = c_sizeof(options)
        options%language = or_zero(language)
        options%math = or_zero(math)
        if (present(defines)) options%define_count = size(defines)
        if (present(include_directories)) &
            options%include_directory_count = size(include_directories)
        folders = options%define_count
        allocate (strings(-1:folders + options%include_directory_count))
        allocate (addresses(folders + options%include_directory_count + 1))
        options%name = to_c(strings(0), name)
        options%build_options = to_c(strings(-1), build_options)
        do i = 1, options%define_count
            addresses(i) = to_c(strings(i), defines(i))
        end do
        do i = 1, options%include_directory_count
            addresses(folders + i) = to_c(strings(folders + i), include_directories(i))
        end do
        options%defines = c_loc(addresses(1))
        options%include_directories = c_loc(addresses(folders + 1))
    end subroutine

    ! To C, no devices mean the default ones. So an empty list becomes one device that is missing,
    ! which a collective call refuses on every rank.
    subroutine give_devices(options, devices)
        type(yoke_queue_options), intent(inout) :: options
        type(yoke_device), target, intent(in) :: devices(:)
        options%device_count = max(size(devices), 1)
        if (size(devices) > 0) options%devices = c_loc(devices(1))
    end subroutine

    function bind_options(copy, selector, flags, devices_per_rank) result(options)
        type(c_string), target, intent(inout) :: copy
        character(*), optional, intent(in) :: selector
        integer, optional, intent(in) :: flags, devices_per_rank
        type(yoke_bind_options) :: options
        options%size = c_sizeof(options)
        options%selector = to_c(copy, selector)
        options%flags = or_zero(flags)
        options%devices_per_rank = or_zero(devices_per_rank)
    end function

    subroutine read_binding(address, binding)
        type(c_ptr), intent(in) :: address
        type(yoke_rank_binding), optional, intent(out) :: binding
        type(yoke_binding), pointer :: given
        type(yoke_device), pointer :: devices(:)
        if (.not. (present(binding) .and. c_associated(address))) return
        call c_f_pointer(address, given)
        call c_f_pointer(given%devices, devices, [given%device_count])
        binding%local_rank = given%local_rank
        binding%local_size = given%local_size
        binding%ranks_per_device = given%ranks_per_device
        binding%pinned = given%pinned
        binding%local = given%local
        binding%devices = devices
        binding%source = yoke_string(given%source)
        binding%cpus = yoke_string(given%cpus)
        binding%numa_nodes = yoke_string(given%numa_nodes)
        binding%network = yoke_string(given%network)
        binding%reason = yoke_string(given%reason)
    end subroutine
end module
