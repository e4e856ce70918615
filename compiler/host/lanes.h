/* The state of widening, and the lanes of the values that it has made. */
#ifndef CC_HOST_LANES_H
#define CC_HOST_LANES_H

#include "compiler/host/widen.h"

/* What a value of the narrow function has become. A vector or a struct has a part for each
 * element, and any other value has one. */
typedef struct cc_wide {
    cc_value first;  /* Of an exact shape: lane 0. */
    cc_value *parts; /* Of any other: each a vector with a lane for each work-item. */
} cc_wide;

typedef struct cc_widener {
    const cc_cpu *cpu;
    unsigned width;
    cc_shapes shapes;
    cc_value function; /* The wide one. */
    LLVMBuilderRef builder;
    cc_map values;
    cc_value mask; /* The busy lanes, of which there is always one at least. */
    bool compact;  /* Lanes that are not neighbours go through a loop, to keep the code short. */
} cc_widener;

unsigned cc_part_count(cc_type type);
cc_type cc_part_vector(const cc_widener *wide, cc_type type, unsigned part);

void cc_set_first(cc_widener *wide, cc_value narrow, cc_value first);
/* Returns the parts, to be filled in. */
cc_value *cc_set_parts(cc_widener *wide, cc_value narrow);

cc_value cc_first(const cc_widener *wide, cc_value narrow);
cc_value cc_all_lanes(const cc_widener *wide, cc_value narrow, unsigned part);
/* `lane` is an i32. */
cc_value cc_one_lane(const cc_widener *wide, cc_value narrow, cc_value lane);

/* Lane n is first + n * stride. */
cc_value cc_spread(const cc_widener *wide, cc_value first, int64_t stride);

/* The mask of all lanes, or of none. */
cc_value cc_constant_mask(const cc_widener *wide, bool busy);
bool cc_all_busy(const cc_widener *wide);
/* An integer with a bit for each lane, and tests of it. */
cc_value cc_mask_bits(const cc_widener *wide, cc_value mask);
cc_value cc_any_lane(const cc_widener *wide, cc_value mask);
cc_value cc_every_lane(const cc_widener *wide, cc_value mask);

/* Branches on the condition, and goes on where it holds. Returns the block for where it does not.
 */
cc_block cc_go_on_if(const cc_widener *wide, cc_value condition, bool likely);

typedef struct cc_lane_loop {
    cc_value lane; /* An i32. */
    cc_value left; /* The bits of this lane and of those to come. */
} cc_lane_loop;

/* What is built between these two runs for each busy lane, in rising order. */
cc_lane_loop cc_open_lane_loop(const cc_widener *wide);
void cc_close_lane_loop(const cc_widener *wide, cc_lane_loop loop);

/* Each adds the wide form of an instruction at the builder's place. */
void cc_widen_instruction(cc_widener *wide, cc_value instruction);
void cc_widen_access(cc_widener *wide, cc_value narrow);

#endif
