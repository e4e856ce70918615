#include "record.h"

#define ALIGNED(n) __attribute__((aligned(n)))
#define PACKED __attribute__((packed))

typedef struct {
    float x, y, z;
} __attribute__((aligned(16))) padded;

typedef struct entry {
    char tag;
    int value;
} PACKED ALIGNED(2) entry;

struct outer {
    struct inner {
        char tag;
        int value;
    } PACKED first;
    char last;
};

typedef struct PACKED {
    int id;
    int4 place;
    short3 speed;
} particle;

/* A target that is only built for is held to the sizes, too. */
#define HAS_SIZE(name, type, size) typedef char name[sizeof(type) == size ? 1 : -1]
HAS_SIZE(padded_size, padded, 16);
HAS_SIZE(entry_size, entry, 6);
HAS_SIZE(outer_size, struct outer, 6);
HAS_SIZE(particle_size, particle, 28);

kernel void layouts(PARAMETERS) {
    START;
    PUT(as_int(((global const padded *)in)[item].z));
    PUT(((global const entry *)in)[item].value);
    PUT(((global const struct outer *)in)[item].first.value);
    particle own[2] = {((global const particle *)in)[item]};
    own[1].place = own[0].place.wzyx >> 1;
    own[1].place.xy = own[0].place.zw;
    PUT(own[1].place.x ^ own[1].place.w ^ own[0].speed.z);
    PUT(__alignof__(int4));
}
