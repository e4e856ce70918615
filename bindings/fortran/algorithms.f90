! Reductions, scans, sorting, compaction and gathering.
module yoke_algorithms
    use yoke_support
    implicit none
    private
    public :: yoke_reduce, yoke_reduce_to_host, yoke_dot, yoke_dot_to_host, yoke_scan_inclusive
    public :: yoke_scan_exclusive, yoke_sort, yoke_sort_pairs, yoke_compact, yoke_gather

    interface
        integer(c_int) function c_reduce_to_host(queue, operation, to, items) &
            bind(c, name='yoke_reduce_to_host')
            import
            type(yoke_queue), value :: queue
            integer(c_int), value :: operation
            type(c_ptr), value :: to
            type(yoke_array), value :: items
        end function

        integer(c_int) function c_dot_to_host(queue, to, x, y) bind(c, name='yoke_dot_to_host')
            import
            type(yoke_queue), value :: queue
            type(c_ptr), value :: to
            type(yoke_array), value :: x, y
        end function

        integer(c_int) function c_sort(queue, keys, order, options) bind(c, name='yoke_sort')
            import
            type(yoke_queue), value :: queue
            type(yoke_array), value :: keys
            type(yoke_sort_options), intent(in) :: order
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_sort_pairs(queue, keys, values, order, options) &
            bind(c, name='yoke_sort_pairs')
            import
            type(yoke_queue), value :: queue
            type(yoke_array), value :: keys, values
            type(yoke_sort_options), intent(in) :: order
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_reduce(queue, operation, to, items, options) &
            bind(c, name='yoke_reduce')
            import
            type(yoke_queue), value :: queue
            integer(c_int), value :: operation
            type(yoke_location), value :: to
            type(yoke_array), value :: items
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_dot(queue, to, x, y, options) bind(c, name='yoke_dot')
            import
            type(yoke_queue), value :: queue
            type(yoke_location), value :: to
            type(yoke_array), value :: x, y
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_scan_inclusive(queue, operation, to, from, options) &
            bind(c, name='yoke_scan_inclusive')
            import
            type(yoke_queue), value :: queue
            integer(c_int), value :: operation
            type(yoke_array), value :: to, from
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_scan_exclusive(queue, operation, to, from, options) &
            bind(c, name='yoke_scan_exclusive')
            import
            type(yoke_queue), value :: queue
            integer(c_int), value :: operation
            type(yoke_array), value :: to, from
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_compact(queue, to, kept, from, flags, options) &
            bind(c, name='yoke_compact')
            import
            type(yoke_queue), value :: queue
            type(yoke_array), value :: to
            type(yoke_location), value :: kept
            type(yoke_array), value :: from, flags
            type(yoke_command_options), intent(in) :: options
        end function

        integer(c_int) function c_gather(queue, to, from, indices, options) &
            bind(c, name='yoke_gather')
            import
            type(yoke_queue), value :: queue
            type(yoke_array), value :: to, from, indices
            type(yoke_command_options), intent(in) :: options
        end function
    end interface

contains

    integer function check_result(to, size) result(status)
        type(*), intent(in) :: to(..)
        integer(c_size_t), intent(in) :: size
        status = YOKE_SUCCESS
        if (bytes_in(to) == size) then
            if (rank(to) == 0) return
        end if
        status = yoke_fail(YOKE_ERROR_ARGUMENT, 'the result must be a scalar of the items'' '// &
                           'type, or a yoke_extremum for an operation with an index')
    end function

    integer function yoke_reduce_to_host(queue, operation, to, items) result(status)
        type(yoke_queue), intent(in) :: queue
        integer, intent(in) :: operation
        type(*), target, intent(inout) :: to(..)
        type(yoke_array), intent(in) :: items
        type(yoke_extremum) :: extremum
        status = check_result(to, merge(c_sizeof(extremum), items%item_size, &
                                        operation >= YOKE_MIN_AND_INDEX))
        if (status == YOKE_SUCCESS) status = c_reduce_to_host(queue, operation, c_loc(to), items)
    end function

    integer function yoke_dot_to_host(queue, to, x, y) result(status)
        type(yoke_queue), intent(in) :: queue
        type(*), target, intent(inout) :: to(..)
        type(yoke_array), intent(in) :: x, y
        status = check_result(to, x%item_size)
        if (status == YOKE_SUCCESS) status = c_dot_to_host(queue, c_loc(to), x, y)
    end function

    type(yoke_sort_options) function order_of(descending, first_bit, end_bit) result(order)
        logical, optional, intent(in) :: descending
        integer, optional, intent(in) :: first_bit, end_bit
        order = yoke_sort_options(c_sizeof(order), or_zero(first_bit), or_zero(end_bit))
        if (present(descending)) order%descending = merge(1, 0, descending)
    end function

    integer function yoke_sort(queue, keys, descending, first_bit, end_bit, wait, event) &
        result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_array), intent(in) :: keys
        logical, optional, intent(in) :: descending
        integer, optional, intent(in) :: first_bit, end_bit
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_sort(queue, keys, order_of(descending, first_bit, end_bit), &
                        command_options(copy, wait, event))
    end function

    integer function yoke_sort_pairs(queue, keys, values, descending, first_bit, end_bit, wait, &
                                     event) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_array), intent(in) :: keys, values
        logical, optional, intent(in) :: descending
        integer, optional, intent(in) :: first_bit, end_bit
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_sort_pairs(queue, keys, values, order_of(descending, first_bit, end_bit), &
                              command_options(copy, wait, event))
    end function

    integer function yoke_reduce(queue, operation, to, items, wait, event) result(status)
        type(yoke_queue), intent(in) :: queue
        integer, intent(in) :: operation
        type(yoke_location), intent(in) :: to
        type(yoke_array), intent(in) :: items
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_reduce(queue, operation, to, items, command_options(copy, wait, event))
    end function

    integer function yoke_dot(queue, to, x, y, wait, event) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_location), intent(in) :: to
        type(yoke_array), intent(in) :: x, y
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_dot(queue, to, x, y, command_options(copy, wait, event))
    end function

    integer function yoke_scan_inclusive(queue, operation, to, from, wait, event) result(status)
        type(yoke_queue), intent(in) :: queue
        integer, intent(in) :: operation
        type(yoke_array), intent(in) :: to, from
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_scan_inclusive(queue, operation, to, from, command_options(copy, wait, event))
    end function

    integer function yoke_scan_exclusive(queue, operation, to, from, wait, event) result(status)
        type(yoke_queue), intent(in) :: queue
        integer, intent(in) :: operation
        type(yoke_array), intent(in) :: to, from
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_scan_exclusive(queue, operation, to, from, command_options(copy, wait, event))
    end function

    integer function yoke_compact(queue, to, kept, from, flags, wait, event) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_array), intent(in) :: to
        type(yoke_location), intent(in) :: kept
        type(yoke_array), intent(in) :: from, flags
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_compact(queue, to, kept, from, flags, command_options(copy, wait, event))
    end function

    ! The indices count from 0.
    integer function yoke_gather(queue, to, from, indices, wait, event) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_array), intent(in) :: to, from, indices
        type(yoke_event), optional, intent(in) :: wait(:)
        type(yoke_event), optional, target, intent(out) :: event
        type(yoke_event), allocatable, target :: copy(:)
        status = c_gather(queue, to, from, indices, command_options(copy, wait, event))
    end function
end module
