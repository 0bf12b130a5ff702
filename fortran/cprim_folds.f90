! The functions of <cprim/reduce.h>, <cprim/scan.h> and <cprim/count.h>.
module cprim_folds
    use cprim_c
    use cprim_arguments
    use cprim_runtime
    implicit none
    private
    public :: cprim_reduce, cprim_segmented_reduce, cprim_argmin, cprim_argmax, cprim_segmented_argmin
    public :: cprim_segmented_argmax, cprim_reduce_by_key, cprim_inclusive_scan, cprim_exclusive_scan
    public :: cprim_segmented_scan, cprim_scan_by_key, cprim_adjacent_difference, cprim_histogram_even
    public :: cprim_histogram_edges

contains

    subroutine cprim_reduce(ctx, in, out, op, initial, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..)
        type(*), intent(in), target, optional :: initial(..)
        type(*), target :: out(..)
        integer, intent(in) :: op
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_reduce(ctx%handle, in_of(in), out_of(out), op, &
            c_reduce_options(initial=in_of(initial))))
    end subroutine

    subroutine cprim_segmented_reduce(ctx, in, segments, out, op, initial, ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), segments(..)
        type(*), intent(in), target, optional :: initial(..), ends(..)
        type(*), target :: out(..)
        integer, intent(in) :: op
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_reduce(ctx%handle, in_of(in), segments_of(segments, ends), out_of(out), op, &
            c_reduce_options(initial=in_of(initial))))
    end subroutine

    subroutine cprim_argmin(ctx, in, index, key, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..)
        type(*), target :: index(..)
        type(*), target, optional :: key(..)
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_argmin(ctx%handle, in_of(in), out_of(index), out_of(key), c_arg_options()))
    end subroutine

    subroutine cprim_argmax(ctx, in, index, key, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..)
        type(*), target :: index(..)
        type(*), target, optional :: key(..)
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_argmax(ctx%handle, in_of(in), out_of(index), out_of(key), c_arg_options()))
    end subroutine

    subroutine cprim_segmented_argmin(ctx, in, segments, indices, keys, absolute_indices, ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), segments(..)
        type(*), intent(in), target, optional :: ends(..)
        type(*), target :: indices(..)
        type(*), target, optional :: keys(..)
        logical, intent(in), optional :: absolute_indices
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_argmin(ctx%handle, in_of(in), segments_of(segments, ends), out_of(indices), &
            out_of(keys), c_arg_options(absolute_indices=flag(absolute_indices))))
    end subroutine

    subroutine cprim_segmented_argmax(ctx, in, segments, indices, keys, absolute_indices, ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), segments(..)
        type(*), intent(in), target, optional :: ends(..)
        type(*), target :: indices(..)
        type(*), target, optional :: keys(..)
        logical, intent(in), optional :: absolute_indices
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_argmax(ctx%handle, in_of(in), segments_of(segments, ends), out_of(indices), &
            out_of(keys), c_arg_options(absolute_indices=flag(absolute_indices))))
    end subroutine

    subroutine cprim_reduce_by_key(ctx, keys, values, out_keys, out_values, count, op, initial, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..), values(..)
        type(*), intent(in), target, optional :: initial(..)
        type(*), target :: out_values(..), count(..)
        type(*), target, optional :: out_keys(..)
        integer, intent(in) :: op
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_reduce_by_key(ctx%handle, in_of(keys), in_of(values), out_of(out_keys), &
            out_of(out_values), out_of(count), op, c_reduce_options(initial=in_of(initial))))
    end subroutine

    subroutine cprim_inclusive_scan(ctx, in, out, op, initial, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..)
        type(*), intent(in), target, optional :: initial(..)
        type(*), target :: out(..)
        integer, intent(in) :: op
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_inclusive_scan(ctx%handle, in_of(in), out_of(out), op, &
            c_scan_options(initial=in_of(initial))))
    end subroutine

    subroutine cprim_exclusive_scan(ctx, in, out, op, initial, with_total, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..)
        type(*), intent(in), target, optional :: initial(..)
        type(*), target :: out(..)
        integer, intent(in) :: op
        logical, intent(in), optional :: with_total
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_exclusive_scan(ctx%handle, in_of(in), out_of(out), op, &
            c_scan_options(initial=in_of(initial), with_total=flag(with_total))))
    end subroutine

    subroutine cprim_segmented_scan(ctx, in, segments, out, op, initial, exclusive, ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), segments(..)
        type(*), intent(in), target, optional :: initial(..), ends(..)
        type(*), target :: out(..)
        integer, intent(in) :: op
        logical, intent(in), optional :: exclusive
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_scan(ctx%handle, in_of(in), segments_of(segments, ends), out_of(out), op, &
            c_segmented_scan_options(initial=in_of(initial), exclusive=flag(exclusive))))
    end subroutine

    subroutine cprim_scan_by_key(ctx, keys, values, out, op, initial, exclusive, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..), values(..)
        type(*), intent(in), target, optional :: initial(..)
        type(*), target :: out(..)
        integer, intent(in) :: op
        logical, intent(in), optional :: exclusive
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_scan_by_key(ctx%handle, in_of(keys), in_of(values), out_of(out), op, &
            c_segmented_scan_options(initial=in_of(initial), exclusive=flag(exclusive))))
    end subroutine

    subroutine cprim_adjacent_difference(ctx, in, out, op, right, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..)
        type(*), target :: out(..)
        integer, intent(in), optional :: op
        logical, intent(in), optional :: right
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_adjacent_difference(ctx%handle, in_of(in), out_of(out), &
            c_adjacent_difference_options(op=number(op), right=flag(right))))
    end subroutine

    subroutine cprim_histogram_even(ctx, in, counts, low, high, closed, channels, active_channels, row_length, &
            row_pitch, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), low(..), high(..)
        type(*), target :: counts(..)
        integer, intent(in), optional :: channels, active_channels, row_length, row_pitch
        logical, intent(in), optional :: closed
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_histogram_even(ctx%handle, in_of(in), out_of(counts), in_of(low), in_of(high), &
            c_histogram_options(closed=flag(closed), channels=small_number(channels), &
                active_channels=small_number(active_channels), row_length=number(row_length), &
                row_pitch=number(row_pitch))))
    end subroutine

    subroutine cprim_histogram_edges(ctx, in, edges, counts, closed, channels, active_channels, row_length, &
            row_pitch, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: in(..), edges(..)
        type(*), target :: counts(..)
        integer, intent(in), optional :: channels, active_channels, row_length, row_pitch
        logical, intent(in), optional :: closed
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_histogram_edges(ctx%handle, in_of(in), in_of(edges), out_of(counts), &
            c_histogram_options(closed=flag(closed), channels=small_number(channels), &
                active_channels=small_number(active_channels), row_length=number(row_length), &
                row_pitch=number(row_pitch))))
    end subroutine
end module
