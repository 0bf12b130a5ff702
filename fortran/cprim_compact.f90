! The functions of <cprim/compact.h>. A condition is two arguments: a test, and its flags or value.
module cprim_compact
    use cprim_c
    use cprim_arguments
    use cprim_runtime
    implicit none
    private
    public :: cprim_select, cprim_partition, cprim_partition3, cprim_find, cprim_unique, cprim_unique_by_key
    public :: cprim_run_length_encode, cprim_run_length_decode

contains

    subroutine cprim_select(ctx, in, test, operand, out, indices, count, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), operand(..)
        type(*), target :: count(..)
        type(*), target, optional :: out(..), indices(..)
        integer, intent(in) :: test
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_select(ctx%handle, in_of(in), c_condition(test, in_of(operand)), out_of(out), &
            out_of(indices), out_of(count), c_compact_options()))
    end subroutine

    subroutine cprim_partition(ctx, in, test, operand, out, rest, count, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), operand(..)
        type(*), target :: out(..), count(..)
        type(*), target, optional :: rest(..)
        integer, intent(in) :: test
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_partition(ctx%handle, in_of(in), c_condition(test, in_of(operand)), out_of(out), &
            out_of(rest), out_of(count), c_compact_options()))
    end subroutine

    subroutine cprim_partition3(ctx, in, first_test, first_operand, second_test, second_operand, out, middle, &
            rest, counts, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), first_operand(..), second_operand(..)
        type(*), target :: out(..), counts(..)
        type(*), target, optional :: middle(..), rest(..)
        integer, intent(in) :: first_test, second_test
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_partition3(ctx%handle, in_of(in), c_condition(first_test, in_of(first_operand)), &
            c_condition(second_test, in_of(second_operand)), out_of(out), out_of(middle), out_of(rest), &
            out_of(counts), c_compact_options()))
    end subroutine

    subroutine cprim_find(ctx, in, test, operand, index, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), operand(..)
        type(*), target :: index(..)
        integer, intent(in) :: test
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_find(ctx%handle, in_of(in), c_condition(test, in_of(operand)), out_of(index), &
            c_compact_options()))
    end subroutine

    subroutine cprim_unique(ctx, in, out, count, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..)
        type(*), target :: out(..), count(..)
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_unique(ctx%handle, in_of(in), out_of(out), out_of(count), c_compact_options()))
    end subroutine

    subroutine cprim_unique_by_key(ctx, keys, values, out_keys, out_values, count, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..), values(..)
        type(*), target :: out_keys(..), out_values(..), count(..)
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_unique_by_key(ctx%handle, in_of(keys), in_of(values), out_of(out_keys), &
            out_of(out_values), out_of(count), c_compact_options()))
    end subroutine

    subroutine cprim_run_length_encode(ctx, in, out, lengths, offsets, count, repeats_only, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..)
        type(*), target :: count(..)
        type(*), target, optional :: out(..), lengths(..), offsets(..)
        logical, intent(in), optional :: repeats_only
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_run_length_encode(ctx%handle, in_of(in), out_of(out), out_of(lengths), &
            out_of(offsets), out_of(count), c_run_length_options(repeats_only=flag(repeats_only))))
    end subroutine

    subroutine cprim_run_length_decode(ctx, in, lengths, out, count, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), lengths(..)
        type(*), target :: out(..)
        type(*), target, optional :: count(..)
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_run_length_decode(ctx%handle, in_of(in), in_of(lengths), out_of(out), out_of(count), &
            c_compact_options()))
    end subroutine
end module
