/* Stand-ins for the CUDA driver and the HIP runtime, found through LD_LIBRARY_PATH.
 *
 * They run kernels on the CPU. Each device has its own memory, which the host cannot touch. Work
 * runs as late as it may: when something waits for it, or polls it after a delay. A wrong current
 * device, a foreign pointer, a dead handle, freeing what work still uses, or a leak is a violation:
 * it is printed, the call fails, and the process exits with status 70.
 *
 * They read these variables, and the vendors' visibility variables, when they start:
 *   STANDIN_DEVICES=4          How many there are, at most 8.
 *   STANDIN_MEMORY=1073741824  Bytes on each.
 *   STANDIN_PCI=a,b,...        Addresses; the default is 0000:21:00.0, 0000:41:00.0, ...
 *   STANDIN_ARCH=a,b,...       HIP's gcnArchName; the last repeats.
 *   STANDIN_RELEASE=60300000   HIP's version, with that release's structs and enumerations.
 *   STANDIN_CUDA_VERSION=13000 The CUDA driver's version; the default is the toolkit's.
 *   STANDIN_APU=1              The devices are integrated and can use ordinary memory.
 *   STANDIN_SAME_UUID=1        All have one UUID.
 *   STANDIN_NO_PEERS=1         None reaches another.
 *   STANDIN_GROUP_LIMIT=1024   Every kernel's largest group.
 *   STANDIN_GRID_LIMIT=n       Groups along each side of a launch, instead of the real limits.
 *   STANDIN_DELAY_US=200       How long work looks unfinished to a poll.
 *   STANDIN_LAUNCH_US=n        By the events' times, a launch takes this long and all else nothing.
 *   STANDIN_NO_CONTEXT=1       Using a device at all is a violation.
 *   STANDIN_ALLOW_LEAKS=1      For a program that exits without closing.
 *   STANDIN_FAIL=CALL:N:CODE   The Nth call of that name (* for any) fails with the code.
 *   STANDIN_CRASH=CALL         That call raises SIGSEGV.
 */
#ifndef STANDIN_H
#define STANDIN_H

#include <stddef.h>

/* For a test that links a stand-in. */

/* Like STANDIN_FAIL, counting from now; 0 cancels. A code of 700 is a fault, and stays until the
 * device is reset. */
void standin_fail(const char *call, size_t nth, int code);

/* The name of the call that was made to fail, or NULL if none has yet. */
const char *standin_failed_call(void);

/* How often the call (* for any) has been made. */
size_t standin_calls(const char *call);

/* How often the host has waited for work that had not run. */
size_t standin_waits(void);

/* The edges of programmatic dependent launch that graphs have been given. */
size_t standin_early_edges(void);

/* Allocations, streams, events, modules, graphs and retained contexts. */
size_t standin_live_objects(void);

/* The violations since the last call, which are then forgiven. */
size_t standin_take_violations(void);

/* Ends faults, and forgets every object. */
void standin_reset(void);

#endif
