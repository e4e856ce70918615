/* Launched with two dimensions, and an offset in the second. */
KERNEL(work_items) {
    const uint beyond = 3 + (in[0] & 0xff);
    CHECK(get_work_dim() == 2 && get_global_offset(1) == 5);
    CHECK(get_global_id(beyond) == 0 && get_local_id(beyond) == 0 && get_group_id(3) == 0);
    CHECK(get_global_size(beyond) == 1 && get_local_size(7) == 1 && get_num_groups(beyond) == 1);
    for (uint d = 0; d < beyond; d++) {
        CHECK(get_global_id(d) ==
              get_global_offset(d) + get_group_id(d) * get_local_size(d) + get_local_id(d));
        CHECK(get_global_size(d) == get_num_groups(d) * get_enqueued_local_size(d));
    }
    CHECK(get_global_linear_id() == (get_global_id(1) - 5) * get_global_size(0) + get_global_id(0));
    CHECK(get_local_linear_id() == get_local_id(1) * get_local_size(0) + get_local_id(0));
    FINISH();
}

KERNEL(vector_accesses) {
    const size_t i = get_global_linear_id();
    global const uchar *bytes = (global const uchar *)in + 1;
    CHECK(vload3(i, bytes).z == bytes[3 * i + 2] && vload2(i / 4, in + 1).y == in[i / 4 * 2 + 2]);
    short row[20] = {0};
    vstore3((short3)(1, 2, 3), 1 + (in[i] & 1), row + 1);
    CHECK(row[6 + 3 * (in[i] & 1)] == 3 && row[7 + 3 * (in[i] & 1)] == 0);

    global half *halves = (global half *)(out + 8 + 8 * i);
    const float third = (1 + (in[i] & 0x300) * 0x1p-9f) / 0.999f;
    vstore_half3_rtp((float3)(third, -third, 1e-10f), 1, halves);
    vstorea_half3_rtz((double3)(1e6, third, 3), 2, halves);
    CHECK(vload_half(3, halves) > third && vload_half(4, halves) > -third);
    CHECK(vload_half3(1, halves).z == 0x1p-24f && vload_half(6, halves) == 0);
    CHECK(all(vloada_half3(2, halves) == (float3)(65504, -vload_half(4, halves), 3)));
    CHECK(vload_half16(0, halves).sa == 3 && vload_half(11, halves) == 0);

    const uint4 mask = (uint4)(in[i], 2, 13, UINT_MAX);
    const int4 low = (int4)(0, 10, 20, 30);
    CHECK(all(shuffle(low, mask) == (int4)(10 * (in[i] & 3), 20, 10, 30)));
    CHECK(all(shuffle2(low, low + 40, mask) == (int4)(10 * (in[i] & 7), 20, 50, 70)));
    CHECK(shuffle((double2)(1, 2), (ulong16)(in[i])).sf == 1 + (in[i] & 1));
    FINISH();
}

KERNEL(group_copies) {
    local int plain[50];
    local short3 spaced[10];
    global int *mine = out + 8 + 256 * get_group_id(0);
    prefetch(in, 50);
    event_t event = async_work_group_copy(plain, in + 1, 50, 0);
    event = async_work_group_strided_copy(spaced, (global const short3 *)in, 10, 3, event);
    wait_group_events(1, &event);
    const size_t k = get_local_linear_id();
    CHECK(plain[49 - k % 50] == in[50 - k % 50] && spaced[k % 10].z == (short)in[k % 10 * 6 + 1]);
    event = async_work_group_strided_copy(mine, plain, 50, 2, 0);
    wait_group_events(1, &event);
    CHECK(mine[98 - k % 50 * 2] == in[50 - k % 50] && mine[1 + k % 50 * 2] == 0 && mine[100] == 0);
    FINISH();
}

KERNEL(generic_pointers) {
    local int in_local;
    int in_private = 0;
    const uint which = (uint)in[get_global_linear_id()] % 3;
    int *pointer = which == 0 ? (int *)(out + 8) : which == 1 ? (int *)&in_local : &in_private;
    CHECK(to_global(pointer) == (which == 0 ? out + 8 : NULL));
    CHECK(to_local(pointer) == (which == 1 ? &in_local : NULL));
    CHECK((to_private(pointer) != NULL) == (which == 2));
    CHECK(which == 2 || get_fence(pointer) == (which ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE));
    FINISH();
}

/* The last item to finish sees what all the others did. */
KERNEL(atomics) {
    global atomic_int *words = (global atomic_int *)(out + 8);
    global ulong *longs = (global ulong *)(out + 32);
    const int i = get_global_linear_id(), items = get_global_size(0) * get_global_size(1);
    atomic_fetch_sub_explicit(words, in[i] >> 12, memory_order_relaxed, memory_scope_device);
    atomic_fetch_min(words + 1, in[i]);
    atomic_max((global uint *)out + 10, in[i]);
    atomic_xor(out + 11, in[i]);
    atomic_dec(out + 12);
    for (int seen = atomic_load(words + 5);
         !atomic_compare_exchange_weak(words + 5, &seen, seen + 3);)
        ;
    if (!atomic_flag_test_and_set((global atomic_flag *)(out + 14)))
        atomic_inc(out + 15);
    if (atomic_cmpxchg(out + 16, 0, i + 1) == 0)
        atomic_store_explicit(words + 9, i + 1, memory_order_release);
    atomic_add_float((global float *)out + 18, atomic_xchg((global float *)out + 19, 0.5f));
    atom_add(longs, 0x100000001UL);
    atom_min((global long *)longs + 1, in[i] * 0x10000L);
    atomic_add_double((global double *)longs + 2, 0.25);
    if (atomic_fetch_add((global atomic_int *)out + 1, 1) != items - 1)
        return;
    int sum = 0, least = 0, parity = 0;
    uint most = 0;
    for (int k = 0; k < items; k++) {
        sum += in[k] >> 12;
        least = min(least, in[k]);
        most = max(most, (uint)in[k]);
        parity ^= in[k];
    }
    CHECK(out[8] == -sum && out[9] == least && out[10] == most && out[11] == parity);
    CHECK(out[12] == -items && out[13] == 3 * items && out[15] == 1 && out[16] == out[17]);
    CHECK(as_float(out[18]) == 0.5f * (items - 1) && as_double(longs[2]) == 0.25 * items);
    CHECK(longs[0] == items * 0x100000001UL && longs[1] == least * 0x10000L);
}

/* out[2] is 0, which the compiler cannot know, so it folds nothing. */
#define HIDDEN(value) ((value) * (float)(out[2] + 1))

KERNEL(edges) {
    CHECK(length((float2)(HIDDEN(0x3p120f), 0x4p120f)) == 0x5p120f);
    CHECK(distance((double3)(HIDDEN(3) * 0x1p-1000, 0, 0), (double3)(0, 0x4p-1000, 0)) ==
          0x5p-1000);
    CHECK(all(normalize((float3)(HIDDEN(-INFINITY), 7, 0)) == (float3)(-1, 0, 0)));
    CHECK(normalize((float2)(HIDDEN(0x1p70f), 0x1.000002p-40f)).y == 0x1.000002p-110f);
    CHECK(fabs(normalize((float4)HIDDEN(FLT_MAX)).x - 0.5f) < 0x1p-22f);
    CHECK(all(isnan(normalize((float2)(HIDDEN(NAN), 1)))));
    CHECK(all(normalize((float4)HIDDEN(0)) == 0) && all(fast_normalize((float2)HIDDEN(0)) == 0));
    CHECK(copysign((half)HIDDEN(2), as_half((ushort)HIDDEN(0xFFFF))) == -2);
    CHECK(all(copysign((half2)((half)HIDDEN(-3), 1), (half2)(0.0h, -0.0h)) == (half2)(3, -1)));
    CHECK(length((half2)((half)HIDDEN(3000), 4000)) == 5000);
    CHECK(isnormal((half)HIDDEN(0x1p-14f)) == 1 && !any(isnormal((half2)(half)HIDDEN(0x1p-15f))));
    CHECK(isnan(nan((ushort)out[2])) && isnan(nan((ulong)out[2])));
    CHECK(ctz((uchar)out[2]) == 8 && ctz((long)out[2] + 96) == 5);
    CHECK(mad_sat(LONG_MIN + out[2], -1L, -5L) == LONG_MAX - 4);
    CHECK(mad_sat(LONG_MAX + out[2], -2L, LONG_MAX) == -LONG_MAX);
    FINISH();
}

/* OpenCL does not ask for these, but programs count on them. */
KERNEL(exact_powers) {
    const int i = get_global_linear_id() + 1;
    CHECK(pow((float)i, HIDDEN(2)) == i * i &&
          pow((double)-i, (double)HIDDEN(3)) == -1.0 * i * i * i);
    CHECK(pow(2.0f, HIDDEN(i % 100)) == ldexp(1.0f, i % 100) &&
          log2(HIDDEN(1 << i % 31)) == i % 31);
    CHECK(cbrt((double)HIDDEN(i) * i * i) == i && cos(HIDDEN(0)) == 1 && exp(HIDDEN(0)) == 1);
    double power = 1, factorial = 1;
    for (int k = 1; k <= i % 9; k++) {
        power *= 10;
        factorial *= k;
    }
    CHECK(exp10((double)(i % 9)) == power && log10(power) == i % 9 && log10((float)power) == i % 9);
    CHECK(i % 9 == 8 || tgamma(i % 9 + 1.0) == factorial);
    FINISH();
}

/* The loop has a length that no vector divides, and a few angles that take the rare path. */
KERNEL(same_bits_everywhere) {
    global float *row = (global float *)out + 8 + 40 * get_global_linear_id();
    const float x = in[get_global_linear_id()] * 0x1p-15f;
    const int count = 37 + out[2];
    for (int k = 0; k < count; k++) {
        const float angle = k % 8 == 3 ? x * 0x1p60f : x;
        row[k] = sin(angle) + pow(fabs(x), 0.3f) + fmod(angle, 0.7f);
    }
    for (int k = 0; k < count; k++)
        CHECK(row[k] == row[k % 8 == 3 ? 3 : 36]);
    FINISH();
}
