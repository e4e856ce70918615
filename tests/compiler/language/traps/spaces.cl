#include "record.h"

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define LOCAL __local
#define LOCAL_INT LOCAL int
#define LOCAL_POINTER local int *
#define CONSTANT __constant
#define TILE(type, name) local type name[8]
#define DECLARE(space, name) space int name[8];
#define FIRST_OF(space)                                                                            \
    int first_of_##space(space const int *values) {                                                \
        return values[0];                                                                          \
    }
#ifdef SWITCHED_OFF
#define MAYBE_LOCAL __local
#else
#define MAYBE_LOCAL
#endif
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

typedef local int shared_int;
typedef __local int *shared_pointer;

FIRST_OF(local)
FIRST_OF(private)

CONSTANT const int primes[] = {2, 3, 5, 7};

local int *next_of(local int values[8], const __constant int *steps) {
    return values + steps[0];
}

int lane(void) {
    return get_local_id(0) + get_local_size(0) * get_local_id(1);
}

/* A group has 8 work-items. What each writes, its neighbour reads. */
kernel void locals_sized(PARAMETERS, shared_pointer given) {
    START;
    const int me = lane(), other = (me + 1) % 8;
    __local int plain[8], second[2][4];
    volatile local int count;
    int local after[8];
    LOCAL float aliased[8];
    LOCAL_INT typed[8];
    TILE(short, tile);
    DECLARE(local, passed)
    shared_int named[8];
    MAYBE_LOCAL int own[8];
    local struct {
        int a, b;
    } pairs[8];
    local int *mine = plain + me, *theirs = plain + other;
    LOCAL int *through_alias = typed + me;
    LOCAL_POINTER through_macro = named + me;
    shared_pointer through_typedef = given + me;
    shared_int *through_type = after + me;
    local int(*rows)[4] = second;
    local int *late;
    local int *local common;
    late = passed + me;
    own[0] = item;
    if (me == 0) {
        count = 0;
        common = plain + 3;
    }
    SYNC;
    *mine = item;
    *through_alias = item + 1;
    *through_macro = item + 2;
    *through_typedef = item + 3;
    *through_type = item + 4;
    *late = item + 5;
    rows[me / 4][me % 4] = item + 6;
    aliased[me] = item + 7;
    tile[me] = item + 8;
    pairs[me].b = item + 9;
    atomic_add(&count, item);
    SYNC;
    PUT(*theirs + 100 * *common + 10000 * own[0]);
    PUT(typed[other] + 100 * named[other] + 10000 * given[other]);
    PUT(after[other] + 100 * passed[other] + 10000 * second[other / 4][other % 4]);
    PUT(aliased[other] + 100 * tile[other] + 10000 * pairs[other].b);
    PUT(count);
    PUT(first_of_local(next_of(plain, primes)) + 100 * first_of_private(own));
    PUT(((local short *)given)[2 * other]);
}

#define ATOMICS(type, prefix, cells)                                                               \
    prefix##add(cells, value);                                                                     \
    prefix##sub(cells + 1, value);                                                                 \
    prefix##inc(cells + 2);                                                                        \
    prefix##dec(cells + 3);                                                                        \
    prefix##min(cells + 4, value);                                                                 \
    prefix##max(cells + 5, value);                                                                 \
    prefix##or (cells + 6, value);                                                                 \
    prefix##xor (cells + 7, value);                                                                \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                           \
    PUT(cells[me]);                                                                                \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                           \
    PUT(prefix##and(cells + me, value));                                                           \
    PUT(prefix##xchg(cells + me, (type)5));                                                        \
    PUT(prefix##cmpxchg(cells + me, (type)(me % 2 + 4), value));                                   \
    PUT(cells[me])

kernel void copies_sized(PARAMETERS, local float4 *given) {
    START;
    const int me = lane();
    local int ints[8], gathered[8];
    local ulong longs[8];
    /* The second half of a group's first record is the group's own. */
    global int *ours = (global int *)(out + 512 * (item - get_local_id(0) - 8 * get_local_id(1)) + 256);
    ints[me] = longs[me] = 3;
    SYNC;
    {
        const int value = ((global const short *)in)[item];
        ATOMICS(int, atomic_, ints);
    }
    {
        const uint value = ((global const uint *)in)[item];
        ATOMICS(uint, atom_, ((volatile global uint *)ours));
    }
    {
        const ulong value = ((global const ulong *)in)[item];
        ATOMICS(ulong, atom_, longs);
    }
    {
        const long value = ((global const long *)in)[item] >> 8;
        ATOMICS(long, atom_, ((global long *)ours + 8));
    }
    PUT_REAL(atomic_xchg((global float *)ours + 40 + me, 1.5f) + ((global float *)ours)[40 + me]);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    read_mem_fence(CLK_LOCAL_MEM_FENCE);
    write_mem_fence(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    event_t events[2];
    prefetch(in, 16);
    events[0] = async_work_group_copy((local int4 *)given, (global const int4 *)in, 21, 0);
    events[1] = async_work_group_strided_copy(gathered, (global const int *)in, 8, 3, 0);
    events[1] = async_work_group_strided_copy((local int *)given + 100, (global const int *)in, 9, 2,
                                              events[1]);
    wait_group_events(2, events);
    PUT(as_int(given[20 - me].z));
    PUT(gathered[7 - me]);
    PUT(((local int *)given)[108 - me]);
    events[0] = async_work_group_strided_copy(ours + 64, gathered, 8, 2, 0);
    events[1] = async_work_group_copy(ours + 96, (local int *)given, 11, 0);
    wait_group_events(2, events);

    PUT(vload3(item, in).z + vload2(me, gathered - me * 2 + 1).y);
    PUT(vload16(item, in + 1).sc + vload4(1, (global const short *)in + item).w);
    int own[8] = {0};
    vstore3((int3)(1, 2, item), 1, own);
    PUT(own[2] + 10 * own[3] + 100 * own[5] + own[6]);
    vstore2((int2)(item, me), me, ours + 129);
    global const half *halves = (global const half *)in;
    const float loaded = vload_half(item, halves);
    PUT(isnan(loaded) ? 0 : as_int(loaded));
    const float2 ends = (float2)(vload_half3(item, halves).z, vloada_half3(item, halves).y);
    PUT(as_long(isnan(ends) ? 0 : ends));
    ushort stored[8] __attribute__((aligned(16))) = {0};
    const float real = ldexp((float)((global const int *)in)[item], item - 60);
    vstore_half(real, 0, (half *)stored);
    vstore_half_rtz(real, 1, (half *)stored);
    vstore_half2_rtp((float2)(real, -real), 1, (half *)stored);
    vstorea_half3_rtn((float3)(real, 65530, 1e-9f), 1, (half *)stored);
    PUT(as_long(vload4(0, stored)));
    PUT(as_long((ushort4)(vload3(0, stored + 4), 0)));
}
