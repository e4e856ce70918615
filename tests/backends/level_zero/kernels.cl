typedef struct {
    float narrow;
    long3 wide;
    char last;
} padded;

typedef struct __attribute__((packed)) {
    char first;
    int second;
} tight;

kernel void every_kind(global long *results, global const float *source, constant int *table,
                       local int *scratch, padded a, tight b, float3 c, uint d, short e) {
    scratch[0] = table[0];
    results[0] = (long)source[0] + scratch[0] + (long)a.narrow + a.wide.z + a.last + b.second +
                 (long)c.z + d + e;
}

__attribute__((reqd_work_group_size(32, 2, 1))) __attribute__((intel_reqd_sub_group_size(32)))
kernel void required(global uint *sizes) {
    sizes[0] = get_max_sub_group_size();
}

kernel void stamp(global char *bytes, ulong start) {
    bytes[start + get_global_id(0)] = 'a' + get_global_id(0);
}
