#ifndef RECORD_H
#define RECORD_H

#include "place.h"

#define PARAMETERS global const uchar *in, global long *out
#define START                                                                                      \
    const int item = PLACE;                                                                        \
    global long *record = out + 512 * item
#define PUT(value) (*record++ = __LINE__, *record++ = (long)(value))
#define PUT_REAL(value) PUT(1024 * (value))

#endif
