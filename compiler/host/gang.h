/* A gang is as many work-items as a vector has lanes. Its function starts as a copy of the kernel
 * with more parameters, which say where the gang is. It is then widened (widen.h) and cut at its
 * barriers (regions.h), and an entry calls it for each gang of a box (entry.h). */
#ifndef CC_HOST_GANG_H
#define CC_HOST_GANG_H

#include "compiler/host/build.h"
#include "compiler/kernel.h"

/* They come before the kernel's own parameters. */
typedef enum cc_gang_parameter {
    CC_GANG_X, /* The first lane's place in the box. */
    CC_GANG_Y,
    CC_GANG_Z,
    CC_GANG_NUMBER,
    CC_GANG_FRAME, /* This and those above differ between the gangs of a group. */
    CC_GANG_BOX,
    CC_GANG_LOCAL,
    CC_GANG_SPARE,
    CC_GANG_KEPT_BEFORE, /* Values that the group keeps once, as they were at the last barrier, */
    CC_GANG_KEPT_AFTER,  /* and as they will be at the next. */
    CC_GANG_REGION,
    CC_GANG_PARAMETER_COUNT
} cc_gang_parameter;

/* i64 (i64 first): first + the lane. It is the one source of differences between lanes, and its
 * lanes never differ in bit 31 or above. */
#define CC_LANES_FROM "yk_lanes_from"

typedef struct cc_gang {
    cc_value function;
    unsigned width;
    bool crosses_rows; /* Its lanes follow the linear local id, and some may be idle. */
    uint64_t frame_bytes;
    uint64_t frame_alignment;
    uint64_t private_bytes; /* Of one work-item. */
    uint64_t local_bytes;
    /* Set when it is cut at barriers. */
    unsigned region_count;
    uint64_t kept_bytes;
    bool in_step;          /* All gangs of a group provably reach the same barriers. */
    uint64_t state_offset; /* Otherwise: where the frame has the gang's next region. */
} cc_gang;

bool cc_uses_sub_groups(const cc_kernel *kernel);
unsigned cc_sub_group_size(const cc_kernel *kernel);

/* The copy has no allocas, no local variables, and no primitives that ask about ids and sizes. */
cc_gang cc_gang_of(const cc_kernel *kernel, unsigned width, bool crosses_rows);

/* An empty function, with a gang's parameters in `type`, that its caller will absorb. */
cc_value cc_new_gang_function(LLVMModuleRef module, cc_type type);

static inline cc_value cc_gang_value(const cc_gang *gang, cc_gang_parameter parameter) {
    return LLVMGetParam(gang->function, parameter);
}

cc_value cc_lanes_from(LLVMBuilderRef builder, const cc_gang *gang, cc_value first);

/* Loads the field of a yk_host_box at this offset. */
cc_value cc_read_box(LLVMBuilderRef builder, cc_value box, size_t offset);

/* Returns the offset of that many new bytes in the frame. */
uint64_t cc_gang_reserve(cc_gang *gang, uint64_t size, uint64_t alignment);

/* Steps of cc_gang_of. */
void cc_lower_ids(cc_gang *gang, unsigned sub_group_size);
void cc_place_private_arrays(cc_gang *gang);

#endif
