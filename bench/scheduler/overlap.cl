kernel void churn(global uint *state, uint iterations) {
    uint x = *state;
    for (uint i = 0; i < iterations; i++)
        x = (x ^ x >> 15) * 2654435761u + i;
    *state = x;
}
