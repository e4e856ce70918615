/* The stand-in for a profiler's library. */
#ifndef STANDIN_PROFILER_H
#define STANDIN_PROFILER_H

enum { STANDIN_RANGES_SIZE = 4096 };

/* The ranges so far, each as [name]. */
extern char standin_ranges[STANDIN_RANGES_SIZE];

#endif
