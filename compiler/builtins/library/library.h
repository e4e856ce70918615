/* What all files of the library share. A function named portable_NAME is the portable definition
 * of the primitive yk_NAME (../primitives.h). */
#ifndef LIBRARY_H
#define LIBRARY_H

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
/* Only mad may be fused, and every function keeps its error bound whether it is or not. */
#pragma OPENCL FP_CONTRACT OFF

#define HELPER static inline __attribute__((always_inline))
#define OVERLOADED HELPER __attribute__((overloadable))

#define PASTE(first, second) first##second
#define JOIN(first, second) PASTE(first, second)

HELPER ulong high_product(ulong x, ulong y) {
    const ulong x_low = (uint)x, y_low = (uint)y, x_high = x >> 32, y_high = y >> 32;
    const ulong first = x_high * y_low + (x_low * y_low >> 32);
    const ulong second = x_low * y_high + (uint)first;
    return x_high * y_high + (first >> 32) + (second >> 32);
}

#endif
