! Programs and their kernels.
module yoke_programs
    use yoke_support
    implicit none
    private
    public :: yoke_program_release, yoke_kernel_release, yoke_kernel_attach, yoke_program_create
    public :: yoke_program_create_from_file, yoke_kernel_create, yoke_bundle_add_file
    public :: yoke_kernel_explain

    interface
        subroutine yoke_program_release(program) bind(c)
            import
            type(yoke_program), value :: program
        end subroutine

        subroutine yoke_kernel_release(kernel) bind(c)
            import
            type(yoke_kernel), value :: kernel
        end subroutine

        integer(c_int) function yoke_kernel_attach(kernel, native) bind(c)
            import
            type(yoke_kernel), value :: kernel, native
        end function

        integer(c_int) function c_program_create(runtime, source, options, program) &
            bind(c, name='yoke_program_create')
            import
            type(yoke_runtime), value :: runtime
            character(kind=c_char), intent(in) :: source(*)
            type(yoke_program_options), intent(in) :: options
            type(yoke_program), intent(out) :: program
        end function

        integer(c_int) function c_program_create_from_file(runtime, path, options, program) &
            bind(c, name='yoke_program_create_from_file')
            import
            type(yoke_runtime), value :: runtime
            character(kind=c_char), intent(in) :: path(*)
            type(yoke_program_options), intent(in) :: options
            type(yoke_program), intent(out) :: program
        end function

        integer(c_int) function c_kernel_create(program, name, kernel) &
            bind(c, name='yoke_kernel_create')
            import
            type(yoke_program), value :: program
            character(kind=c_char), intent(in) :: name(*)
            type(yoke_kernel), intent(out) :: kernel
        end function

        integer(c_int) function c_kernel_explain(kernel, device, explanation) &
            bind(c, name='yoke_kernel_explain')
            import
            type(yoke_kernel), value :: kernel
            type(yoke_device), value :: device
            type(c_ptr), intent(out) :: explanation
        end function

        subroutine c_explanation_release(explanation) bind(c, name='yoke_explanation_release')
            import
            type(c_ptr), value :: explanation
        end subroutine

        integer(c_int) function c_bundle_add_file(runtime, path) &
            bind(c, name='yoke_bundle_add_file')
            import
            type(yoke_runtime), value :: runtime
            character(kind=c_char), intent(in) :: path(*)
        end function
    end interface

contains

    ! `source` is text. Load a binary with yoke_program_create_from_file.
    integer function yoke_program_create(runtime, source, program, name, defines, &
                                         include_directories, language, math, build_options) &
        result(status)
        type(yoke_runtime), intent(in) :: runtime
        character(*), intent(in) :: source
        type(yoke_program), intent(out) :: program
        character(*), optional, intent(in) :: name, defines(:), include_directories(:)
        character(*), optional, intent(in) :: build_options
        integer, optional, intent(in) :: language, math
        type(yoke_program_options) :: options
        type(c_string), allocatable, target :: strings(:)
        type(c_ptr), allocatable, target :: addresses(:)
        call fill_program_options(options, strings, addresses, name, defines, &
                                  include_directories, language, math, build_options)
        status = c_program_create(runtime, trim(source)//c_null_char, options, program)
    end function

    integer function yoke_program_create_from_file(runtime, path, program, name, defines, &
                                                   include_directories, language, math, &
                                                   build_options) result(status)
        type(yoke_runtime), intent(in) :: runtime
        character(*), intent(in) :: path
        type(yoke_program), intent(out) :: program
        character(*), optional, intent(in) :: name, defines(:), include_directories(:)
        character(*), optional, intent(in) :: build_options
        integer, optional, intent(in) :: language, math
        type(yoke_program_options) :: options
        type(c_string), allocatable, target :: strings(:)
        type(c_ptr), allocatable, target :: addresses(:)
        call fill_program_options(options, strings, addresses, name, defines, &
                                  include_directories, language, math, build_options)
        status = c_program_create_from_file(runtime, trim(path)//c_null_char, options, program)
    end function

    integer function yoke_kernel_create(program, name, kernel) result(status)
        type(yoke_program), intent(in) :: program
        character(*), intent(in) :: name
        type(yoke_kernel), intent(out) :: kernel
        status = c_kernel_create(program, trim(name)//c_null_char, kernel)
    end function

    integer function yoke_kernel_explain(kernel, device, explanation) result(status)
        type(yoke_kernel), intent(in) :: kernel
        type(yoke_device), intent(in) :: device
        type(yoke_kernel_explanation), intent(out) :: explanation
        type(c_ptr) :: address
        type(yoke_explanation), pointer :: found
        integer(c_int), pointer :: reaches(:)
        status = c_kernel_explain(kernel, device, address)
        if (status /= YOKE_SUCCESS) return
        call c_f_pointer(address, found)
        explanation%known = found%known
        explanation%against_split = yoke_string(found%against_split)
        explanation%against_fusion = yoke_string(found%against_fusion)
        explanation%text = yoke_string(found%text)
        call c_f_pointer(found%reads, reaches, [found%parameter_count])
        explanation%reads = reaches
        call c_f_pointer(found%writes, reaches, [found%parameter_count])
        explanation%writes = reaches
        call c_explanation_release(address)
    end function

    integer function yoke_bundle_add_file(runtime, path) result(status)
        type(yoke_runtime), intent(in) :: runtime
        character(*), intent(in) :: path
        status = c_bundle_add_file(runtime, trim(path)//c_null_char)
    end function
end module
