/* The queries that programs ask of an NVIDIA or AMD GPU, and that of its PCI address. */
#ifndef ICD_VENDORS_H
#define ICD_VENDORS_H

#include "bindings/opencl/device.h"

/* Adds to the device's extensions those that it can answer. */
yoke_status icd_describe_vendor(cl_device_id device);

/* CL_INVALID_VALUE if none of its extensions has this query. */
cl_int icd_answer_for_vendor(cl_device_id device, cl_device_info name, icd_query query);

/* The macros by which kernels recognise the vendor's compiler, as build options. */
const char *icd_vendor_defines(cl_device_id device);

#endif
