/* Lennard-Jones forces from a neighbour list. The energy goes in the fourth lane. */
#ifdef DOUBLE_PRECISION
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FPTYPE double
#define VECTYPE double4
#else
#define FPTYPE float
#define VECTYPE float4
#endif

typedef struct {
    FPTYPE cutoff_squared, repulsion, attraction;
    int neighbours;
} Potential;

inline void add_pair(VECTYPE *total, VECTYPE d, const Potential *p) {
    const FPTYPE r2 = dot(d.xyz, d.xyz);
    if (r2 >= p->cutoff_squared)
        return;
    const FPTYPE inverse2 = (FPTYPE)1 / r2, inverse6 = inverse2 * inverse2 * inverse2;
    const FPTYPE force = inverse2 * inverse6 * (p->repulsion * inverse6 - p->attraction);
    *total += (VECTYPE)(d.xyz * force, inverse6 * (inverse6 - 1));
}

kernel void forces(global VECTYPE *force, global const VECTYPE *position, global const int *list,
                   Potential potential) {
    const uint i = get_global_id(0);
    const VECTYPE here = position[i];
    VECTYPE total = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int j = 0; j < potential.neighbours; j++)
        add_pair(&total, here - position[list[j * get_global_size(0) + i]], &potential);
    force[i] = total;
}
