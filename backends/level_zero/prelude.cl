/* Level Zero has no number of dimensions, and only 32 bits of offset. What is missing comes from
 * specialization constants (YK_ZE_FIRST_CONSTANT), which helper functions see too, and which cost
 * nothing at their defaults. */

ulong __attribute__((overloadable, const)) __spirv_SpecConstant(int id, ulong otherwise);

static inline size_t yk_high_offset(uint d) {
    return d == 0   ? __spirv_SpecConstant(0x594B00, 0UL)
           : d == 1 ? __spirv_SpecConstant(0x594B01, 0UL)
           : d == 2 ? __spirv_SpecConstant(0x594B02, 0UL)
                    : 0;
}

static inline size_t yk_whole_id(uint d) {
    return get_global_id(d) + yk_high_offset(d);
}

static inline size_t yk_whole_offset(uint d) {
    return get_global_offset(d) + yk_high_offset(d);
}

static inline uint yk_dimensions(void) {
    return (uint)__spirv_SpecConstant(0x594B03, 1UL);
}

#define get_global_id yk_whole_id
#define get_global_offset yk_whole_offset
#define get_work_dim yk_dimensions
