/* binding */
#ifndef YOKE_BINDING_H
#define YOKE_BINDING_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

YOKE_END_DECLARATIONS

#endif
