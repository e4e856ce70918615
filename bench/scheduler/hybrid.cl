/* Euclid's algorithm on 64-bit numbers, many times. Division is slow on a GPU, and only every 32nd
 * index has work, as in a code whose active cells are sparse: a many-core CPU can keep up. */
kernel void divisors(uint rounds, global ulong *numbers) {
    const size_t i = get_global_id(0);
    ulong seed = numbers[i] + i;
    for (uint round = 0; round < (i % 32 ? 0 : rounds); round++) {
        seed = seed * 6364136223846793005UL + 1442695040888963407UL;
        ulong a = seed;
        ulong b = (seed >> 1) ^ 0x5555555555555555UL;
        for (int step = 0; step < 16 && b; step++) {
            const ulong rest = a % b;
            a = b;
            b = rest;
        }
        seed += a;
    }
    numbers[i] = seed;
}
