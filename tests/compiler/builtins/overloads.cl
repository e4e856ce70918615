/* Overloads of the user's join the built-in ones, and hide none. */
int __attribute__((overloadable)) pow(int base, int exponent) {
    return exponent ? base << 8 : 1;
}

KERNEL(overloads) {
    const int zero = out[2];
    CHECK(pow(3 + zero, 1) == 768 && fabs(pow(1.5f + zero, 2.0f) - 2.25f) < 1e-5f);
    CHECK(work_group_reduce_add(1) == get_local_size(0) * get_local_size(1));
    FINISH();
}
