! The constants of Yoke's C headers, under the same names.
module yoke_constants
    use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t, c_size_t
    implicit none
    private :: c_double, c_int, c_int64_t, c_size_t

    ! yoke_status
    integer(c_int), parameter :: YOKE_SUCCESS = 0
    integer(c_int), parameter :: YOKE_ERROR_ARGUMENT = 1
    integer(c_int), parameter :: YOKE_ERROR_NOT_FOUND = 2
    integer(c_int), parameter :: YOKE_ERROR_ABSENT = 3
    integer(c_int), parameter :: YOKE_ERROR_UNSUPPORTED = 4
    integer(c_int), parameter :: YOKE_ERROR_UNAVAILABLE = 5
    integer(c_int), parameter :: YOKE_ERROR_BUILD = 6
    integer(c_int), parameter :: YOKE_ERROR_OUT_OF_MEMORY = 7
    integer(c_int), parameter :: YOKE_ERROR_LIMIT = 8
    integer(c_int), parameter :: YOKE_ERROR_DRIVER = 9
    integer(c_int), parameter :: YOKE_ERROR_DEVICE_LOST = 10
    integer(c_int), parameter :: YOKE_ERROR_POISONED = 11
    integer(c_int), parameter :: YOKE_ERROR_TIMEOUT = 12
    integer(c_int), parameter :: YOKE_ERROR_STATE = 13
    integer(c_int), parameter :: YOKE_ERROR_FORKED = 14
    integer(c_int), parameter :: YOKE_ERROR_FILE = 15
    integer(c_int), parameter :: YOKE_ERROR_FORMAT = 16
    integer(c_int), parameter :: YOKE_ERROR_TASK = 17
    integer(c_int), parameter :: YOKE_ERROR_CHECK = 18
    integer(c_int), parameter :: YOKE_ERROR_PEER = 19

    ! yoke_backend
    integer(c_int), parameter :: YOKE_BACKEND_HOST = 0
    integer(c_int), parameter :: YOKE_BACKEND_OPENCL = 1
    integer(c_int), parameter :: YOKE_BACKEND_CUDA = 2
    integer(c_int), parameter :: YOKE_BACKEND_HIP = 3
    integer(c_int), parameter :: YOKE_BACKEND_LEVEL_ZERO = 4
    integer(c_int), parameter :: YOKE_BACKEND_VULKAN = 5
    integer(c_int), parameter :: YOKE_BACKEND_SIM = 6
    integer(c_int), parameter :: YOKE_BACKEND_REMOTE = 7

    ! yoke_type
    integer(c_int), parameter :: YOKE_TYPE_OTHER = 0
    integer(c_int), parameter :: YOKE_TYPE_CHAR = 1
    integer(c_int), parameter :: YOKE_TYPE_UCHAR = 2
    integer(c_int), parameter :: YOKE_TYPE_SHORT = 3
    integer(c_int), parameter :: YOKE_TYPE_USHORT = 4
    integer(c_int), parameter :: YOKE_TYPE_INT = 5
    integer(c_int), parameter :: YOKE_TYPE_UINT = 6
    integer(c_int), parameter :: YOKE_TYPE_LONG = 7
    integer(c_int), parameter :: YOKE_TYPE_ULONG = 8
    integer(c_int), parameter :: YOKE_TYPE_FLOAT = 9
    integer(c_int), parameter :: YOKE_TYPE_DOUBLE = 10

    ! yoke_vendor
    integer(c_int), parameter :: YOKE_VENDOR_UNKNOWN = 0
    integer(c_int), parameter :: YOKE_VENDOR_NVIDIA = 1
    integer(c_int), parameter :: YOKE_VENDOR_AMD = 2
    integer(c_int), parameter :: YOKE_VENDOR_INTEL = 3
    integer(c_int), parameter :: YOKE_VENDOR_ARM = 4
    integer(c_int), parameter :: YOKE_VENDOR_APPLE = 5
    integer(c_int), parameter :: YOKE_VENDOR_IBM = 6
    integer(c_int), parameter :: YOKE_VENDOR_QUALCOMM = 7

    ! yoke_device_type
    integer(c_int), parameter :: YOKE_DEVICE_OTHER = 0
    integer(c_int), parameter :: YOKE_DEVICE_CPU = 1
    integer(c_int), parameter :: YOKE_DEVICE_GPU = 2
    integer(c_int), parameter :: YOKE_DEVICE_ACCELERATOR = 3

    ! yoke_runtime_flag
    integer(c_int), parameter :: YOKE_RUNTIME_REPRODUCIBLE = 1
    integer(c_int), parameter :: YOKE_RUNTIME_NO_EVICTION = 2
    integer(c_int), parameter :: YOKE_RUNTIME_REQUIRE_CACHED = 4
    integer(c_int), parameter :: YOKE_RUNTIME_CHECK = 8
    integer(c_int), parameter :: YOKE_RUNTIME_EXCLUSIVE = 16

    ! yoke_tuning
    integer(c_int), parameter :: YOKE_TUNING_DEFAULT = 0
    integer(c_int), parameter :: YOKE_TUNING_ON = 1
    integer(c_int), parameter :: YOKE_TUNING_OFF = 2
    integer(c_int), parameter :: YOKE_TUNING_FROZEN = 3

    ! yoke_bind_policy
    integer(c_int), parameter :: YOKE_BIND_POLICY_DEFAULT = 0
    integer(c_int), parameter :: YOKE_BIND_POLICY_BALANCED = 1
    integer(c_int), parameter :: YOKE_BIND_POLICY_NEAREST = 2

    ! yoke_bind_flag
    integer(c_int), parameter :: YOKE_BIND_CPUS = 1
    integer(c_int), parameter :: YOKE_BIND_MEMORY = 2
    integer(c_int), parameter :: YOKE_BIND_EXCLUSIVE = 4

    ! yoke_command_flag
    integer(c_int), parameter :: YOKE_COMMAND_TIMED = 1
    integer(c_int), parameter :: YOKE_COMMAND_UNORDERED = 2
    integer(c_int), parameter :: YOKE_COMMAND_WHOLE = 4
    integer(c_int), parameter :: YOKE_COMMAND_TUNE = 8

    ! yoke_argument_kind
    integer(c_int), parameter :: YOKE_ARGUMENT_NONE = 0
    integer(c_int), parameter :: YOKE_ARGUMENT_SCALAR = 1
    integer(c_int), parameter :: YOKE_ARGUMENT_BYTES = 2
    integer(c_int), parameter :: YOKE_ARGUMENT_LOCAL = 3
    integer(c_int), parameter :: YOKE_ARGUMENT_POINTER = 4
    integer(c_int), parameter :: YOKE_ARGUMENT_READS = 5
    integer(c_int), parameter :: YOKE_ARGUMENT_UPDATES = 6
    integer(c_int), parameter :: YOKE_ARGUMENT_OVERWRITES = 7
    integer(c_int), parameter :: YOKE_ARGUMENT_USES = 8

    ! yoke_pointer_kind
    integer(c_int), parameter :: YOKE_POINTER_DEVICE = 0
    integer(c_int), parameter :: YOKE_POINTER_PINNED = 1
    integer(c_int), parameter :: YOKE_POINTER_SHARED = 2

    ! yoke_language
    integer(c_int), parameter :: YOKE_LANGUAGE_OPENCL_C = 0
    integer(c_int), parameter :: YOKE_LANGUAGE_CUDA = 1
    integer(c_int), parameter :: YOKE_LANGUAGE_PTX = 2
    integer(c_int), parameter :: YOKE_LANGUAGE_CUBIN = 3
    integer(c_int), parameter :: YOKE_LANGUAGE_HIP = 4
    integer(c_int), parameter :: YOKE_LANGUAGE_HIP_CODE_OBJECT = 5
    integer(c_int), parameter :: YOKE_LANGUAGE_SPIRV = 6
    integer(c_int), parameter :: YOKE_LANGUAGE_VULKAN_SPIRV = 7
    integer(c_int), parameter :: YOKE_LANGUAGE_GLSL = 8
    integer(c_int), parameter :: YOKE_LANGUAGE_FUNCTION = 9

    ! yoke_math
    integer(c_int), parameter :: YOKE_MATH_DEFAULT = 0
    integer(c_int), parameter :: YOKE_MATH_STRICT = 1
    integer(c_int), parameter :: YOKE_MATH_FAST = 2

    integer(c_int), parameter :: YOKE_REACH_NONE = 0
    integer(c_int), parameter :: YOKE_REACH_BOUNDED = 1
    integer(c_int), parameter :: YOKE_REACH_ANYWHERE = 2

    ! yoke_operation
    integer(c_int), parameter :: YOKE_SUM = 0
    integer(c_int), parameter :: YOKE_MIN = 1
    integer(c_int), parameter :: YOKE_MAX = 2
    integer(c_int), parameter :: YOKE_MIN_AND_INDEX = 3
    integer(c_int), parameter :: YOKE_MAX_AND_INDEX = 4

    ! yoke_counter
    integer(c_int), parameter :: YOKE_COUNTER_LAUNCHES = 0
    integer(c_int), parameter :: YOKE_COUNTER_ITEMS = 1
    integer(c_int), parameter :: YOKE_COUNTER_SPLIT_PARTS = 2
    integer(c_int), parameter :: YOKE_COUNTER_GRAPH_LAUNCHES = 3
    integer(c_int), parameter :: YOKE_COUNTER_BYTES_IN = 4
    integer(c_int), parameter :: YOKE_COUNTER_BYTES_OUT = 5
    integer(c_int), parameter :: YOKE_COUNTER_BYTES_PEER = 6
    integer(c_int), parameter :: YOKE_COUNTER_EVICTIONS = 7
    integer(c_int), parameter :: YOKE_COUNTER_DRIVER_ALLOCATIONS = 8
    integer(c_int), parameter :: YOKE_COUNTER_MEMORY_IN_USE = 9
    integer(c_int), parameter :: YOKE_COUNTER_MEMORY_POOLED = 10
    integer(c_int), parameter :: YOKE_COUNTER_MEMORY_PEAK = 11
    integer(c_int), parameter :: YOKE_COUNTER_FAILED_COMMANDS = 12
    integer(c_int), parameter :: YOKE_COUNTER_MERGED_LAUNCHES = 13
    integer(c_int), parameter :: YOKE_COUNTER_FUSED_LAUNCHES = 14
    integer(c_int), parameter :: YOKE_COUNTER_EARLY_LAUNCHES = 15

    ! yoke_mpi_transfer
    integer(c_int), parameter :: YOKE_MPI_TRANSFER_DEFAULT = 0
    integer(c_int), parameter :: YOKE_MPI_TRANSFER_STAGED = 1
    integer(c_int), parameter :: YOKE_MPI_TRANSFER_DIRECT = 2

    integer(c_size_t), parameter :: YOKE_WHOLE = -1
    integer(c_int64_t), parameter :: YOKE_NO_INDEX = -1
    real(c_double), parameter :: YOKE_FOREVER = -1
end module
