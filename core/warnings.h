/* Where warnings go when the application has no function for them. */
#ifndef YK_WARNINGS_H
#define YK_WARNINGS_H

#include <yoke/runtime.h>

/* Unless `options` has a warning function or YOKE_WARNINGS is 0, gives it one that prints each
 * warning on standard error, once in the life of the process. */
yoke_status yk_warnings_set_default(yoke_options *options);

#endif
