/* Choosing among the NVRTCs that a node has. */
#ifndef YK_NVRTC_H
#define YK_NVRTC_H

#include "backends/common/rtc/rtc.h"

typedef struct yk_nvrtc {
    const yk_rtc *rtc;
    unsigned version; /* Such as 1204 for 12.4. */
    unsigned ptx_for; /* If it gives PTX, the capability to ask for; 0 if it gives a cubin. */
} yk_nvrtc;

/* The first NVRTC, in the library path's order, that knows the capability (90 for sm_90) and whose
 * code the driver loads. Failing that, one that is older than the GPU, whose PTX the driver can
 * finish. `driver_major` is that of the driver's CUDA version, or 0 if it is not known. */
yoke_status yk_nvrtc_choose(unsigned capability, unsigned driver_major, yk_nvrtc *chosen);

#endif
