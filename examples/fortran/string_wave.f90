! A plucked string, by leapfrog steps that are recorded once and replayed. After one period it must
! be back where it started.
!     gfortran string_wave.f90 $(pkg-config --cflags --libs yoke-fortran)
program string_wave
    use yoke
    implicit none

    integer, parameter :: n = 1000 ! Intervals; the two ends are fixed.
    real, parameter :: pi = acos(-1.0), courant = 0.5
    character(*), parameter :: source = &
        'kernel void leap(float c2, global const float *now, global float *other) {'// &
        '    size_t i = get_global_id(0);'// &
        '    other[i] = 2 * now[i] - other[i] + c2 * (now[i - 1] - 2 * now[i] + now[i + 1]);'// &
        '}'

    type(yoke_runtime) :: runtime
    type(yoke_queue) :: queue
    type(yoke_program) :: program
    type(yoke_kernel) :: leap
    type(yoke_buffer) :: even, odd
    type(yoke_recording) :: two_steps
    type(yoke_device), allocatable :: devices(:)
    character(:), allocatable :: name
    real :: plucked(0:n), final(0:n), lowest
    integer :: i

    call yoke_check(yoke_open(runtime))
    call yoke_check(yoke_queue_create(runtime, queue)) ! Or with selector='cuda:0'.
    allocate (devices, source=yoke_queue_devices(queue))
    call yoke_check(yoke_device_get(devices(1), 'name', name))
    print '(4a)', 'On ', yoke_device_id(devices(1)), ': ', name

    plucked = [(sin(pi * real(i) / n), i=0, n)]
    call yoke_check(yoke_program_create(runtime, source, program))
    call yoke_check(yoke_kernel_create(program, 'leap', leap))
    call yoke_check(yoke_buffer_from(queue, plucked, even))
    call yoke_check(yoke_buffer_from(queue, plucked * cos(pi * courant / n), odd))

    call yoke_check(yoke_record_begin(queue))
    call step(even, odd)
    call step(odd, even)
    call yoke_check(yoke_record_end(queue, two_steps))

    call advance_half_a_period()
    call yoke_check(yoke_reduce_to_host(queue, YOKE_MIN, lowest, &
                                        yoke_array_of(even, YOKE_TYPE_FLOAT, n + 1)))
    print '(a, f7.4)', 'After half a period the middle is at ', lowest
    call advance_half_a_period()
    call yoke_check(yoke_read(queue, even, final))
    call yoke_check(yoke_close(runtime))
    deallocate (devices, name)

    print '(a, es8.1)', 'After one period the largest difference is', maxval(abs(final - plucked))
    if (.not. (abs(lowest + 1) < 1e-2 .and. all(abs(final - plucked) < 1e-2))) error stop 'WRONG'

contains

    subroutine step(now, other)
        type(yoke_buffer), intent(in) :: now, other
        call yoke_check(yoke_launch(queue, leap, yoke_with_offset(yoke_range1(n - 1), 1, 0, 0), &
                                    [yoke_scalar(courant**2), yoke_uses(now), &
                                     yoke_uses(other)]))
    end subroutine

    subroutine advance_half_a_period()
        integer :: pair
        do pair = 1, nint(n / courant) / 2
            call yoke_check(yoke_replay(two_steps))
        end do
    end subroutine
end program
