/* Yoke: one queue for every device in a node. This header includes the whole API. */
#ifndef YOKE_YOKE_H
#define YOKE_YOKE_H

#include <yoke/algorithms.h>
#include <yoke/argument.h>
#include <yoke/binding.h>
#include <yoke/command.h>
#include <yoke/counter.h>
#include <yoke/device.h>
#include <yoke/event.h>
#include <yoke/explain.h>
#include <yoke/job.h>
#include <yoke/memory.h>
#include <yoke/program.h>
#include <yoke/queue.h>
#include <yoke/recording.h>
#include <yoke/runtime.h>
#include <yoke/target.h>
#include <yoke/types.h>

#endif
