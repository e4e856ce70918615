/* Whether MPI can be given a buffer's own memory. */
#include "context.h"

#include "core/base/environment.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* How an MPI library is asked whether it takes one vendor's pointers. The functions are looked up
 * at run time, because sites swap builds of MPI under a program. */
static const struct {
    yoke_backend backend;
    const char *function;
} queries[] = {
    {YOKE_BACKEND_CUDA, "MPIX_Query_cuda_support"},
    {YOKE_BACKEND_HIP, "MPIX_Query_rocm_support"},
    {YOKE_BACKEND_HIP, "MPIX_Query_hip_support"},
    {YOKE_BACKEND_LEVEL_ZERO, "MPIX_Query_ze_support"},
};

/* A switch counts only for the library that reads it: a site's modules leave the others set. */
static const struct {
    yoke_backend backend;
    const char *library; /* Words in MPI_Get_library_version. */
    const char *variable;
} switches[] = {
    {YOKE_BACKEND_CUDA, "CRAY MPICH", "MPICH_GPU_SUPPORT_ENABLED"},
    {YOKE_BACKEND_HIP, "CRAY MPICH", "MPICH_GPU_SUPPORT_ENABLED"},
    {YOKE_BACKEND_CUDA, "MVAPICH", "MV2_USE_CUDA"},
    {YOKE_BACKEND_HIP, "MVAPICH", "MV2_USE_ROCM"},
    {YOKE_BACKEND_CUDA, "Intel(R) MPI", "I_MPI_OFFLOAD"},
    {YOKE_BACKEND_LEVEL_ZERO, "Intel(R) MPI", "I_MPI_OFFLOAD"},
};

/* The value of this library's own switch, or NULL. */
static const char *own_switch(yoke_backend backend) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(version, &length);
    for (size_t i = 0; i < YK_COUNT(switches); i++) {
        if (switches[i].backend == backend && strstr(version, switches[i].library))
            return secure_getenv(switches[i].variable);
    }
    return NULL;
}

static bool mpi_says_it_is_aware(yoke_backend backend) {
    const char *value = own_switch(backend);
    if (value && *value)
        return strtol(value, NULL, 10) > 0;
    for (size_t i = 0; i < YK_COUNT(queries); i++) {
        void *symbol =
            queries[i].backend == backend ? dlsym(RTLD_DEFAULT, queries[i].function) : NULL;
        int (*query)(void) = NULL;
        memcpy((void *)&query, (const void *)&symbol, sizeof query);
        if (query && query() == 1)
            return true;
    }
    return false;
}

static bool computes_in_host_memory(const yoke_queue *queue) {
    for (size_t i = 0; i < yoke_queue_device_count(queue); i++) {
        if (yoke_device_get_properties(yoke_queue_device(queue, i))->type != YOKE_DEVICE_CPU)
            return false;
    }
    return true;
}

static yoke_status decide(yoke_mpi *mpi, bool direct, const char *reason) {
    mpi->transfer = direct ? YOKE_MPI_TRANSFER_DIRECT : YOKE_MPI_TRANSFER_STAGED;
    mpi->transfer_reason = reason;
    /* MPI finds out what a device pointer is through the driver, which needs its context. */
    yoke_native native = {.size = sizeof native};
    return direct && mpi->device ? yoke_device_native(mpi->device, &native) : YOKE_SUCCESS;
}

yoke_status yk_mpi_choose_transfer(yoke_mpi *mpi, yoke_mpi_transfer wish) {
    if ((unsigned)wish > YOKE_MPI_TRANSFER_DIRECT)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%d is not a yoke_mpi_transfer", (int)wish);
    const char *asker = wish ? "yoke_mpi_options says so" : "YOKE_MPI_GPU_AWARE says so";
    if (computes_in_host_memory(mpi->queue))
        return wish ? decide(mpi, wish == YOKE_MPI_TRANSFER_DIRECT, asker)
                    : decide(mpi, true, "the queue computes in the host's memory");
    if (!wish && yk_env(YK_ENV_MPI_GPU_AWARE)) {
        bool aware = false;
        YK_TRY(yk_env_flag(YK_ENV_MPI_GPU_AWARE, &aware));
        wish = aware ? YOKE_MPI_TRANSFER_DIRECT : YOKE_MPI_TRANSFER_STAGED;
    }
    if (yoke_queue_device_count(mpi->queue) > 1)
        return decide(mpi, false, "the queue has several devices");
    mpi->device = yoke_queue_device(mpi->queue, 0);
    const yoke_device_properties *device = yoke_device_get_properties(mpi->device);
    if (!device->device_pointers)
        return decide(mpi, false, "the device's memory has no addresses");
    if (device->backend == YOKE_BACKEND_REMOTE)
        return decide(mpi, false, "the device is on another node");
    if (wish)
        return decide(mpi, wish == YOKE_MPI_TRANSFER_DIRECT, asker);
    return mpi_says_it_is_aware(device->backend)
               ? decide(mpi, true, "MPI says that it takes this device's pointers")
               : decide(mpi, false, "MPI does not say that it takes this device's pointers");
}

yoke_mpi_transfer yoke_mpi_get_transfer(const yoke_mpi *mpi, const char **reason) {
    if (reason)
        *reason = mpi ? mpi->transfer_reason : "mpi is NULL";
    return mpi ? mpi->transfer : YOKE_MPI_TRANSFER_DEFAULT;
}
