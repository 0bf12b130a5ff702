! Turns Fortran's arguments into C's.
!
! No array is declared contiguous, here or in the callers: gfortran would copy pointers' targets, even on the device.
module cprim_arguments
    use, intrinsic :: iso_c_binding
    use cprim_c
    implicit none
    private
    public :: cprim_array, cprim_rows, cprim_live, cprim_opaque
    public :: in_of, out_of, segments_of, flag, number, small_number, NOT_CONTIGUOUS, BARE_POINTER

    ! Types that the library does not know, so that it refuses the call and names the argument.
    integer, parameter :: NOT_CONTIGUOUS = 100, BARE_POINTER = 101

    ! Tells this module's types from a user's of the same size.
    integer(c_int64_t), parameter :: OUR_TAG = int(z'637072696D5F4639', c_int64_t)

    !> count items of a type, such as CPRIM_F32, in any memory.
    type :: cprim_array
        type(c_ptr) :: data = c_null_ptr
        integer(c_int64_t) :: count = 0
        integer :: type = CPRIM_NO_TYPE
        type(c_in), private :: live = c_in()
        integer(c_int64_t), private :: tag = OUR_TAG
    end type

    !> count segments of one length, which begin every pitch items. A pitch of 0 means length.
    type :: cprim_rows
        integer(c_int64_t) :: count, length, pitch = 0
        integer(c_int64_t), private :: tag = OUR_TAG
    end type

    interface
        integer(c_int64_t) function type_of(array) bind(c, name='cprim_fortran_type')
            import
            type(*), intent(in) :: array(..)
        end function
        logical(c_bool) function has_no_gaps(array) bind(c, name='cprim_fortran_is_contiguous')
            import
            type(*), intent(in) :: array(..)
        end function
        logical(c_bool) function holds_pointers(array) bind(c, name='cprim_fortran_is_pointer')
            import
            type(*), intent(in) :: array(..)
        end function
    end interface

contains

    !> The type of items of any size, which are only moved. It is CPRIM_NO_TYPE unless 0 < bytes < 2**23.
    elemental integer function cprim_opaque(bytes)
        integer, intent(in) :: bytes
        cprim_opaque = CPRIM_NO_TYPE
        if (bytes > 0 .and. bytes < 2**23) cprim_opaque = 256 * bytes + 255
    end function

    !> The first count items of array, where count is read when the work runs. The result points at both.
    type(cprim_array) function cprim_live(array, count)
        type(*), intent(in), target :: array(..), count(..)
        type(c_in) :: items
        items = in_of(array)
        cprim_live = cprim_array(items%data, items%count, int(items%type), in_of(count))
    end function

    logical function could_be(argument, bits)
        type(*), intent(in) :: argument(..)
        integer, intent(in) :: bits
        could_be = rank(argument) == 0
        if (could_be) could_be = type_of(argument) == cprim_opaque(bits / 8)
    end function

    type(c_in) function in_of(argument)
        type(*), intent(in), target, optional :: argument(..)
        type(cprim_array), pointer :: array
        in_of = c_in()
        if (.not. present(argument)) return
        if (could_be(argument, storage_size(cprim_array()))) then
            call c_f_pointer(c_loc(argument), array)
            if (array%tag == OUR_TAG) then
                in_of = c_in(array%data, array%count, array%type, array%live%data, array%live%type)
                return
            end if
        end if

        in_of%type = type_of(argument)
        in_of%count = size(argument, kind=c_int64_t)
        if (in_of%count == 0) return
        if (.not. has_no_gaps(argument)) then
            in_of%type = NOT_CONTIGUOUS
            return
        end if
        in_of%data = c_loc(argument)
        if (holds_pointers(argument)) then
            if (rank(argument) == 0) in_of%type = BARE_POINTER
        end if
    end function

    type(c_out) function out_of(argument)
        type(*), target, optional :: argument(..)
        type(c_in) :: items
        items = in_of(argument)
        out_of = c_out(items%data, items%count, items%type)
    end function

    type(c_segments) function segments_of(segments, ends)
        type(*), intent(in), target :: segments(..)
        type(*), intent(in), target, optional :: ends(..)
        type(cprim_rows), pointer :: rows
        segments_of = c_segments(in_of(segments), in_of(ends))
        if (.not. could_be(segments, storage_size(cprim_rows(0, 0)))) return
        call c_f_pointer(c_loc(segments), rows)
        if (rows%tag == OUR_TAG) segments_of = c_segments(c_in(), in_of(ends), rows%count, rows%length, rows%pitch)
    end function

    logical(c_bool) function flag(option)
        logical, intent(in), optional :: option
        flag = .false.
        if (present(option)) flag = logical(option, c_bool)
    end function

    integer function number(option)
        integer, intent(in), optional :: option
        number = 0
        if (present(option)) number = option
    end function

    ! What does not fit must not wrap to a value that the library accepts.
    integer(c_int16_t) function small_number(option)
        integer, intent(in), optional :: option
        small_number = int(max(-1, min(number(option), int(huge(small_number)))), c_int16_t)
    end function
end module
