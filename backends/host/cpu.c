/* This machine's CPU, in the words that a compiler takes. Only what changes the code is named, so
 * that the nodes of a cluster share their cached kernels. */
#include "backends/host/compiler.h"

#include "core/device/target.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

enum { FEATURES_SIZE = 256 };

static bool add_feature(char features[FEATURES_SIZE], const char *name, bool present) {
    const size_t used = strlen(features);
    if (present)
        snprintf(features + used, FEATURES_SIZE - used, "%s+%s", used ? "," : "", name);
    return present;
}

#if defined(__x86_64__)
static const char *find_features(char features[FEATURES_SIZE]) {
#define HAS(name) (int)add_feature(features, name, __builtin_cpu_supports(name))
    int count = HAS("popcnt");
    count += HAS("sse4.2");
    if (count < 2)
        return "x86-64";
    count += HAS("avx2");
    count += HAS("fma");
    count += HAS("bmi");
    count += HAS("bmi2");
    if (count < 6)
        return "x86-64-v2";
    count += HAS("avx512f");
    count += HAS("avx512cd");
    count += HAS("avx512vl");
    count += HAS("avx512bw");
    count += HAS("avx512dq");
    return count < 11 ? "x86-64-v3" : "x86-64-v4";
#undef HAS
}
#elif defined(__aarch64__)
static const char *find_features(char features[FEATURES_SIZE]) {
    add_feature(features, "lse", getauxval(AT_HWCAP) & HWCAP_ATOMICS);
    add_feature(features, "sve", getauxval(AT_HWCAP) & HWCAP_SVE);
    return "armv8-a";
}
#else
static const char *find_features(char features[FEATURES_SIZE]) {
    add_feature(features, "", false);
    return "generic";
}
#endif

void yk_host_describe_cpu(yoke_target *target) {
    struct utsname system;
    char features[FEATURES_SIZE] = "";
    if (uname(&system) == 0) {
        char triple[sizeof system.machine + sizeof "-unknown-linux-gnu"];
        snprintf(triple, sizeof triple, "%s-unknown-linux-gnu", system.machine);
        yk_target_set_string(target, "arch", system.machine);
        yk_target_set_string(target, "triple", triple);
    }
    yk_target_set_string(target, "device_name", find_features(features));
    yk_target_set_string(target, "device_features", features);
}
