/* What the library asks of yoke-cc, and what it answers. Both are records. A request comes on
 * standard input, and the answers go to standard output. */
#ifndef YK_PROTOCOL_H
#define YK_PROTOCOL_H

#include "core/compiler.h"
#include "core/forms/joint.h"
#include "core/program/record.h"

typedef enum yk_job {
    /* Reads the source. The answer is an outline: an image whose bytes are the IR of all kernels,
     * with their signatures. If there is only one kernel, its code follows as a second answer. */
    YK_JOB_OUTLINE,
    /* Joins kernels of outlines. The answers are as above, for a program of that one kernel, which
     * has the source's name. */
    YK_JOB_JOIN,
    /* Makes code of a kernel from an outline. The answer is an image in the machine's dialect, with
     * one signature. */
    YK_JOB_CODE
} yk_job;

/* A kernel of an outline. */
typedef struct yk_part {
    const yk_image *outline;
    const yk_signature *signature;
} yk_part;

typedef struct yk_request {
    yk_job job;
    yk_hardware machine;
    yk_source source; /* Except for an outline, only its math and name are sent. */
    yk_form form;
    yk_joint joint;
    const yk_part *parts; /* One, unless they are to be fused. */
    size_t part_count;
} yk_request;

/* What is read points into the reader's bytes. */
void yk_hardware_write(yk_writer *writer, const yk_hardware *machine);
void yk_hardware_read(yk_reader *reader, yk_hardware *machine);

/* The caller frees the writer's bytes, also after a failure. */
yoke_status yk_request_write(const yk_request *request, yk_writer *writer);

/* For yoke-cc, which never frees the result. It points into the bytes. */
yoke_status yk_request_read(const void *bytes, size_t size, yk_request *request);

typedef struct yk_answer {
    yoke_status status;
    const char *message; /* Of a failure. */
    bool self_contained; /* Clang read no file but those that the request held. */
    yk_image image;
} yk_answer;

yoke_status yk_answer_write(const yk_answer *answer, yk_writer *writer);

/* Reads the answer at `*bytes` and moves past it. The message points into the bytes. The caller
 * clears the image, also after a failure. */
yoke_status yk_answer_read(const char **bytes, size_t *size, yk_answer *answer);

#endif
