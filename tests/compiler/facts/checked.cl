/* clang-format off */
/* Each kernel is right if `slip` is 0. The test names lines, which therefore have fixed numbers. */
#define ITEM ((int)get_global_id(0))
#define SLIP (ITEM == 37 ? slip : 0)
#define KERNEL(name) kernel void name(global int *a, global int *b, local int *spare, int slip)

#line 10
KERNEL(copy) { b[ITEM] = a[ITEM + SLIP] + 1; }

#line 20
KERNEL(store) { b[ITEM + SLIP] = a[ITEM] + 1; }

#line 30
KERNEL(vectors) { if (ITEM < 16 || SLIP) vstore4(vload4(ITEM % 16 + SLIP, a) + 1, ITEM % 16, b); }

#line 40
KERNEL(atomics) { atomic_cmpxchg(b + ITEM + SLIP, 0, a[ITEM]); atomic_inc(b + ITEM); }

KERNEL(choice) {
    global int *from = ITEM & 1 ? a : b, *to = b;
    for (int i = 0; i < ITEM; i++)
        to++;
#line 50
    *to = from[ITEM + SLIP] + (ITEM & 1 ? 1 : ITEM + 1);
}

KERNEL(private_array) {
    int own[5];
    for (int i = 0; i < 5; i++)
        own[i] = a[ITEM] + i;
#line 60
    b[ITEM] = own[a[1] + SLIP];
}

constant int table[3] = {5, 1, 7};

#line 70
KERNEL(constant_table) { b[ITEM] = a[ITEM] + table[a[1] + SLIP]; }

KERNEL(local_arrays) {
    local int tile[16];
    const int own = get_local_id(0);
#line 80
    tile[own + max(SLIP, 0)] = a[ITEM];
    barrier(CLK_LOCAL_MEM_FENCE);
    spare[15 - own + min(SLIP, 0)] = tile[15 - own];
    barrier(CLK_LOCAL_MEM_FENCE);
    b[ITEM] = spare[own] + 1;
}

KERNEL(barriers) {
    const int own = get_local_id(0);
    int sum = 0;
    spare[own] = a[ITEM];
    if (SLIP == 1)
        return;
    for (int round = 0; round < a[3] + (SLIP == 2); round++) {
#line 90
        barrier(CLK_LOCAL_MEM_FENCE);
        const int next = spare[(own + 1) % 16];
        for (int i = 0; i < own; i++)
            sum += i;
        barrier(CLK_LOCAL_MEM_FENCE);
        spare[own] = next;
    }
    b[ITEM] = sum == 3 * own * (own - 1) / 2 && spare[own] % 16 == (own + 3) % 16 ? ITEM + 1 : -1;
}

KERNEL(search) {
    int at = ITEM;
#line 100
    while (SLIP && a[at] != -1)
        at++;
    b[ITEM] = at + 1;
}

typedef struct {
    int values[16];
} row;

#line 110
KERNEL(rows) { if (SLIP) ((global row *)b)[slip] = ((global row *)a)[1]; else b[ITEM] = ITEM + 1; }

KERNEL(escaping) {
    global int *both[2] = {a, b};
    both[a[1]][ITEM] = ITEM + 1;
}

/* Where a barrier stays, an item goes on after a fault. */
KERNEL(goes_on) {
    const int4 four = vload4(ITEM / 4 + max(SLIP, 0), a);
    const int old = atomic_cmpxchg(b + ITEM + min(SLIP, 0), 0, four.x + ITEM % 4);
    barrier(CLK_GLOBAL_MEM_FENCE);
    b[ITEM] += old + 1;
}
