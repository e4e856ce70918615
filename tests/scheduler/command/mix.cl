kernel void mix_words(uint salt, uint keep, uint halo, global const uint *from, global uint *to) {
    const size_t i = get_global_id(0);
    const uint old = keep ? to[i] * 3 : 0;
    to[i] = old + salt + from[i - halo] + 5 * from[i + halo];
}
