/* How a value differs from lane to lane. */
#ifndef CC_HOST_SHAPE_H
#define CC_HOST_SHAPE_H

#include "compiler/host/route.h"

typedef enum cc_shape_kind {
    CC_SHAPE_UNKNOWN,
    CC_SHAPE_EXACT,  /* Lane n has lane 0's value + n * stride, with the wrap of its type. */
    CC_SHAPE_LIKELY, /* The same for most gangs, so that a test at run time pays. */
    CC_SHAPE_ANY
} cc_shape_kind;

typedef struct cc_shape {
    cc_shape_kind kind;
    int64_t stride; /* In bytes, for a pointer. */
    /* Of an exact one: the busy lanes keep the stride when they are extended in this way. */
    bool extends_signed;
    bool extends_unsigned;
} cc_shape;

#define CC_UNIFORM ((cc_shape){CC_SHAPE_EXACT, 0, true, true})
#define CC_VARYING ((cc_shape){.kind = CC_SHAPE_ANY})

typedef struct cc_shapes cc_shapes;

/* Gives the shape of a parameter or an instruction, or an unknown one to leave it to the rules. */
typedef cc_shape (*cc_shape_source)(const cc_shapes *shapes, cc_value value);

struct cc_shapes {
    cc_route route;
    cc_map by_value;
    cc_shape_source source;
};

/* Also follows the route. The function is as cc_route_of wants it. */
cc_shapes cc_shapes_of(cc_value function, cc_shape_source source);

cc_shape cc_shape_of(const cc_shapes *shapes, cc_value value);

static inline bool cc_is_uniform(const cc_shapes *shapes, cc_value value) {
    const cc_shape shape = cc_shape_of(shapes, value);
    return shape.kind == CC_SHAPE_EXACT && !shape.stride;
}

#endif
