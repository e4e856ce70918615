! A rank's share on a job's queue. To these calls any other queue is a job of one rank.
module yoke_job
    use yoke_support
    implicit none
    private
    public :: yoke_queue_rank, yoke_queue_rank_count, yoke_queue_share, yoke_buffer_share
    public :: yoke_read_share, yoke_write_share

    interface
        pure integer(c_int) function yoke_queue_rank(queue) bind(c)
            import
            type(yoke_queue), value :: queue
        end function

        pure integer(c_int) function yoke_queue_rank_count(queue) bind(c)
            import
            type(yoke_queue), value :: queue
        end function

        ! `first` counts from 0.
        subroutine yoke_queue_share(queue, count, first, own_count) bind(c)
            import
            type(yoke_queue), value :: queue
            integer(c_size_t), value :: count
            integer(c_size_t), intent(out) :: first, own_count
        end subroutine

        integer(c_int) function yoke_buffer_share(queue, buffer, from, offset, size) bind(c)
            import
            type(yoke_queue), value :: queue
            type(yoke_buffer), value :: buffer
            integer(c_size_t), value :: from
            integer(c_size_t), intent(out) :: offset, size
        end function

        integer(c_int) function c_read_share(queue, buffer, offset, destination, size) &
            bind(c, name='yoke_read_share')
            import
            type(yoke_queue), value :: queue
            type(yoke_buffer), value :: buffer
            integer(c_size_t), value :: offset
            type(c_ptr), value :: destination
            integer(c_size_t), value :: size
        end function

        integer(c_int) function c_write_share(queue, buffer, offset, source, size) &
            bind(c, name='yoke_write_share')
            import
            type(yoke_queue), value :: queue
            type(yoke_buffer), value :: buffer
            integer(c_size_t), value :: offset
            type(c_ptr), value :: source
            integer(c_size_t), value :: size
        end function
    end interface

contains

    ! Offsets are bytes.
    integer function yoke_read_share(queue, buffer, array, offset) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_buffer), intent(in) :: buffer
        type(*), contiguous, target, intent(inout) :: array(..)
        integer(c_size_t), intent(in) :: offset
        status = c_read_share(queue, buffer, offset, address_of(array), bytes_in(array))
    end function

    integer function yoke_write_share(queue, buffer, array, offset) result(status)
        type(yoke_queue), intent(in) :: queue
        type(yoke_buffer), intent(in) :: buffer
        type(*), contiguous, target, intent(in) :: array(..)
        integer(c_size_t), intent(in) :: offset
        status = c_write_share(queue, buffer, offset, address_of(array), bytes_in(array))
    end function
end module
