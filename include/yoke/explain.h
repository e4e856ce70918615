/* What Yoke sees of a kernel: what it reads and writes, and how it may be run. */
#ifndef YOKE_EXPLAIN_H
#define YOKE_EXPLAIN_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

/* How much of a buffer a kernel reads, or writes. */
typedef enum yoke_reach {
    YOKE_REACH_NONE = 0,
    YOKE_REACH_BOUNDED = 1, /* A part that follows from the range and the other arguments. */
    YOKE_REACH_ANYWHERE = 2 /* The data decide, or Yoke cannot see the code. */
} yoke_reach;

/* It speaks of a launch with ordinary sizes. Each real launch is judged by its own arguments. Yoke
 * allocates it, and later releases may add members at the end. */
typedef struct yoke_explanation {
    bool known; /* False for native code, and for text that only a driver could read. */
    /* What keeps a launch from being split over devices, and from being fused with the next, as
     * "file:line: reason". NULL if nothing does. */
    const char *against_split;
    const char *against_fusion;
    size_t parameter_count; /* The length of the next two. Only memory parameters have a reach. */
    const yoke_reach *reads;
    const yoke_reach *writes;
    const char *text; /* All of it and each access, for people, as `yoke build --explain` prints. */
} yoke_explanation;

/* Builds the kernel for the device, unless that is done, and explains the code that runs there. */
YOKE_API yoke_status yoke_kernel_explain(yoke_kernel *kernel, yoke_device *device,
                                         yoke_explanation **explanation);

/* The same for a kernel of a program on a target, which need not be present (yoke_program_build).
 */
YOKE_API yoke_status yoke_program_explain(yoke_program *program, const yoke_target *target,
                                          const char *kernel_name, yoke_explanation **explanation);

YOKE_API void yoke_explanation_release(yoke_explanation *explanation);

YOKE_END_DECLARATIONS

#endif
