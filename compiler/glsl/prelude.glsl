// What every shader starts with. yoke-cc defines the names of the sections that it needs.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#ifdef HALVES
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif

// The ids are those of yk_glsl_constant.
layout(constant_id = 5) const uint sized_local_bytes = 16u;
uvec3 local_id, item_id;

#ifdef FLAT
layout(local_size_x_id = 3) in;
layout(constant_id = 0) const uint side_x = 1u;
layout(constant_id = 1) const uint side_y = 1u;
layout(constant_id = 2) const uint side_z = 1u;
layout(constant_id = 4) const uint sub_group_width = 1u;
const uvec3 sides = uvec3(side_x, side_y, side_z);
const uint group_items = side_x * side_y * side_z;

void find_ids() {
    uint index = gl_SubgroupID * sub_group_width + gl_SubgroupInvocationID;
    local_id = uvec3(index % side_x, index / side_x % side_y, index / (side_x * side_y));
    item_id = gl_WorkGroupID * sides + local_id;
}
#else
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
#define sides gl_WorkGroupSize

void find_ids() {
    local_id = gl_LocalInvocationID;
    item_id = gl_GlobalInvocationID;
}
#endif

layout(buffer_reference, buffer_reference_align = 16) readonly buffer spill { uint words[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer any_word { uint x; };

#define join(low, high) packUint2x32(uvec2(low, high))
#define native_divide(x, y) ((x) / (y))
#define native_recip(x) (1.0 / (x))

// The same uint, which the driver cannot see through. NVIDIA's would drop a rounding to half that is
// converted back, and widen the 16-bit negation of -32768 to +32768.
#define opaque(x) ((x) ^ gl_NumWorkGroups.z >> 31)

// With 64 bits, a private or local address has its space in an upper half that no device's has.
#define SPACE_MARK 0x7ffffff0u

uint64_t widen(uint address, uint space) {
    return join(address, address == 0u ? 0u : SPACE_MARK + space);
}

uint space_of(uint64_t address) {
    uint space = uint(address >> 32) - SPACE_MARK;
    return space < 4u ? space : 1u;
}

#ifdef HALVES
#define from_half(bits) float(unpackFloat2x16(bits).x)
#define to_half(x) opaque(packFloat2x16(f16vec2(float16_t(x), 0.0hf)))
#endif

#ifdef SOFT_HALVES
float from_half(uint bits) {
    uint rest = bits & 0x7fffu;
    uint wide = (rest << 13) + (rest >= 0x7c00u ? 0x70000000u : 0x38000000u);
    wide = mix(wide, floatBitsToUint(float(rest) * uintBitsToFloat(0x33800000u)), rest < 0x400u);
    return uintBitsToFloat(wide | (bits & 0x8000u) << 16);
}

uint to_half(float x) {
    uint rest = floatBitsToUint(x) & 0x7fffffffu;
    uint bits = min((rest - 0x38000000u + 0xfffu + (rest >> 13 & 1u)) >> 13, 0x7c00u);
    bits = mix(bits, uint(roundEven(uintBitsToFloat(rest) * 16777216.0)), rest < 0x38800000u);
    return mix(bits, 0x7e00u, rest > 0x7f800000u) | floatBitsToUint(x) >> 16 & 0x8000u;
}
#endif

#if defined(BIT_COUNTS) || defined(EXACT_FLOAT) || defined(EXACT_DOUBLE)
// Without any bit, the highest is -1 and the lowest is more than 64.
int highest_bit(uint x) {
    return findMSB(x);
}

int highest_bit(uint64_t x) {
    return max(findMSB(uint(x)), findMSB(uint(x >> 32)) | 32);
}

uint lowest_bit(uint x) {
    return uint(findLSB(x));
}

uint lowest_bit(uint64_t x) {
    return min(lowest_bit(uint(x)), lowest_bit(uint(x >> 32)) | 32u);
}

int count_bits(uint x) {
    return bitCount(x);
}

int count_bits(uint64_t x) {
    return bitCount(uint(x)) + bitCount(uint(x >> 32));
}
#endif

#ifdef LOOP_CHECK
// Once llvmpipe has turned a shader's loops 65,535 times in all, it ends each after one turn. This
// one has four, though no compiler can know that.
void check_loops(uint64_t report) {
    uint turns = 0u;
    do
        turns++;
    while (turns < 4u + (uint(report) & 3u));
    if (turns < 4u)
        any_word(report).x = 1u;
}
#endif

#ifdef PRINT
uint byte_at(uint64_t address) {
    return any_word(address & ~3ul).x >> (uint(address) & 3u) * 8u & 255u;
}

uint text_words(uint64_t text) {
    uint size = 0u;
    while (byte_at(text + size) != 0u)
        size++;
    return size / 4u + 1u;
}

// The address of so many words of the report, or 0 if it is full. The count must never wrap.
uint64_t print_room(uint64_t report, uint words) {
    if (atomicOr(any_word(report + 4u).x, 0u) > PRINT_WORDS)
        return 0ul;
    uint first = atomicAdd(any_word(report + 4u).x, words);
    return first + words <= PRINT_WORDS ? report + 8u + 4u * first : 0ul;
}

void print_word(inout uint64_t at, uint word) {
    any_word(at).x = word;
    at += 4u;
}

void print_number(inout uint64_t at, uint kind, uint64_t bits) {
    print_word(at, kind);
    print_word(at, uint(bits));
    print_word(at, uint(bits >> 32));
}

void print_text(inout uint64_t at, uint kind, uint64_t text) {
    print_word(at, kind);
    uint word = 0u, size = 0u;
    for (uint next = byte_at(text); next != 0u; next = byte_at(text + size)) {
        word |= next << size++ % 4u * 8u;
        if (size % 4u == 0u) {
            print_word(at, word);
            word = 0u;
        }
    }
    print_word(at, word);
}
#endif
