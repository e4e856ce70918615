/* Reads, writes, copies and fills. */
#ifndef ICD_TRANSFER_H
#define ICD_TRANSFER_H

#include "bindings/opencl/command.h"
#include "bindings/opencl/memory.h"

/* The command that moves a run of bytes between a memory object and the host. */
icd_command icd_exchange(cl_mem memory, size_t offset, size_t size, const void *host, bool to_host);

#endif
