/* Who meets whom, so that in each round everyone has at most one partner. */
#ifndef CLI_MPI_BENCH_PAIRS_H
#define CLI_MPI_BENCH_PAIRS_H

/* In this many rounds each of `count` players meets every other once. */
static inline int pairs_rounds(int count) {
    return count < 2 ? 0 : count - 1 + count % 2;
}

/* The partner's number, or -1 for none. Those whose numbers add up to the round's meet; the one
 * that would meet itself gets the last player, or a rest if their count is odd. */
static inline int pairs_partner(int player, int round, int count) {
    const int rounds = pairs_rounds(count);
    if (round >= rounds)
        return -1;
    if (player == rounds)
        return (round % 2 ? round + rounds : round) / 2;
    const int partner = (round - player + rounds) % rounds;
    if (partner != player)
        return partner;
    return count % 2 ? -1 : rounds;
}

#endif
