kernel void mix_words(uint salt, uint keep, uint halo, global const uint *from, global uint *to) {
    const size_t i = get_global_id(0);
    const uint old = keep ? to[i] * 3 : 0;
    to[i] = old + salt + from[i - halo] + 5 * from[i + halo];
}

/* The same, but the facts can only bound what it reads loosely. */
kernel void mix_loosely(uint salt, uint keep, uint halo, global const uint *from, global uint *to) {
    const size_t i = get_global_id(0);
    const uint zero = clz(from[i] | 0x80000000u);
    const uint old = keep ? to[i + zero] * 3 : 0;
    to[i + zero] = old + salt + from[i - halo + zero] + 5 * from[i + halo];
}
