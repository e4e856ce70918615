! Yoke for Fortran: `use yoke`. The C headers state each call's contract.
module yoke
    use yoke_constants
    use yoke_types
    use yoke_support, only: yoke_check, yoke_fail, yoke_last_error, yoke_string
    use yoke_values
    use yoke_devices
    use yoke_programs
    use yoke_memory
    use yoke_commands
    use yoke_algorithms
    use yoke_job
    implicit none
end module
