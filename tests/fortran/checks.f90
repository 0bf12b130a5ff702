! TAP for the Fortran tests. Each point runs on the CPU, and then on the GPU or its stand-in.
module checks
    use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
    use cprim
    implicit none
    private
    public :: ctx, backend, run_points, expect, expect_failure

    type(cprim_context), protected :: ctx
    integer, protected :: backend
    integer :: reported = 0
    logical :: all_passed = .true.

    interface expect
        module procedure expect_true, expect_int32, expect_int64, expect_real32, expect_real64
    end interface

contains

    subroutine run_points(points)
        interface
            subroutine points()
            end subroutine
        end interface
        type(cprim_info) :: home
        character(10) :: gpu
        call cprim_create(ctx)
        call cprim_get_info(ctx, home)
        call cprim_destroy(ctx)

        call run_on(CPRIM_BACKEND_CPU)
        call get_environment_variable('CPRIM_TEST_GPU', gpu)
        if (home%backend /= CPRIM_BACKEND_CPU) then
            call run_on(home%backend)
        else
            backend = CPRIM_BACKEND_DEFAULT
            call expect('every point # SKIP there is no GPU', gpu == 'none' .or. gpu == '')
        end if
        print '(a, i0)', '1..', reported
        if (.not. all_passed) stop 1
    contains
        subroutine run_on(chosen)
            integer, intent(in) :: chosen
            backend = chosen
            call cprim_create(ctx, backend)
            call points()
            call cprim_destroy(ctx)
        end subroutine
    end subroutine

    subroutine expect_true(name, holds)
        character(*), intent(in) :: name
        logical, intent(in) :: holds
        reported = reported + 1
        all_passed = all_passed .and. holds
        print '(2a, i0, 4a)', repeat('not ', merge(0, 1, holds)), 'ok ', reported, ' - ', &
            merge('cpu', 'gpu', backend == CPRIM_BACKEND_CPU), ': ', name
    end subroutine

    subroutine expect_real64(name, got, wanted)
        character(*), intent(in) :: name
        real(real64), intent(in) :: got(:)
        integer, intent(in) :: wanted(:)
        logical :: same
        same = size(got) == size(wanted)
        if (same) same = all(got >= wanted .and. got <= wanted)
        call expect(name, same)
        if (.not. same) print '(a, *(1x, g0))', '# got', got
    end subroutine

    subroutine expect_real32(name, got, wanted)
        character(*), intent(in) :: name
        real(real32), intent(in) :: got(:)
        integer, intent(in) :: wanted(:)
        call expect(name, real(got, real64), wanted)
    end subroutine

    subroutine expect_int32(name, got, wanted)
        character(*), intent(in) :: name
        integer(int32), intent(in) :: got(:)
        integer, intent(in) :: wanted(:)
        call expect(name, real(got, real64), wanted)
    end subroutine

    subroutine expect_int64(name, got, wanted)
        character(*), intent(in) :: name
        integer(int64), intent(in) :: got(:)
        integer, intent(in) :: wanted(:)
        call expect(name, real(got, real64), wanted)
    end subroutine

    subroutine expect_failure(stat, wanted, text)
        integer, intent(in) :: stat, wanted
        character(*), intent(in) :: text
        logical :: is_told
        is_told = index(cprim_last_error(ctx), text) > 0
        call expect('fails with "' // text // '"', stat == wanted .and. is_told)
        if (.not. is_told) print '(2a)', '# got ', cprim_last_error(ctx)
    end subroutine
end module
