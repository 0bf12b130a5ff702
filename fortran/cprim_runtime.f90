! Contexts, errors, memory and the workspace, as in <cprim/runtime.h>.
module cprim_runtime
    use, intrinsic :: iso_c_binding
    use cprim_c
    use cprim_arguments
    implicit none
    private
    public :: cprim_context, cprim_version, cprim_create, cprim_destroy, cprim_last_error, cprim_get_info
    public :: cprim_get_stats, cprim_set_stream, cprim_synchronize, cprim_alloc, cprim_free, cprim_copy
    public :: cprim_workspace_query_begin, cprim_workspace_query_end, cprim_workspace_set, cprim_workspace_trim
    public :: finish

    type :: cprim_context
        type(c_ptr) :: handle = c_null_ptr !< the cprim_context *, which counts from 1 in C too
    end type

    !> Makes array count items of a type in home memory.
    interface cprim_alloc
        module procedure alloc_32, alloc_64
    end interface

    interface
        integer(c_size_t) function strlen(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    ! As with Fortran's own statements, a failure stops the program unless the caller asks for stat.
    subroutine finish(ctx, stat, status)
        type(cprim_context), intent(in) :: ctx
        integer, intent(out), optional :: stat
        integer(c_int), intent(in) :: status
        character(:), allocatable :: message
        if (present(stat)) then
            stat = status
        else if (status /= CPRIM_OK) then
            message = cprim_last_error(ctx)
            error stop message
        end if
    end subroutine

    function cprim_last_error(ctx) result(message)
        type(cprim_context), intent(in) :: ctx
        character(:), allocatable :: message
        character(kind=c_char), pointer :: letters(:)
        type(c_ptr) :: text
        text = c_last_error(ctx%handle)
        call c_f_pointer(text, letters, [strlen(text)])
        allocate(character(size(letters)) :: message)
        if (size(letters) > 0) message = transfer(letters, message)
        call explain(NOT_CONTIGUOUS, 'is not contiguous')
        call explain(BARE_POINTER, 'is a bare c_ptr: pass cprim_array(pointer, count, type)')
    contains
        subroutine explain(type, meaning)
            integer, intent(in) :: type
            character(*), intent(in) :: meaning
            character(40) :: ending
            integer :: at
            write (ending, '(a, i0)') 'has the unknown type ', type
            at = index(message, trim(ending))
            if (at > 0) then
                if (message(at:) == ending) message = message(:at - 1) // meaning
            end if
        end subroutine
    end function

    integer function cprim_version()
        cprim_version = c_version()
    end function

    !> device is the GPU's number, from 0 as in CUDA.
    subroutine cprim_create(ctx, backend, threads, device, verify, device_only, stat)
        type(cprim_context), intent(out) :: ctx
        integer, intent(in), optional :: backend, threads, device
        logical, intent(in), optional :: verify, device_only
        integer, intent(out), optional :: stat
        integer(c_int) :: status
        status = c_create(ctx%handle, c_context_options(backend=number(backend), threads=number(threads), &
                          device=number(device), has_device=flag(present(device)), verify=flag(verify), &
                          device_only=flag(device_only), one_based=.true.))
        call finish(ctx, stat, status)
    end subroutine

    subroutine cprim_destroy(ctx)
        type(cprim_context), intent(inout) :: ctx
        call c_destroy(ctx%handle)
        ctx%handle = c_null_ptr
    end subroutine

    subroutine cprim_get_info(ctx, info, stat)
        type(cprim_context), intent(in) :: ctx
        type(c_info), intent(out) :: info
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_get_info(ctx%handle, info))
    end subroutine

    subroutine cprim_get_stats(ctx, stats, stat)
        type(cprim_context), intent(in) :: ctx
        type(c_stats), intent(out) :: stats
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_get_stats(ctx%handle, stats))
    end subroutine

    subroutine cprim_set_stream(ctx, stream, stat)
        type(cprim_context), intent(in) :: ctx
        type(c_ptr), intent(in) :: stream
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_set_stream(ctx%handle, stream))
    end subroutine

    subroutine cprim_synchronize(ctx, stat)
        type(cprim_context), intent(in) :: ctx
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_synchronize(ctx%handle))
    end subroutine

    ! An unknown type and an impossible count ask for more than any memory holds.
    integer(c_size_t) function bytes_of(array)
        type(cprim_array), intent(in) :: array
        integer, parameter :: number_bytes(CPRIM_I8:CPRIM_F64) = [1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8]
        integer :: item_bytes
        item_bytes = array%type / 256
        if (array%type >= CPRIM_I8 .and. array%type <= CPRIM_F64) item_bytes = number_bytes(array%type)
        bytes_of = huge(bytes_of)
        if (item_bytes > 0 .and. array%count >= 0) then
            if (array%count <= bytes_of / item_bytes) bytes_of = array%count * item_bytes
        end if
    end function

    subroutine alloc_64(ctx, array, count, type, stat)
        type(cprim_context), intent(in) :: ctx
        type(cprim_array), intent(out) :: array
        integer(c_int64_t), intent(in) :: count
        integer, intent(in) :: type
        integer, intent(out), optional :: stat
        array = cprim_array(c_null_ptr, count, type)
        call finish(ctx, stat, c_alloc(ctx%handle, array%data, bytes_of(array)))
    end subroutine

    subroutine alloc_32(ctx, array, count, type, stat)
        type(cprim_context), intent(in) :: ctx
        type(cprim_array), intent(out) :: array
        integer(c_int32_t), intent(in) :: count
        integer, intent(in) :: type
        integer, intent(out), optional :: stat
        call alloc_64(ctx, array, int(count, c_int64_t), type, stat)
    end subroutine

    subroutine cprim_free(ctx, array, stat)
        type(cprim_context), intent(in) :: ctx
        type(cprim_array), intent(inout) :: array
        integer, intent(out), optional :: stat
        integer(c_int) :: status
        status = c_free(ctx%handle, array%data)
        if (status == CPRIM_OK) array = cprim_array()
        call finish(ctx, stat, status)
    end subroutine

    subroutine cprim_copy(ctx, in, out, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..)
        type(*), target :: out(..)
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_copy(ctx%handle, in_of(in), out_of(out)))
    end subroutine

    subroutine cprim_workspace_query_begin(ctx, stat)
        type(cprim_context), intent(in) :: ctx
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_workspace_query_begin(ctx%handle))
    end subroutine

    subroutine cprim_workspace_query_end(ctx, bytes, stat)
        type(cprim_context), intent(in) :: ctx
        integer(c_size_t), intent(out) :: bytes
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_workspace_query_end(ctx%handle, bytes))
    end subroutine

    subroutine cprim_workspace_set(ctx, buffer, bytes, stat)
        type(cprim_context), intent(in) :: ctx
        type(c_ptr), intent(in) :: buffer
        integer(c_size_t), intent(in) :: bytes
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_workspace_set(ctx%handle, buffer, max(bytes, 0_c_size_t)))
    end subroutine

    subroutine cprim_workspace_trim(ctx, stat)
        type(cprim_context), intent(in) :: ctx
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_workspace_trim(ctx%handle))
    end subroutine
end module
