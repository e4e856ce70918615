/* What PoCL cannot referee: features that it lacks, and launches that only Yoke makes. */

#define OPERATIONS 16

/* PoCL 5 has sub-groups without these. */
#if defined(cl_khr_subgroups) && !defined(cl_khr_subgroup_shuffle_relative)
#define sub_group_shuffle_down(value, by) sub_group_shuffle(value, get_sub_group_local_id() + by)
#define sub_group_shuffle_up(value, by) sub_group_shuffle(value, get_sub_group_local_id() - by)
#endif

void collect(global const int *in, global long *out) {
    const size_t id = get_global_id(0) + get_global_size(0) * get_global_id(1);
    const int value = in[id];
    out += OPERATIONS * id;
    *out++ = get_max_sub_group_size();
    *out++ = get_sub_group_size() + 100 * get_sub_group_local_id();
    *out++ = get_sub_group_id() + 1000 * get_num_sub_groups();
    *out++ = sub_group_reduce_add((long)value << 20);
    *out++ = sub_group_reduce_min(value);
    *out++ = sub_group_reduce_max((float)value);
    *out++ = sub_group_scan_inclusive_add(value);
    *out++ = sub_group_scan_exclusive_add((double)value);
    *out++ = sub_group_scan_inclusive_max(value);
    *out++ = sub_group_scan_exclusive_min(value);
    *out++ = sub_group_broadcast(value, get_sub_group_size() - 1);
    *out++ = !!sub_group_any(value > 900) + 2 * !!sub_group_all(value > -900);
    *out++ = sub_group_shuffle(value, (get_sub_group_local_id() + 3) % get_sub_group_size());
    const int above = sub_group_shuffle_down(value, 1), below = sub_group_shuffle_up(value, 1);
    const int beside = sub_group_shuffle_xor(value, 1);
    const uint lane = get_sub_group_local_id();
    *out++ = (lane + 1 < get_sub_group_size() ? above : 0) + (lane ? 10000 * below : 0);
    *out++ = (lane ^ 1) < get_sub_group_size() ? beside : 0;
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    *out++ = as_long(sub_group_ballot(value & 1).xy);
}

kernel void sub_groups(global const int *in, global long *out) {
    collect(in, out);
}

#ifdef REQUIRED
__attribute__((intel_reqd_sub_group_size(REQUIRED)))
kernel void required(global const int *in, global long *out) {
    barrier(CLK_LOCAL_MEM_FENCE);
    collect(in, out);
}
#endif

kernel void add_reals(global const int *in, global float *out, local float *part) {
    if (get_local_id(0) == 0)
        *part = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add_float(part, in[get_global_id(0)]);
    atomic_add_double((global double *)out + 1, in[get_global_id(0)] + 0x1p-30);
    /* The value before is another for each work-item. */
    out[4 + (int)atomic_add_float(out + 1, 1)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add_float(out, *part);
}

size_t place_in_helper(void) {
    const size_t row = get_global_id(1) - get_global_offset(1) +
                       get_global_size(1) * (get_global_id(2) - get_global_offset(2));
    return get_global_id(0) - get_global_offset(0) + get_global_size(0) * row;
}

kernel void count_in_helper(global const int *in, global int *out) {
    atomic_inc(out + place_in_helper());
}

kernel void count(global const int *in, global int *out) {
    const size_t row = get_global_id(1) - get_global_offset(1) +
                       get_global_size(1) * (get_global_id(2) - get_global_offset(2));
    atomic_inc(out + get_global_id(0) - get_global_offset(0) + get_global_size(0) * row);
}

kernel void count_groups(global const int *in, global int *out) {
    const size_t row = get_group_id(1) + get_num_groups(1) * get_group_id(2);
    atomic_inc(out + get_group_id(0) + get_num_groups(0) * row);
}

kernel void divide(global const int *in, global int *out) {
    int quotient = in[0];
    quotient /= in[1];
    out[1] = quotient + in[0] / in[1] + in[0] % in[1] + in[2] / in[3] + ((int2)(in[0]) / in[1]).y;
    out[0] = 1;
}

/* With a period of 0, the remainder is computed and tested, but not used. */
int wrapped(int index, int period, global int *signs) {
    const int rest = index % period + ((int2)(index) / (int2)(1, period)).y;
    if (rest < 0)
        signs[0] = 1;
    else
        signs[1] = 2;
    return period ? rest : index;
}

kernel void divide_by_constant(global const int *in, global int *out) {
    out[0] = wrapped(in[0], 0, out + 1);
}

kernel void large_private(global const int *in, global int *out) {
    int values[20000];
    for (int i = 0; i < 20000; i++)
        values[i] = i + get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = values[in[0]];
}

typedef struct {
    char tag;
    double4 values;
} padded;

kernel void arguments(char a, double b, short c, float3 d, padded e, uchar f, double16 g,
                      local char *h, local double4 *i, global void *out) {
    h[0] = a;
    i[0] = e.values;
    ((global double *)out)[0] = h[0] + b + c + d.z + e.tag + i[0].w + f + g.sf;
}

kernel void print(global const int *in, global int *out) {
    out[0] = printf("%s %d%% %5.2f %#lx %c [%v4hld] [%.1v2hlf] [%v2hhu]\n", "text", in[0], 1.5f,
                    1L << 40, 'c', (int4)(1, -2, 3, 4), (float2)(0.5f, 2), (uchar2)(200, 1));
}

/* Each gives an item its neighbour's input. Some path avoids a barrier, though all items agree. */
#define ROTATION(name) kernel void name(global const int *in, global volatile int *out)
#define START_ROTATION                                                                             \
    local int tile[20];                                                                            \
    const size_t id = get_global_id(0), own = get_local_id(0), next = (own + 1) % 20;              \
    const bool always = in[0] < 5000

ROTATION(exit_not_taken) {
    START_ROTATION;
    tile[own] = own & 1 ? 0 : in[id];
    if (own & 1) {
        const int value = in[id];
        if (value > 5000)
            return;
        tile[own] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = tile[next];
}

ROTATION(flag_after_barrier) {
    START_ROTATION;
    int value = 0, late = in[1] > 5000;
    tile[own] = in[id];
    if (always) {
        barrier(CLK_LOCAL_MEM_FENCE);
        late = 0;
        if (own & 1) {
            value = tile[next];
            late = 1;
        } else {
            out[id] = tile[next];
        }
    }
    if (late)
        out[id] = value;
}

ROTATION(barrier_in_some_rounds) {
    START_ROTATION;
    for (int step = 0; step < 3 + always; step++) {
        if (step == 1 + always)
            barrier(CLK_LOCAL_MEM_FENCE);
        if (step < 2)
            tile[own] = in[id];
        else
            out[id] = tile[next];
    }
}

/* Between an item's own store and its load, only its neighbour writes the place. */
kernel void restricted(global const int *restrict in, global int *restrict out) {
    global int *own = out + 32 * get_group_id(0) + get_local_id(0);
    own[0] = 5000;
    barrier(CLK_GLOBAL_MEM_FENCE);
    own[1] = in[get_global_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);
    own[1024] = own[0];
}

/* Each item counts itself in out[0] under a lock. The arithmetic makes vectors seem worthwhile. */
void count_slowly(global const int *in, global volatile int *out) {
    float x = in[get_local_id(0)];
    for (int i = 0; i < in[0] % 8 + 8; i++)
        x = sqrt(x * x + 1) / 3;
    out[0] += x >= 0;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

kernel void ticket_lock(global const int *in, global volatile int *out) {
    const int ticket = atomic_inc(out + 1);
    while (atomic_cmpxchg(out + 2, ticket, ticket) != ticket)
        continue;
    count_slowly(in, out);
    atomic_inc(out + 2);
}

kernel void bit_lock(global const int *in, global volatile int *out) {
    int open;
    do
        open = out[1] & ~1;
    while (atomic_cmpxchg(out + 1, open, open | 1) != open);
    count_slowly(in, out);
    atomic_inc(out + 1);
}

kernel void beyond_range(global const int *in, global long *out) {
    int least = INFINITY;
    for (int i = 0; i < 2; i++) {
        if (in[i] < least)
            least = in[i];
    }
    float large = MAXFLOAT;
    out[0] = least;
    out[1] = (uint)large;
    out[2] = convert_int2_rte((float2)(0, -large)).y;
}

// Each of these reads something that has no value, and drops it. They write 1 where `in` is odd.

kernel void unset_argument(global const int *in, global int *out) {
    const size_t i = get_global_id(0);
    float x;
    if (in[i] & 1) {
        x = in[0];
        out[i] = 1;
    }
    const float whole = floor(x);
    if (out[i])
        out[i] = whole == in[0];
}

kernel void unset_in_first_pass(global const int *in, global int *out) {
    const size_t i = get_global_id(0);
    int before;
    for (int k = 0; k < 2; k++) {
        const int now = k ? in[i] | 1 : in[i];
        if (now == before)
            out[i] = in[i] & 1;
        if (k == 0)
            out[i] = 0;
        before = now;
    }
}

kernel void unset_lane(global const int *in, global int *out) {
    const size_t i = get_global_id(0);
    int4 two;
    two.x = 2;
    const int3 twos = 2;
    const int4 all = in[i] & 255;
    out[i] = (all % two).x & (all % as_int4(twos)).y;
}

constant int steps[] = {2000, 3000, 4000};

kernel void past_a_table(global const int *in, global int *out) {
    const size_t i = get_global_id(0);
    for (int k = 0; k < 3; k++) {
        if (steps[k + 1] < in[i] || k == 2)
            out[i] += in[i] & 1;
    }
}

kernel void signed_hash(global const int *in, global int *out) {
    const int i = get_global_id(0) & 1023;
    const int state = i * 1103515245 + 12345;
    out[i] = state >= 0 ? state : ~state;
}

kernel void byte_as_bool(global const int *in, global int *out) {
    const size_t i = get_global_id(0);
    const bool truth = *(global const bool *)(in + i);
    const uchar byte = *(global const uchar *)(in + i);
    out[i] = byte > 1 ? byte & 1 : truth;
}

kernel void unused_quotient(global const int *in, global int *out) {
    const size_t i = get_global_id(0);
    const int count = in[i] & 1;
    const int mean = (in[0] * in[0] + 1) / count;
    out[i] = count != 0 ? mean > 0 : 0;
}
