/* What the files of this folder share.
 *
 * A program holds a source, and has one product for each distinct target. A product is code, or
 * for OpenCL C an outline, which has a product of its own for each kernel and form that has been
 * asked for. Code has one module for each device on which it is loaded. A kernel has one variant
 * for each device and form.
 * Locks are taken in this order: a kernel's, a joined program's, a program's, the runtime's. */
#ifndef YK_PROGRAM_INTERNAL_H
#define YK_PROGRAM_INTERNAL_H

#include "core/program/background.h"
#include "core/program/bundle.h"
#include "core/program/kernel.h"
#include "core/program/protocol.h"
#include "core/program/source.h"
#include "core/program/store.h"
#include "core/program/target.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

struct yk_programs {
    yoke_runtime *runtime;
    yk_store store;
    yk_builders *builders;
    atomic_bool store_warned;
    pthread_mutex_t lock; /* Guards the lists. Nothing is called under it. */
    LIST_HEAD(, yoke_program) programs;
    LIST_HEAD(, yoke_kernel) kernels;
    yk_bundle *bundles; /* The latest first. */
};

typedef struct yk_entry_point {
    yk_function *function;
    yk_function_limits limits;
} yk_entry_point;

typedef struct yk_loaded {
    struct yk_loaded *next;
    yoke_device *device;
    yk_module *module;
    yk_entry_point entry_points[]; /* One for each signature, found on first use. */
} yk_loaded;

/* The outcome of a build, kept until the program ends. The program's lock guards the lists,
 * `rejected` and `refusals`; the rest is constant. */
typedef struct yk_product {
    struct yk_product *next;
    yk_key key;
    char label[YK_TARGET_LABEL_SIZE];
    yoke_status status;
    char *message; /* Of a failure. */
    yoke_build_origin origin;
    bool storable; /* The key covers all that the compiler read. */
    bool rejected; /* It was stored, and a driver or yoke-cc refused it. */
    yk_image image;
    yk_key digest;             /* Of an outline's bytes. */
    struct yk_product **codes; /* Of an outline: a list for each signature, the latest first. */
    yk_loaded *loaded;
    /* The signatures again, as yoke_build_info gives them. */
    const char **names;
    const char **refusals;
    yoke_kernel_kind *kinds;
} yk_product;

/* Who is to build a program, and for what. */
typedef struct yk_order {
    yoke_program *program;
    const yk_compiler *compiler;
    const yoke_target *target;
    yoke_device *device; /* May be NULL. */
} yk_order;

struct yoke_program {
    yk_programs *owner;
    LIST_ENTRY(yoke_program) link;
    atomic_size_t references;
    yk_program_source source;
    struct yk_joining *joining; /* Of a joined kernel's program. */
    pthread_mutex_t lock; /* Guards the products. Held while building, except a kernel's code. */
    yk_product *products; /* The latest first. A C function has its only one from the start. */
};

/* What a kernel is on one device, in one form. Constant once it is in the kernel's list. */
typedef struct yk_resolution {
    struct yk_resolution *next;
    const yoke_device *device;
    yk_form form;
    yoke_status status;
    yk_variant variant;
    yk_signature signature;
    char *message; /* Of a failure. */
} yk_resolution;

/* A kernel's name in a program, to which it holds a reference. */
typedef struct yk_implementation {
    yoke_program *program;
    char *name;
} yk_implementation;

typedef struct yk_joining {
    yk_joint joint;
    size_t count;
    yk_implementation parts[YK_MOST_PARTS];
} yk_joining;

struct yoke_kernel {
    yk_resolution *_Atomic resolutions; /* Of the plain form. Read without the lock. */
    yk_resolution *_Atomic forms;       /* The others. Read and extended without it. */
    atomic_size_t references;
    yk_kernel_slot slot;
    yk_programs *owner;
    LIST_ENTRY(yoke_kernel) link;
    yk_implementation own;
    pthread_mutex_t lock; /* Guards the natives, and is held while resolving. */
    yk_implementation *natives;
    size_t native_count;
    size_t native_capacity;
    yk_wish *_Atomic wishes;
    atomic_size_t pending_wishes;
    yoke_kernel *_Atomic joined; /* Those that start with it. It holds a reference to each. */
    yoke_kernel *next_joined;
};

/* common.c */

/* Whether the handles belong to the parent of this process, so that no driver may be called. */
bool yk_programs_forked(const yk_programs *programs);
/* Tells the application of the present message, once, as trouble with the cache. */
void yk_programs_warn_of_store(yk_programs *programs, yoke_status status);
/* Copies as much of a struct that starts with its size as the caller's version holds. */
yoke_status yk_info_check(const void *info, const char *type_name);
void yk_info_write(void *info, const void *whole, size_t size);

/* program.c */

void yk_implementation_clear(yk_implementation *implementation);
void yk_joining_destroy(yk_joining *joining);
/* Without a source yet. NULL if there is no memory. */
yoke_program *yk_program_new(yk_programs *programs);
yoke_status yk_program_of_function(yoke_runtime *runtime, const char *name,
                                   yk_function_image function, yoke_program **program);
void yk_program_destroy(yoke_program *program);
bool yk_program_suits(const yoke_program *program, const yoke_device *device);
yk_order yk_order_for(yoke_program *program, yoke_device *device);

/* obtain.c */

/* The caller holds the program's lock. A failure that is kept also gives its product. */
yoke_status yk_product_obtain(yk_order *order, yk_product **product);

/* product.c */

/* Opens the device if the compiler needs it. */
yoke_status yk_order_prepare(yk_order *order, yk_build *build);
/* Makes the lists that go with the product's signatures. */
yoke_status yk_product_list_kernels(yk_product *product);
/* Records how the product's build ended. A failure that may pass destroys it, and is returned. */
yoke_status yk_product_conclude(yk_product *product, yoke_status status);
/* What was recorded, with its message. */
yoke_status yk_product_outcome(const yk_product *product);
const yk_signature *yk_product_signature(const yk_product *product, const char *name);
/* Fails with a message that lists the product's kernels. */
yoke_status yk_product_lacks(const yoke_program *program, const yk_product *product,
                             const char *name);
void yk_product_destroy(yk_product *product);

/* load.c */

/* Builds and loads a kernel in the resolution's form, and fills its variant and signature. */
yoke_status yk_implementation_load(const yk_implementation *implementation, yoke_device *device,
                                   yk_resolution *resolution);

/* bundle.c */

/* The payload stays valid until the runtime closes. */
bool yk_bundles_find(yk_programs *programs, yk_key key, yk_reader *payload);
yoke_status yk_bundles_add_listed(yk_programs *programs, const char *paths);

/* kernel.c */

yoke_status yk_implementation_make(yoke_program *program, const char *name,
                                   yk_implementation *implementation);
yoke_status yk_kernel_make(yoke_program *program, const char *name, yoke_kernel **kernel);
/* Releases the joined kernels that it owns. */
void yk_kernel_disown(yoke_kernel *kernel);
void yk_kernel_destroy(yoke_kernel *kernel);

#endif
