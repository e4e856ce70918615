/* Finding the platforms without the loader.
 *
 * Under `yoke run` the loader knows only Yoke's own driver. Where that driver is registered for
 * good, the loader may be in the middle of starting it. So in both cases the other drivers are
 * loaded here. Calls on their objects still go through the loader, which only forwards them. */
#ifndef YK_OPENCL_PLATFORMS_H
#define YK_OPENCL_PLATFORMS_H

#include "backends/opencl/driver.h"

/* Loads the libraries of a list with a colon after each, which it cuts up, and replaces the calls
 * that would start the loader. */
void yk_opencl_bypass_loader(char *libraries, yk_opencl_calls *calls);

#endif
