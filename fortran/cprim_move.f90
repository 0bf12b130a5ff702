! The functions of <cprim/move.h>.
module cprim_move
    use cprim_c
    use cprim_arguments
    use cprim_runtime
    implicit none
    private
    public :: cprim_transform, cprim_fill, cprim_iota, cprim_gather, cprim_scatter, cprim_batch_copy

contains

    subroutine cprim_transform(ctx, a, b, out, op, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: a(..)
        type(*), intent(in), target, optional :: b(..)
        type(*), target :: out(..)
        integer, intent(in) :: op
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_transform(ctx%handle, in_of(a), in_of(b), out_of(out), op, c_move_options()))
    end subroutine

    subroutine cprim_fill(ctx, value, out, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: value(..)
        type(*), target :: out(..)
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_fill(ctx%handle, in_of(value), out_of(out), c_move_options()))
    end subroutine

    subroutine cprim_iota(ctx, out, start, step, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target, optional :: start(..), step(..)
        type(*), target :: out(..)
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_iota(ctx%handle, out_of(out), c_iota_options(start=in_of(start), step=in_of(step))))
    end subroutine

    subroutine cprim_gather(ctx, in, indices, out, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), indices(..)
        type(*), target :: out(..)
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_gather(ctx%handle, in_of(in), in_of(indices), out_of(out), c_move_options()))
    end subroutine

    subroutine cprim_scatter(ctx, in, indices, out, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), indices(..)
        type(*), target :: out(..)
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_scatter(ctx%handle, in_of(in), in_of(indices), out_of(out), c_move_options()))
    end subroutine

    subroutine cprim_batch_copy(ctx, sources, destinations, sizes, item_bytes, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: sources(..), destinations(..), sizes(..)
        integer, intent(in), optional :: item_bytes
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_batch_copy(ctx%handle, in_of(sources), in_of(destinations), in_of(sizes), &
            c_batch_copy_options(item_bytes=number(item_bytes))))
    end subroutine
end module
