/* A kernel's cost model and tuned classes as a record of the cache. */
#ifndef YK_STORED_H
#define YK_STORED_H

#include "core/program/record.h"
#include "scheduler/policy/tuning/model.h"
#include "scheduler/policy/tuning/tuner.h"

enum { YK_TIMING_FORMATS = 2 };

/* The latest first. */
extern const yk_record_kind yk_timing_kinds[YK_TIMING_FORMATS];

/* The caller frees the writer's bytes, also after a failure. */
yoke_status yk_timing_write(yk_key key, const yk_model *model, const yk_tuner *tuner,
                            yk_writer *writer);

/* Reads a record's payload, which may hold anything, as far as it makes sense. A class of which the
 * tuner has learned something stays as it is. `model` may be NULL. */
void yk_timing_read(const yk_record_kind *kind, yk_reader payload, yk_model *model,
                    yk_tuner *tuner);

#endif
