! Ranges, arguments, locations and arrays: the plain values that C makes with inline functions.
module yoke_values
    use yoke_support
    implicit none
    private
    public :: yoke_range1, yoke_range2, yoke_range3, yoke_with_offset, yoke_with_group
    public :: yoke_scalar, yoke_value, yoke_local, yoke_pointer
    public :: yoke_uses, yoke_reads, yoke_updates, yoke_overwrites, yoke_part, yoke_sliced
    public :: yoke_in_buffer, yoke_at_pointer, yoke_pitched
    public :: yoke_array_of, yoke_records_of, yoke_starting_at

    interface yoke_range1
        module procedure range1, range1_long
    end interface

    ! A scalar argument of the value's own type.
    interface yoke_scalar
        module procedure char_scalar, short_scalar, int_scalar, long_scalar
        module procedure float_scalar, double_scalar
    end interface

    interface yoke_array_of
        module procedure array_of, array_of_long
    end interface

    interface
        pure integer(c_size_t) function type_size(type) bind(c, name='yoke_type_size')
            import
            integer(c_int), value :: type
        end function
    end interface

contains

    pure type(yoke_range) function range1(x)
        integer(c_int32_t), intent(in) :: x
        range1 = range1_long(int(x, c_int64_t))
    end function

    ! As with a DO loop, a negative length is empty.
    pure type(yoke_range) function range1_long(x)
        integer(c_int64_t), intent(in) :: x
        range1_long = yoke_range(1, [integer(c_size_t) :: max(x, 0_c_int64_t), 1, 1])
    end function

    pure type(yoke_range) function yoke_range2(x, y)
        integer, intent(in) :: x, y
        yoke_range2 = yoke_range(2, max([x, y, 1], 0))
    end function

    pure type(yoke_range) function yoke_range3(x, y, z)
        integer, intent(in) :: x, y, z
        yoke_range3 = yoke_range(3, max([x, y, z], 0))
    end function

    pure type(yoke_range) function yoke_with_offset(range, x, y, z) result(moved)
        type(yoke_range), intent(in) :: range
        integer, intent(in) :: x, y, z
        moved = range
        moved%offset = [x, y, z]
    end function

    pure type(yoke_range) function yoke_with_group(range, x, y, z) result(grouped)
        type(yoke_range), intent(in) :: range
        integer, intent(in) :: x, y, z
        grouped = range
        grouped%group = [x, y, z]
    end function

    ! `bytes` go at the start of the union.
    pure type(yoke_argument) function scalar_of(type, bytes)
        integer, intent(in) :: type
        integer(c_int8_t), intent(in) :: bytes(:)
        integer(c_int8_t) :: padded(8)
        padded = 0
        padded(:size(bytes)) = bytes
        scalar_of = yoke_argument(YOKE_ARGUMENT_SCALAR, type, transfer(padded, 0_c_int64_t), &
                                  size=size(bytes))
    end function

    pure type(yoke_argument) function char_scalar(value)
        integer(c_int8_t), intent(in) :: value
        char_scalar = scalar_of(YOKE_TYPE_CHAR, transfer(value, [0_c_int8_t]))
    end function

    pure type(yoke_argument) function short_scalar(value)
        integer(c_int16_t), intent(in) :: value
        short_scalar = scalar_of(YOKE_TYPE_SHORT, transfer(value, [0_c_int8_t]))
    end function

    pure type(yoke_argument) function int_scalar(value)
        integer(c_int32_t), intent(in) :: value
        int_scalar = scalar_of(YOKE_TYPE_INT, transfer(value, [0_c_int8_t]))
    end function

    pure type(yoke_argument) function long_scalar(value)
        integer(c_int64_t), intent(in) :: value
        long_scalar = scalar_of(YOKE_TYPE_LONG, transfer(value, [0_c_int8_t]))
    end function

    pure type(yoke_argument) function float_scalar(value)
        real(c_float), intent(in) :: value
        float_scalar = scalar_of(YOKE_TYPE_FLOAT, transfer(value, [0_c_int8_t]))
    end function

    pure type(yoke_argument) function double_scalar(value)
        real(c_double), intent(in) :: value
        double_scalar = scalar_of(YOKE_TYPE_DOUBLE, transfer(value, [0_c_int8_t]))
    end function

    ! A struct or vector by value. It must be a variable with the TARGET attribute.
    type(yoke_argument) function yoke_value(variable)
        type(*), target, intent(in) :: variable(..)
        yoke_value = yoke_argument(YOKE_ARGUMENT_BYTES, size=bytes_in(variable))
        if (check_contiguous(variable) == YOKE_SUCCESS) &
            yoke_value%value = transfer(address_of(variable), 0_c_int64_t)
    end function

    pure type(yoke_argument) function yoke_local(size)
        integer(c_size_t), intent(in) :: size
        yoke_local = yoke_argument(YOKE_ARGUMENT_LOCAL, size=size)
    end function

    pure type(yoke_argument) function yoke_pointer(address)
        type(c_ptr), intent(in) :: address
        yoke_pointer = yoke_argument(YOKE_ARGUMENT_POINTER, value=transfer(address, 0_c_int64_t))
    end function

    pure type(yoke_argument) function access_of(kind, buffer)
        integer, intent(in) :: kind
        type(yoke_buffer), intent(in) :: buffer
        access_of = yoke_argument(kind, value=transfer(buffer%handle, 0_c_int64_t), size=YOKE_WHOLE)
    end function

    pure type(yoke_argument) function yoke_uses(buffer)
        type(yoke_buffer), intent(in) :: buffer
        yoke_uses = access_of(YOKE_ARGUMENT_USES, buffer)
    end function

    pure type(yoke_argument) function yoke_reads(buffer)
        type(yoke_buffer), intent(in) :: buffer
        yoke_reads = access_of(YOKE_ARGUMENT_READS, buffer)
    end function

    pure type(yoke_argument) function yoke_updates(buffer)
        type(yoke_buffer), intent(in) :: buffer
        yoke_updates = access_of(YOKE_ARGUMENT_UPDATES, buffer)
    end function

    pure type(yoke_argument) function yoke_overwrites(buffer)
        type(yoke_buffer), intent(in) :: buffer
        yoke_overwrites = access_of(YOKE_ARGUMENT_OVERWRITES, buffer)
    end function

    pure type(yoke_argument) function yoke_part(access, offset, size) result(part)
        type(yoke_argument), intent(in) :: access
        integer(c_size_t), intent(in) :: offset, size
        part = access
        part%offset = offset
        part%size = size
    end function

    pure type(yoke_argument) function yoke_sliced(access, stride, halo) result(sliced)
        type(yoke_argument), intent(in) :: access
        integer(c_size_t), intent(in) :: stride
        integer, intent(in) :: halo
        sliced = access
        sliced%stride = stride
        sliced%halo = halo
    end function

    type(yoke_location) function yoke_in_buffer(buffer, offset)
        type(yoke_buffer), intent(in) :: buffer
        integer(c_size_t), optional, intent(in) :: offset
        yoke_in_buffer = yoke_location(buffer=buffer%handle, offset=size_or_zero(offset))
    end function

    pure type(yoke_location) function yoke_at_pointer(address)
        type(c_ptr), intent(in) :: address
        yoke_at_pointer = yoke_location(pointer=address)
    end function

    pure type(yoke_location) function yoke_pitched(location, row_pitch, slice_pitch) result(pitched)
        type(yoke_location), intent(in) :: location
        integer(c_size_t), intent(in) :: row_pitch, slice_pitch
        pitched = location
        pitched%row_pitch = row_pitch
        pitched%slice_pitch = slice_pitch
    end function

    pure type(yoke_array) function array_of(buffer, type, count)
        type(yoke_buffer), intent(in) :: buffer
        integer, intent(in) :: type
        integer(c_int32_t), intent(in) :: count
        array_of = array_of_long(buffer, type, int(count, c_int64_t))
    end function

    pure type(yoke_array) function array_of_long(buffer, type, count) result(array)
        type(yoke_buffer), intent(in) :: buffer
        integer, intent(in) :: type
        integer(c_int64_t), intent(in) :: count
        array = yoke_records_of(buffer, type_size(type), count)
        array%type = type
    end function

    pure type(yoke_array) function yoke_records_of(buffer, item_size, count)
        type(yoke_buffer), intent(in) :: buffer
        integer(c_size_t), intent(in) :: item_size, count
        yoke_records_of = yoke_array(buffer=buffer%handle, count=count, item_size=item_size)
    end function

    ! `first` counts from 0.
    pure type(yoke_array) function yoke_starting_at(array, first) result(moved)
        type(yoke_array), intent(in) :: array
        integer(c_size_t), intent(in) :: first
        moved = array
        moved%first = first
    end function
end module
