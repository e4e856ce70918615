/* What the library and the code that yoke-cc makes for the host agree on. An image is a shared
 * object that exports one yk_host_code. Every field has 64 bits. */
#ifndef YK_HOST_ENTRY_H
#define YK_HOST_ENTRY_H

#include <stdint.h>

#define YK_HOST_CODE_SYMBOL "yoke_kernel"
#define YK_HOST_SUB_GROUP_SIZES 1, 2, 4, 8, 16, 32, 64

enum {
    YK_HOST_SUB_GROUP_SIZE = 8, /* Of a kernel that requires none. */
    YK_HOST_MAX_GROUP_SIZE = 1024,
    YK_HOST_MAX_PRIVATE_BYTES = 16 << 20,
    YK_HOST_MAX_VERSIONS = 3,
    YK_HOST_ARGUMENT_ALIGNMENT = 8, /* Of each argument, whatever its type. */
    YK_HOST_MEMORY_ALIGNMENT = 128, /* Of local memory and of the frames. */
    YK_HOST_SPARE_BYTES = 8192,     /* Before the first frame: room for any access of a gang. */
    YK_HOST_SEAM_BITS = 31          /* No gang's global ids differ in this bit or a higher one. */
};

/* The work-items of one call: a work-group, or a part of a range kernel's range. */
typedef struct yk_host_box {
    uint64_t origin[3]; /* The first one's global id. */
    uint64_t span[3];   /* None is 0, and span[0] is a multiple of the version's width. */
    uint64_t group_id[3];
    uint64_t group_size[3];
    uint64_t group_count[3];
    uint64_t global_size[3];
    uint64_t global_offset[3];
    uint64_t dimensions;
    uint64_t local_bytes;  /* The frames follow local memory at this distance. */
    uint64_t memory_bytes; /* Of both together. */
} yk_host_box;

/* A local argument is its offset behind the kernel's own local memory. */
typedef void (*yk_host_entry)(const void *arguments, const yk_host_box *box, void *local,
                              void *frames);

/* A version runs `width` work-items at once, one in each vector lane. They are called a gang. */
typedef struct yk_host_version {
    yk_host_entry entry;
    uint64_t width;
    uint64_t frame_bytes; /* A gang's private arrays, and the values it keeps at a barrier. */
} yk_host_version;

typedef struct yk_host_code {
    uint64_t local_bytes; /* A multiple of YK_HOST_MEMORY_ALIGNMENT. */
    uint64_t declared_local_bytes;
    uint64_t private_bytes; /* Of one work-item's arrays. */
    uint64_t has_barriers;  /* Each gang needs a frame, and no box may exceed the largest group. */
    uint64_t prints;
    uint64_t version_count;
    /* From wide to narrow. A gang is a piece of one row, except in the last version, which runs
     * any group. If that is wider than 1, its span is one row of all the group's work-items,
     * rounded up to whole gangs. */
    yk_host_version versions[YK_HOST_MAX_VERSIONS];
} yk_host_code;

#endif
