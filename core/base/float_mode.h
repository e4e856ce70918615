/* A thread inherits the floating-point mode of the one that starts it, and a compiler folds
 * constants in the mode of its thread. So the calls in which a driver starts its threads or
 * compiles are made in IEEE's default mode, whatever the application has set. */
#ifndef YK_FLOAT_MODE_H
#define YK_FLOAT_MODE_H

#include <fenv.h>

/* Returns the application's mode, for fesetenv. */
static inline fenv_t yk_enter_ieee_mode(void) {
    fenv_t before;
    fegetenv(&before);
    fesetenv(FE_DFL_ENV);
    return before;
}

#endif
