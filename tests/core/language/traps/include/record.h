#ifndef RECORD_H
#define RECORD_H

#include "place.h"

#define PARAMETERS global const uchar *in, global long *out
#define START                                                                                      \
    const int item = PLACE;                                                                        \
    global long *record = out + 512 * item
#define PUT(...) (*record++ = __LINE__, *record++ = (long)(__VA_ARGS__))
#define PUT_REAL(...) PUT(1024 * (__VA_ARGS__))

#endif
