#include "scheduler/policy/placement/shares.h"

#include <math.h>
#include <string.h>

/* What is left of a launch's weight after each further one. */
static const double fading = 0.97;

static double sum(const double *values, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

void yk_shares_balance(const double *rates, size_t count, size_t slices, double *shares) {
    for (size_t i = 0; i < count; i++)
        shares[i] = rates[i];
    for (size_t round = 0; round < count; round++) {
        const double total = sum(shares, count);
        size_t least = count;
        for (size_t i = 0; i < count; i++) {
            shares[i] /= total;
            if (shares[i] > 0 && (least == count || shares[i] <= shares[least]))
                least = i;
        }
        if (least == count || shares[least] >= 1 || shares[least] * (double)slices > 1 - 1e-9)
            return;
        shares[least] = 0;
    }
}

void yk_shares_bounds(const double *shares, size_t count, size_t slices, size_t *bounds) {
    const double total = sum(shares, count);
    double below = 0;
    bounds[0] = 0;
    for (size_t i = 0; i < count; i++) {
        below += shares[i];
        const double bound = round(below / total * (double)slices);
        bounds[i + 1] = below >= total || bound >= (double)slices ? slices : (size_t)bound;
    }
}

bool yk_shares_cap(const double *caps, size_t count, double *shares) {
    if (sum(caps, count) < 1)
        return false;
    for (size_t round = 0; round < count; round++) {
        double excess = 0;
        double open_shares = 0;
        double open_caps = 0;
        for (size_t i = 0; i < count; i++) {
            excess += fmax(shares[i] - caps[i], 0);
            shares[i] = fmin(shares[i], caps[i]);
            open_shares += shares[i] < caps[i] ? shares[i] : 0;
            open_caps += shares[i] < caps[i] ? caps[i] : 0;
        }
        for (size_t i = 0; i < count && excess > 0; i++) {
            if (shares[i] < caps[i])
                shares[i] +=
                    excess * (open_shares > 0 ? shares[i] / open_shares : caps[i] / open_caps);
        }
    }
    return true;
}

void yk_mix_add(yk_mix *mix, uint64_t key, const yk_launch_cost *costs, size_t count) {
    struct yk_mixed *same = NULL;
    struct yk_mixed *lightest = mix->launches;
    for (struct yk_mixed *each = mix->launches; each < mix->launches + YK_MIXED_LAUNCHES; each++) {
        each->weight = each->weight > 0.05 ? each->weight * fading : 0;
        same = each->key == key ? each : same;
        if (each->weight * each->costs[0].seconds < lightest->weight * lightest->costs[0].seconds)
            lightest = each;
    }
    if (!same) {
        same = lightest;
        same->key = key;
        same->weight = 0;
    }
    same->weight++;
    memcpy(same->costs, costs, count * sizeof *costs);
}

static double streamed(const yk_launch_cost *cost) {
    return fmax(cost->seconds, cost->streamed_seconds);
}

double yk_mix_seconds(const yk_mix *mix, const double *shares, size_t count) {
    double seconds = 0;
    double weight = 0;
    for (const struct yk_mixed *each = mix->launches; each < mix->launches + YK_MIXED_LAUNCHES;
         each++) {
        double longest = 0;
        for (size_t i = 0; i < count; i++) {
            const yk_launch_cost *cost = &each->costs[i];
            longest =
                fmax(longest, shares[i] * (shares[i] > cost->cap ? streamed(cost) : cost->seconds));
        }
        seconds += each->weight * longest;
        weight += each->weight;
    }
    return seconds / weight;
}

/* Either no device takes more than it holds, or those that would are counted at their links' pace.
 */
void yk_mix_balance(const yk_mix *mix, size_t count, size_t slices, double *shares) {
    double rates[2][YOKE_MAX_DEVICES] = {{0}};
    double caps[YOKE_MAX_DEVICES] = {0};
    for (size_t i = 0; i < count; i++) {
        double seconds[2] = {0, 0};
        caps[i] = 1;
        for (const struct yk_mixed *each = mix->launches; each < mix->launches + YK_MIXED_LAUNCHES;
             each++) {
            seconds[0] += each->weight * each->costs[i].seconds;
            seconds[1] += each->weight * streamed(&each->costs[i]);
            caps[i] = each->weight > 0 ? fmin(caps[i], each->costs[i].cap) : caps[i];
        }
        rates[0][i] = 1 / seconds[0];
        rates[1][i] = 1 / seconds[1];
    }
    yk_shares_balance(rates[0], count, slices, shares);
    for (size_t i = 0; i < count; i++)
        rates[1][i] = shares[i] > caps[i] ? rates[1][i] : rates[0][i];
    double streaming[YOKE_MAX_DEVICES];
    yk_shares_balance(rates[1], count, slices, streaming);
    if (!yk_shares_cap(caps, count, shares) ||
        yk_mix_seconds(mix, streaming, count) < yk_mix_seconds(mix, shares, count))
        memcpy(shares, streaming, count * sizeof *shares);
}
