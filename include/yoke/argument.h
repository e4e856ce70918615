/* Ranges, and the arguments of launches and tasks. All are plain values. */
#ifndef YOKE_ARGUMENT_H
#define YOKE_ARGUMENT_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

/* Dimension 0 is the fastest. A group of all zeros leaves the choice to Yoke. */
typedef struct yoke_range {
    size_t dimensions;
    size_t global[3];
    size_t offset[3];
    size_t group[3];
} yoke_range;

static inline yoke_range yoke_range1(size_t x) {
    const yoke_range range = {1, {x, 1, 1}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

static inline yoke_range yoke_range2(size_t x, size_t y) {
    const yoke_range range = {2, {x, y, 1}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

static inline yoke_range yoke_range3(size_t x, size_t y, size_t z) {
    const yoke_range range = {3, {x, y, z}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

/* The range, starting at these indices. Dimensions that the range lacks are ignored. */
static inline yoke_range yoke_with_offset(yoke_range range, size_t x, size_t y, size_t z) {
    range.offset[0] = x;
    range.offset[1] = y;
    range.offset[2] = z;
    return range;
}

/* The range, in groups of this size. Dimensions that the range lacks are ignored. */
static inline yoke_range yoke_with_group(yoke_range range, size_t x, size_t y, size_t z) {
    range.group[0] = x;
    range.group[1] = y;
    range.group[2] = z;
    return range;
}

typedef enum yoke_argument_kind {
    YOKE_ARGUMENT_NONE = 0,
    YOKE_ARGUMENT_SCALAR = 1,
    YOKE_ARGUMENT_BYTES = 2,
    YOKE_ARGUMENT_LOCAL = 3,
    YOKE_ARGUMENT_POINTER = 4,
    YOKE_ARGUMENT_READS = 5,
    YOKE_ARGUMENT_UPDATES = 6,
    YOKE_ARGUMENT_OVERWRITES = 7,
    YOKE_ARGUMENT_USES = 8
} yoke_argument_kind;

/* As a size: up to the buffer's end. */
#define YOKE_WHOLE SIZE_MAX

/* The most arguments of one command, and the most bytes of its values together. */
#define YOKE_MAX_ARGUMENTS 256
#define YOKE_MAX_VALUE_BYTES 3968

/* A kernel may read up to this many bytes outside a buffer, if it drops the values. A launch that
 * is certain to read farther, or to write outside at all, is refused. */
#define YOKE_READ_MARGIN 65536

/* Made by the functions below. */
typedef struct yoke_argument {
    yoke_argument_kind kind;
    yoke_type type;
    union {
        uint64_t as_ulong;
        int64_t as_long;
        uint32_t as_uint;
        int32_t as_int;
        uint16_t as_ushort;
        int16_t as_short;
        uint8_t as_uchar;
        int8_t as_char;
        float as_float;
        double as_double;
        const void *address;
        yoke_buffer *buffer;
    } value;
    size_t offset;
    size_t size;
    size_t stride;
    size_t halo;
} yoke_argument;

static inline yoke_argument yoke_argument_of(yoke_argument_kind kind, yoke_type type, size_t size) {
    const yoke_argument argument = {kind, type, {0}, 0, size, 0, 0};
    return argument;
}

/* yoke_char, yoke_uchar, ... yoke_double. The type must be the parameter's, up to signedness. */
#define YOKE_DEFINE_SCALAR(name, c_type, code)                                                     \
    static inline yoke_argument yoke_##name(c_type value) {                                        \
        yoke_argument argument = yoke_argument_of(YOKE_ARGUMENT_SCALAR, code, sizeof value);       \
        argument.value.as_##name = value;                                                          \
        return argument;                                                                           \
    }
YOKE_DEFINE_SCALAR(char, int8_t, YOKE_TYPE_CHAR)
YOKE_DEFINE_SCALAR(uchar, uint8_t, YOKE_TYPE_UCHAR)
YOKE_DEFINE_SCALAR(short, int16_t, YOKE_TYPE_SHORT)
YOKE_DEFINE_SCALAR(ushort, uint16_t, YOKE_TYPE_USHORT)
YOKE_DEFINE_SCALAR(int, int32_t, YOKE_TYPE_INT)
YOKE_DEFINE_SCALAR(uint, uint32_t, YOKE_TYPE_UINT)
YOKE_DEFINE_SCALAR(long, int64_t, YOKE_TYPE_LONG)
YOKE_DEFINE_SCALAR(ulong, uint64_t, YOKE_TYPE_ULONG)
YOKE_DEFINE_SCALAR(float, float, YOKE_TYPE_FLOAT)
YOKE_DEFINE_SCALAR(double, double, YOKE_TYPE_DOUBLE)
#undef YOKE_DEFINE_SCALAR

/* A struct or vector by value. The bytes are copied when the command is submitted. */
static inline yoke_argument yoke_value(const void *bytes, size_t size) {
    yoke_argument argument = yoke_argument_of(YOKE_ARGUMENT_BYTES, YOKE_TYPE_OTHER, size);
    argument.value.address = bytes;
    return argument;
}

/* This many bytes of local memory for each group. */
static inline yoke_argument yoke_local(size_t size) {
    return yoke_argument_of(YOKE_ARGUMENT_LOCAL, YOKE_TYPE_OTHER, size);
}

/* NULL, an address inside an allocation of yoke_malloc or a hold, or any address on the host. */
static inline yoke_argument yoke_pointer(const void *address) {
    yoke_argument argument = yoke_argument_of(YOKE_ARGUMENT_POINTER, YOKE_TYPE_OTHER, 0);
    argument.value.address = address;
    return argument;
}

static inline yoke_argument yoke_access(yoke_argument_kind kind, yoke_buffer *buffer) {
    yoke_argument argument = yoke_argument_of(kind, YOKE_TYPE_OTHER, YOKE_WHOLE);
    argument.value.buffer = buffer;
    return argument;
}

/* The ordinary way to pass a buffer, and always safe. Yoke works out which bytes the kernel reads
 * and writes. Where it cannot, as for native kernels, tasks and holds, this is yoke_updates. */
static inline yoke_argument yoke_uses(yoke_buffer *buffer) {
    return yoke_access(YOKE_ARGUMENT_USES, buffer);
}

/* The rest declare what Yoke cannot see. If the kernel's code contradicts one, the code rules. */

static inline yoke_argument yoke_reads(yoke_buffer *buffer) {
    return yoke_access(YOKE_ARGUMENT_READS, buffer);
}

/* Reads and writes, or writes only some of the bytes. */
static inline yoke_argument yoke_updates(yoke_buffer *buffer) {
    return yoke_access(YOKE_ARGUMENT_UPDATES, buffer);
}

/* Promises to write every stated byte before reading it, so the old contents need not move. */
static inline yoke_argument yoke_overwrites(yoke_buffer *buffer) {
    return yoke_access(YOKE_ARGUMENT_OVERWRITES, buffer);
}

/* The access, limited to these bytes. The kernel's pointer is still the buffer's start. */
static inline yoke_argument yoke_part(yoke_argument access, size_t offset, size_t size) {
    access.offset = offset;
    access.size = size;
    return access;
}

/* Says that index i of the range's slowest dimension touches only slices i - halo to i + halo of
 * the access, each `stride` bytes long. It lets a native kernel be split over devices. */
static inline yoke_argument yoke_sliced(yoke_argument access, size_t stride, size_t halo) {
    access.stride = stride;
    access.halo = halo;
    return access;
}

YOKE_END_DECLARATIONS

#endif
