/* algorithms */
#ifndef YOKE_ALGORITHMS_H
#define YOKE_ALGORITHMS_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

YOKE_END_DECLARATIONS

#endif
