/* A memory object is one of Yoke's buffers, and a sub-buffer a view of it. */
#ifndef ICD_MEMORY_H
#define ICD_MEMORY_H

#include "bindings/opencl/queue.h"

/* A region that the application has mapped (map.c). */
typedef struct icd_mapping {
    struct icd_mapping *next;
    char *pointer;
    size_t offset, size;
    bool writes;
    bool own; /* The pointer is from yoke_malloc, for this mapping alone. */
} icd_mapping;

struct _cl_mem {
    icd_object object;
    cl_context context;
    cl_mem root;   /* Itself, or the buffer that it is part of, which it retains. */
    size_t origin; /* In the root. */
    size_t size;
    cl_mem_flags flags;
    bool has_properties; /* It was given an empty list of them. */
    yoke_buffer *buffer;
    icd_destructor *_Atomic destructors;

    /* The rest is guarded by the root's lock. */
    icd_mapping *mappings;
    yoke_event **transfers; /* Of commands that may still use the application's memory. */
    size_t transfer_count, transfer_capacity;

    /* Only in a root. */
    pthread_mutex_t lock;
    char *host;  /* Where mappings lie: the application's memory, or pinned memory, or NULL. */
    bool direct; /* The buffer is that very memory. */
};

/* A root without its buffer; NULL if there is no memory. */
cl_mem icd_memory_create(cl_context context, cl_mem_flags flags, size_t size);

/* Takes the event of a command that uses the object and the application's memory. The caller has
 * entered the platform. */
void icd_memory_remember(cl_mem memory, yoke_event *transfer);

/* Checks the handles that a command on one memory object starts with. */
cl_int icd_check_memory(cl_command_queue queue, cl_mem memory);

static inline bool icd_memory_has(cl_mem memory, size_t offset, size_t size) {
    return offset <= memory->size && size <= memory->size - offset;
}

static inline bool icd_host_may_read(cl_mem memory) {
    return !(memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS));
}

static inline bool icd_host_may_write(cl_mem memory) {
    return !(memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS));
}

#endif
