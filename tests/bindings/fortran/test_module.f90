program test_module
    use yoke
    use checks
    implicit none
    type(yoke_runtime) :: runtime
    type(yoke_queue) :: queue
    type(yoke_kernel) :: mix

    call yoke_check(yoke_open(runtime, local_rank=1, local_size=4))
    call yoke_check(yoke_queue_create(runtime, queue, 'host   '))
    call devices_and_binding()
    call arrays()
    call launches()
    call explanations()
    call events_and_replay()
    call algorithms()
    call yoke_check(yoke_close(runtime))
    call finish()

contains

    subroutine devices_and_binding()
        type(yoke_device), allocatable :: devices(:)
        type(yoke_device_properties) :: properties
        type(yoke_rank_binding) :: binding
        character(:), allocatable :: text
        integer(c_int64_t) :: bytes
        logical :: flag
        call yoke_check(yoke_select(runtime, devices, 'sim:1,3'))
        text = yoke_device_id(devices(2))
        call check('a selector gives its devices', size(devices) == 2 .and. text == 'sim:3')
        properties = yoke_device_get_properties(devices(2))
        call yoke_check(yoke_device_get(devices(2), 'global_mem_size', bytes))
        call yoke_check(yoke_device_get(devices(2), 'fp64', flag))
        call yoke_check(yoke_device_get(devices(2), 'pci_address', text))
        call check('properties come by name', &
                   bytes == 2**30 .and. flag .and. text == '00a0:01:00.0')
        text = yoke_string(properties%pci_address)
        call check('properties come as a struct', text == '00a0:01:00.0' .and. &
                   properties%backend == YOKE_BACKEND_SIM .and. logical(properties%fp64))
        call check_fails('no match is an error', yoke_select(runtime, devices, 'sim:9'), &
                         YOKE_ERROR_NOT_FOUND, 'sim:9')
        call yoke_check(yoke_bind(runtime, binding, selector='sim:*'))
        text = yoke_device_id(binding%devices(1))
        call check('a rank is bound', binding%local_rank == 1 .and. text == 'sim:2' .and. &
                   binding%ranks_per_device == 1 .and. len(binding%reason) > 0)
    end subroutine

    subroutine arrays()
        real(c_double), target :: grid(3, 4), copy(3, 4)
        type(yoke_buffer) :: buffer, wrapped
        type(yoke_event) :: done
        integer :: i
        grid = reshape([(real(i, c_double), i=1, 12)], shape(grid))
        copy = 0
        call yoke_check(yoke_buffer_from(queue, grid, buffer))
        call check('a buffer has its array''s size', yoke_buffer_size(buffer) == 96)
        call yoke_check(yoke_write(queue, buffer, grid(2, :), offset=8_c_size_t))
        call yoke_check(yoke_read(queue, buffer, copy(3, :)))
        call check('sections with gaps are written and read', &
                   all(copy(3, :) == [1, 2, 5, 8]) .and. all(copy(:2, :) == 0))
        call check_fails('an array that is too large is refused', &
                         yoke_read(queue, buffer, copy, offset=8_c_size_t), &
                         YOKE_ERROR_ARGUMENT, '96')
        call check_fails('a section with gaps is not wrapped', &
                         yoke_buffer_wrap(runtime, grid(2, :), wrapped), YOKE_ERROR_ARGUMENT, &
                         'not contiguous')
        call yoke_check(yoke_buffer_wrap(runtime, grid(:, 2:3), wrapped))
        call yoke_check(yoke_fill(queue, yoke_in_buffer(wrapped), -1.0_c_double, 48_c_size_t))
        call yoke_check(yoke_copy(queue, yoke_in_buffer(buffer), yoke_in_buffer(wrapped), &
                                  8_c_size_t))
        call yoke_buffer_release(wrapped)
        call check('a wrapped array gets the results', &
                   all(grid(:, 2:3) == -1) .and. grid(1, 4) == 10)
        call yoke_check(yoke_read_async(queue, buffer, copy, event=done))
        call yoke_check(yoke_event_wait(done))
        call check('an array is read in the background', copy(1, 1) == -1 .and. copy(3, 4) == 12)
    end subroutine

    subroutine launches()
        type, bind(c) :: pair
            integer(c_int) :: a, b
        end type
        character(*), parameter :: source = 'typedef struct { int a, b; } pair;'// &
            'kernel void mix(global long *to, char c, short s, int i, long l, float f,'// &
            '                double d, pair p) {'// &
            '    to[get_global_id(1) * 2 + get_global_id(0)] += SCALE * (c + s + i + l + p.b) +'// &
            '                                                   (long)(f * d); }'
        type(yoke_program) :: program
        type(yoke_buffer) :: buffer
        integer(c_int64_t) :: values(2, 3)
        type(pair), target :: both
        both = pair(0, 7)
        call yoke_check(yoke_program_create(runtime, source, program, &
                                            defines=['UNUSED   ', 'SCALE=TWO'], &
                                            build_options='-cl-mad-enable -D TWO=2'))
        call yoke_check(yoke_kernel_create(program, 'mix', mix))
        call yoke_check(yoke_buffer_create(runtime, c_sizeof(values), buffer))
        call yoke_check(yoke_launch(queue, mix, yoke_range2(2, 2), &
                                    [yoke_updates(buffer), yoke_scalar(-1_c_int8_t), &
                                     yoke_scalar(-300_c_int16_t), yoke_scalar(70000), &
                                     yoke_scalar(2_c_int64_t**40), yoke_scalar(1.5), &
                                     yoke_scalar(4.0_c_double), yoke_value(both)]))
        call yoke_check(yoke_read(queue, buffer, values))
        call check('every kind of argument arrives', all(values(:, 3) == 0) .and. &
                   all(values(:, :2) == 2 * (69706 + 2_c_int64_t**40) + 6))
        call check_fails('a wrong number of arguments is refused', &
                         yoke_launch(queue, mix, yoke_range1(1), [yoke_updates(buffer)]), &
                         YOKE_ERROR_ARGUMENT, 'mix')
    end subroutine

    subroutine explanations()
        type(yoke_device), allocatable :: devices(:)
        type(yoke_kernel_explanation) :: seen
        call yoke_check(yoke_select(runtime, devices, 'host'))
        call yoke_check(yoke_kernel_explain(mix, devices(1), seen))
        call check('a kernel is explained', seen%known .and. size(seen%writes) == 8 .and. &
                   seen%writes(1) == YOKE_REACH_BOUNDED .and. seen%reads(2) == YOKE_REACH_NONE .and. &
                   index(seen%text, 'writes to[2 * id1 + id0]') > 0)
    end subroutine

    subroutine events_and_replay()
        type(yoke_buffer) :: from, to
        type(yoke_event) :: gate, done
        type(yoke_recording) :: recording
        integer :: value
        logical :: complete
        call yoke_check(yoke_buffer_from(queue, [5], from))
        call yoke_check(yoke_buffer_from(queue, [6], to))
        call yoke_check(yoke_record_begin(queue))
        call yoke_check(yoke_copy(queue, yoke_in_buffer(to), yoke_in_buffer(from), 4_c_size_t))
        call yoke_check(yoke_record_end(queue, recording))
        call yoke_check(yoke_recording_swap_buffers(recording, from, to))
        call yoke_check(yoke_event_create(runtime, gate))
        call yoke_check(yoke_replay(recording, wait=[gate], event=done))
        call yoke_check(yoke_event_test(done, complete))
        call check('a command waits for its events', .not. complete)
        call yoke_check(yoke_event_complete(gate, YOKE_SUCCESS))
        call yoke_check(yoke_read(queue, from, value))
        call check('a recording is changed and replayed', value == 6)
    end subroutine

    subroutine algorithms()
        type(yoke_buffer) :: key_buffer, index_buffer, out_buffer
        type(yoke_array) :: keys, indices, out
        type(yoke_extremum) :: largest
        integer :: values(4), total
        integer(c_int64_t) :: wide
        call yoke_check(yoke_buffer_from(queue, [30, 10, 40, 20], key_buffer))
        call yoke_check(yoke_buffer_from(queue, [0, 1, 2, 3], index_buffer))
        call yoke_check(yoke_buffer_create(runtime, c_sizeof(values), out_buffer))
        keys = yoke_array_of(key_buffer, YOKE_TYPE_INT, 4)
        indices = yoke_array_of(index_buffer, YOKE_TYPE_INT, 4)
        out = yoke_array_of(out_buffer, YOKE_TYPE_INT, 4)
        call yoke_check(yoke_reduce_to_host(queue, YOKE_MAX_AND_INDEX, largest, keys))
        call check('reduce', transfer(largest%value, 0) == 40 .and. largest%index == 2)
        call check_fails('a result of the wrong size is refused', &
                         yoke_reduce_to_host(queue, YOKE_SUM, wide, keys), &
                         YOKE_ERROR_ARGUMENT, 'scalar')
        call yoke_check(yoke_dot_to_host(queue, total, keys, indices))
        call check('dot', total == 150)
        call yoke_check(yoke_scan_exclusive(queue, YOKE_SUM, out, keys))
        call yoke_check(yoke_read(queue, out_buffer, values))
        call check('scan', all(values == [0, 30, 40, 80]))
        call yoke_check(yoke_sort_pairs(queue, keys, indices, descending=.true.))
        call yoke_check(yoke_gather(queue, out, keys, indices))
        call yoke_check(yoke_read(queue, out_buffer, values))
        call check('sort and gather', all(values == [20, 40, 10, 30]))
        call yoke_check(yoke_compact(queue, out, yoke_at_pointer(c_null_ptr), keys, indices))
        call yoke_check(yoke_read(queue, out_buffer, values))
        call check('compact', all(values(:3) == [40, 20, 10]))
    end subroutine
end program
