! Handles, and the structs of Yoke's C headers with the same names and fields.
module yoke_types
    use, intrinsic :: iso_c_binding
    implicit none

    ! Every 64-bit Linux ABI passes a struct of one pointer as it passes the pointer.
    type, bind(c) :: yoke_runtime
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c) :: yoke_device
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c) :: yoke_queue
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c) :: yoke_program
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c) :: yoke_kernel
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c) :: yoke_buffer
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c) :: yoke_event
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c) :: yoke_hold
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c) :: yoke_recording
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c) :: yoke_range
        integer(c_size_t) :: dimensions = 0
        integer(c_size_t) :: global(3) = 0
        integer(c_size_t) :: offset(3) = 0
        integer(c_size_t) :: group(3) = 0
    end type

    type, bind(c) :: yoke_argument
        integer(c_int) :: kind = 0
        integer(c_int) :: type = 0
        integer(c_int64_t) :: value = 0
        integer(c_size_t) :: offset = 0
        integer(c_size_t) :: size = 0
        integer(c_size_t) :: stride = 0
        integer(c_size_t) :: halo = 0
    end type

    type, bind(c) :: yoke_location
        type(c_ptr) :: buffer = c_null_ptr
        type(c_ptr) :: pointer = c_null_ptr
        integer(c_size_t) :: offset = 0
        integer(c_size_t) :: row_pitch = 0
        integer(c_size_t) :: slice_pitch = 0
    end type

    type, bind(c) :: yoke_array
        type(c_ptr) :: buffer = c_null_ptr
        type(c_ptr) :: pointer = c_null_ptr
        integer(c_size_t) :: first = 0
        integer(c_size_t) :: count = 0
        integer(c_size_t) :: item_size = 0
        integer(c_int) :: type = 0
    end type

    ! Read `value` with transfer(). `index` counts from 0.
    type, bind(c) :: yoke_extremum
        integer(c_int64_t) :: value = 0
        integer(c_int64_t) :: index = 0
    end type

    ! Read its strings with yoke_string.
    type, bind(c) :: yoke_device_properties
        integer(c_size_t) :: size = 0
        integer(c_int) :: vendor = 0
        integer(c_int) :: backend = 0
        integer(c_int) :: type = 0
        type(c_ptr) :: name = c_null_ptr
        type(c_ptr) :: platform = c_null_ptr
        integer(c_int64_t) :: global_mem_size = 0
        integer(c_int64_t) :: global_mem_cache_line_size = 0
        integer(c_int64_t) :: global_mem_cache_size = 0
        integer(c_int64_t) :: local_mem_size = 0
        integer(c_int64_t) :: max_compute_units = 0
        integer(c_int64_t) :: max_mem_alloc_size_dev = 0
        integer(c_int64_t) :: max_mem_alloc_size_host = 0
        integer(c_int64_t) :: mem_base_addr_align = 0
        type(c_ptr) :: sub_group_sizes = c_null_ptr
        integer(c_size_t) :: sub_group_size_count = 0
        integer(c_int64_t) :: default_work_group_size = 0
        type(c_ptr) :: pci_address = c_null_ptr
        type(c_ptr) :: warnings = c_null_ptr
        integer(c_size_t) :: warning_count = 0
        type(c_ptr) :: uuid = c_null_ptr
        integer(c_int64_t) :: partition = 0
        integer(c_int64_t) :: numa_node = 0
        type(c_ptr) :: local_cpus = c_null_ptr
        integer(c_int64_t) :: max_work_group_size = 0
        integer(c_int64_t) :: max_work_item_sizes(3) = 0
        integer(c_int64_t) :: max_clock_frequency = 0
        logical(c_bool) :: fp64 = .false.
        logical(c_bool) :: fp16 = .false.
        logical(c_bool) :: sub_groups = .false.
        logical(c_bool) :: portable_kernels = .false.
        logical(c_bool) :: device_pointers = .false.
        logical(c_bool) :: pinned_pointers = .false.
        logical(c_bool) :: shared_pointers = .false.
    end type

    type, bind(c) :: yoke_warning
        type(c_ptr) :: code = c_null_ptr
        type(c_ptr) :: message = c_null_ptr
    end type

    ! The module fills and reads the rest for its callers.
    type, bind(c) :: yoke_options
        integer(c_size_t) :: size = 0
        integer(c_int) :: flags = 0
        integer(c_int) :: tuning = 0
        type(c_ptr) :: cache_directory = c_null_ptr
        type(c_ptr) :: sim_file = c_null_ptr
        type(c_ptr) :: trace_file = c_null_ptr
        integer(c_size_t) :: depth = 0
        integer(c_int) :: local_rank = 0
        integer(c_int) :: local_size = 0
        type(c_funptr) :: on_warning = c_null_funptr
        type(c_ptr) :: warning_data = c_null_ptr
        type(c_ptr) :: remote = c_null_ptr
        real(c_double) :: longest_block_seconds = 0
    end type

    type, bind(c) :: yoke_queue_options
        integer(c_size_t) :: size = 0
        type(c_ptr) :: devices = c_null_ptr
        integer(c_size_t) :: device_count = 0
        type(c_ptr) :: native_stream = c_null_ptr
    end type

    type, bind(c) :: yoke_program_options
        integer(c_size_t) :: size = 0
        integer(c_int) :: language = 0
        integer(c_int) :: math = 0
        integer(c_int) :: flags = 0
        integer(c_int) :: sub_group_size = 0
        type(c_ptr) :: name = c_null_ptr
        integer(c_size_t) :: source_size = 0
        type(c_ptr) :: defines = c_null_ptr
        integer(c_size_t) :: define_count = 0
        type(c_ptr) :: include_directories = c_null_ptr
        integer(c_size_t) :: include_directory_count = 0
        type(c_ptr) :: devices = c_null_ptr
        type(c_ptr) :: build_options = c_null_ptr
        type(c_ptr) :: headers = c_null_ptr
        integer(c_size_t) :: header_count = 0
        type(c_ptr) :: parts = c_null_ptr
        integer(c_size_t) :: part_count = 0
    end type

    type, bind(c) :: yoke_command_options
        integer(c_size_t) :: size = 0
        integer(c_int) :: flags = 0
        integer(c_int) :: priority = 0
        type(c_ptr) :: wait = c_null_ptr
        integer(c_size_t) :: wait_count = 0
        type(c_ptr) :: event = c_null_ptr
        type(c_ptr) :: device = c_null_ptr
    end type

    type, bind(c) :: yoke_sort_options
        integer(c_size_t) :: size = 0
        integer(c_int) :: first_bit = 0
        integer(c_int) :: end_bit = 0
        integer(c_int) :: descending = 0
    end type

    type, bind(c) :: yoke_bind_options
        integer(c_size_t) :: size = 0
        integer(c_int) :: flags = 0
        integer(c_int) :: policy = 0
        type(c_ptr) :: selector = c_null_ptr
        integer(c_size_t) :: devices_per_rank = 0
    end type

    type, bind(c) :: yoke_binding
        integer(c_size_t) :: size = 0
        integer(c_int) :: local_rank = 0
        integer(c_int) :: local_size = 0
        type(c_ptr) :: source = c_null_ptr
        type(c_ptr) :: devices = c_null_ptr
        integer(c_size_t) :: device_count = 0
        type(c_ptr) :: cpus = c_null_ptr
        type(c_ptr) :: numa_nodes = c_null_ptr
        type(c_ptr) :: network = c_null_ptr
        type(c_ptr) :: reason = c_null_ptr
        integer(c_int) :: ranks_per_device = 0
        logical(c_bool) :: pinned = .false.
        logical(c_bool) :: local = .false.
    end type

    type, bind(c) :: yoke_mpi_options
        integer(c_size_t) :: size = 0
        integer(c_int) :: transfer = 0
        integer(c_size_t) :: depth = 0
    end type

    type, bind(c) :: yoke_mpi_message
        type(yoke_buffer) :: buffer
        integer(c_size_t) :: offset = 0
        integer(c_size_t) :: size = 0
        integer(c_int) :: peer = 0
        integer(c_int) :: tag = 0
    end type

    type, bind(c) :: yoke_explanation
        logical(c_bool) :: known = .false.
        type(c_ptr) :: against_split = c_null_ptr
        type(c_ptr) :: against_fusion = c_null_ptr
        integer(c_size_t) :: parameter_count = 0
        type(c_ptr) :: reads = c_null_ptr
        type(c_ptr) :: writes = c_null_ptr
        type(c_ptr) :: text = c_null_ptr
    end type

    ! A yoke_explanation in Fortran's own strings and arrays. Where nothing stands against a split
    ! or a fusion, the string is empty.
    type :: yoke_kernel_explanation
        logical :: known = .false.
        integer, allocatable :: reads(:), writes(:)
        character(:), allocatable :: against_split, against_fusion, text
    end type

    ! A yoke_binding in Fortran's own strings and arrays.
    type :: yoke_rank_binding
        integer :: local_rank = 0, local_size = 0, ranks_per_device = 0
        logical :: pinned = .false., local = .false.
        type(yoke_device), allocatable :: devices(:)
        character(:), allocatable :: source, cpus, numa_nodes, network, reason
    end type
end module
