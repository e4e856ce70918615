! Cases that print TAP, as cmocka's do.
module checks
    use yoke
    implicit none
    private
    public :: check, check_fails, finish
    integer :: cases = 0, failures = 0

contains

    subroutine check(name, holds)
        character(*), intent(in) :: name
        logical, intent(in) :: holds
        cases = cases + 1
        if (.not. holds) failures = failures + 1
        print '(a, 1x, i0, 2a)', trim(merge('ok    ', 'not ok', holds)), cases, ' - ', name
    end subroutine

    subroutine check_fails(name, status, expected, words)
        character(*), intent(in) :: name, words
        integer, intent(in) :: status, expected
        character(:), allocatable :: message
        message = yoke_last_error()
        call check(name, status == expected .and. index(message, words) > 0)
    end subroutine

    subroutine finish()
        print '(a, i0)', '1..', cases
        if (failures > 0) error stop 1
    end subroutine
end module
