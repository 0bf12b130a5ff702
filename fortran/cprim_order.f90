! The functions of <cprim/order.h>.
module cprim_order
    use, intrinsic :: iso_c_binding
    use cprim_c
    use cprim_arguments
    use cprim_runtime
    implicit none
    private
    public :: cprim_sort, cprim_sort_pairs, cprim_argsort, cprim_segmented_sort, cprim_segmented_sort_pairs
    public :: cprim_segmented_argsort, cprim_topk, cprim_topk_pairs, cprim_segmented_topk, cprim_segmented_topk_pairs
    public :: cprim_merge, cprim_merge_pairs, cprim_lower_bound, cprim_upper_bound, cprim_segmented_lower_bound
    public :: cprim_segmented_upper_bound

contains

    subroutine cprim_sort(ctx, keys, out, descending, begin_bit, end_bit, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..)
        type(*), target :: out(..)
        integer, intent(in), optional :: begin_bit, end_bit
        logical, intent(in), optional :: descending
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_sort(ctx%handle, in_of(keys), out_of(out), &
            c_sort_options(descending=flag(descending), begin_bit=small_number(begin_bit), &
                end_bit=small_number(end_bit))))
    end subroutine

    subroutine cprim_sort_pairs(ctx, keys, values, out_keys, out_values, descending, begin_bit, end_bit, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..), values(..)
        type(*), target :: out_keys(..), out_values(..)
        integer, intent(in), optional :: begin_bit, end_bit
        logical, intent(in), optional :: descending
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_sort_pairs(ctx%handle, in_of(keys), in_of(values), out_of(out_keys), &
            out_of(out_values), &
            c_sort_options(descending=flag(descending), begin_bit=small_number(begin_bit), &
                end_bit=small_number(end_bit))))
    end subroutine

    subroutine cprim_argsort(ctx, keys, indices, out_keys, descending, begin_bit, end_bit, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..)
        type(*), target :: indices(..)
        type(*), target, optional :: out_keys(..)
        integer, intent(in), optional :: begin_bit, end_bit
        logical, intent(in), optional :: descending
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_argsort(ctx%handle, in_of(keys), out_of(indices), out_of(out_keys), &
            c_sort_options(descending=flag(descending), begin_bit=small_number(begin_bit), &
                end_bit=small_number(end_bit))))
    end subroutine

    subroutine cprim_segmented_sort(ctx, keys, segments, out, descending, begin_bit, end_bit, ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..), segments(..)
        type(*), intent(in), target, optional :: ends(..)
        type(*), target :: out(..)
        integer, intent(in), optional :: begin_bit, end_bit
        logical, intent(in), optional :: descending
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_sort(ctx%handle, in_of(keys), segments_of(segments, ends), out_of(out), &
            c_sort_options(descending=flag(descending), begin_bit=small_number(begin_bit), &
                end_bit=small_number(end_bit))))
    end subroutine

    subroutine cprim_segmented_sort_pairs(ctx, keys, values, segments, out_keys, out_values, descending, &
            begin_bit, end_bit, ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..), values(..), segments(..)
        type(*), intent(in), target, optional :: ends(..)
        type(*), target :: out_keys(..), out_values(..)
        integer, intent(in), optional :: begin_bit, end_bit
        logical, intent(in), optional :: descending
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_sort_pairs(ctx%handle, in_of(keys), in_of(values), &
            segments_of(segments, ends), out_of(out_keys), out_of(out_values), &
            c_sort_options(descending=flag(descending), begin_bit=small_number(begin_bit), &
                end_bit=small_number(end_bit))))
    end subroutine

    subroutine cprim_segmented_argsort(ctx, keys, segments, indices, out_keys, descending, absolute_indices, &
            begin_bit, end_bit, ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..), segments(..)
        type(*), intent(in), target, optional :: ends(..)
        type(*), target :: indices(..)
        type(*), target, optional :: out_keys(..)
        integer, intent(in), optional :: begin_bit, end_bit
        logical, intent(in), optional :: descending, absolute_indices
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_argsort(ctx%handle, in_of(keys), segments_of(segments, ends), &
            out_of(indices), out_of(out_keys), &
            c_sort_options(descending=flag(descending), absolute_indices=flag(absolute_indices), &
                begin_bit=small_number(begin_bit), end_bit=small_number(end_bit))))
    end subroutine

    subroutine cprim_topk(ctx, keys, out_keys, indices, k, smallest, unsorted, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..)
        type(*), target, optional :: out_keys(..), indices(..)
        integer, intent(in) :: k
        logical, intent(in), optional :: smallest, unsorted
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_topk(ctx%handle, in_of(keys), out_of(out_keys), out_of(indices), int(k, c_int64_t), &
            c_topk_options(smallest=flag(smallest), unsorted=flag(unsorted))))
    end subroutine

    subroutine cprim_topk_pairs(ctx, keys, values, out_keys, out_values, k, smallest, unsorted, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..), values(..)
        type(*), target :: out_values(..)
        type(*), target, optional :: out_keys(..)
        integer, intent(in) :: k
        logical, intent(in), optional :: smallest, unsorted
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_topk_pairs(ctx%handle, in_of(keys), in_of(values), out_of(out_keys), &
            out_of(out_values), int(k, c_int64_t), c_topk_options(smallest=flag(smallest), unsorted=flag(unsorted))))
    end subroutine

    subroutine cprim_segmented_topk(ctx, keys, segments, out_keys, indices, k, smallest, unsorted, &
            absolute_indices, ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..), segments(..)
        type(*), intent(in), target, optional :: ends(..)
        type(*), target, optional :: out_keys(..), indices(..)
        integer, intent(in) :: k
        logical, intent(in), optional :: smallest, unsorted, absolute_indices
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_topk(ctx%handle, in_of(keys), segments_of(segments, ends), &
            out_of(out_keys), out_of(indices), int(k, c_int64_t), &
            c_topk_options(smallest=flag(smallest), unsorted=flag(unsorted), absolute_indices=flag(absolute_indices))))
    end subroutine

    subroutine cprim_segmented_topk_pairs(ctx, keys, values, segments, out_keys, out_values, k, smallest, &
            unsorted, ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: keys(..), values(..), segments(..)
        type(*), intent(in), target, optional :: ends(..)
        type(*), target :: out_values(..)
        type(*), target, optional :: out_keys(..)
        integer, intent(in) :: k
        logical, intent(in), optional :: smallest, unsorted
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_topk_pairs(ctx%handle, in_of(keys), in_of(values), &
            segments_of(segments, ends), out_of(out_keys), out_of(out_values), int(k, c_int64_t), &
            c_topk_options(smallest=flag(smallest), unsorted=flag(unsorted))))
    end subroutine

    subroutine cprim_merge(ctx, a, b, out, descending, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: a(..), b(..)
        type(*), target :: out(..)
        logical, intent(in), optional :: descending
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_merge(ctx%handle, in_of(a), in_of(b), out_of(out), &
            c_merge_options(descending=flag(descending))))
    end subroutine

    subroutine cprim_merge_pairs(ctx, a_keys, a_values, b_keys, b_values, out_keys, out_values, descending, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: a_keys(..), a_values(..), b_keys(..), b_values(..)
        type(*), target :: out_keys(..), out_values(..)
        logical, intent(in), optional :: descending
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_merge_pairs(ctx%handle, in_of(a_keys), in_of(a_values), in_of(b_keys), &
            in_of(b_values), out_of(out_keys), out_of(out_values), c_merge_options(descending=flag(descending))))
    end subroutine

    subroutine cprim_lower_bound(ctx, sorted, needles, indices, descending, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: sorted(..), needles(..)
        type(*), target :: indices(..)
        logical, intent(in), optional :: descending
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_lower_bound(ctx%handle, in_of(sorted), in_of(needles), out_of(indices), &
            c_search_options(descending=flag(descending))))
    end subroutine

    subroutine cprim_upper_bound(ctx, sorted, needles, indices, descending, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: sorted(..), needles(..)
        type(*), target :: indices(..)
        logical, intent(in), optional :: descending
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_upper_bound(ctx%handle, in_of(sorted), in_of(needles), out_of(indices), &
            c_search_options(descending=flag(descending))))
    end subroutine

    subroutine cprim_segmented_lower_bound(ctx, sorted, segments, needles, needle_segments, indices, descending, &
            absolute_indices, ends, needle_ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: sorted(..), segments(..), needles(..), needle_segments(..)
        type(*), intent(in), target, optional :: ends(..), needle_ends(..)
        type(*), target :: indices(..)
        logical, intent(in), optional :: descending, absolute_indices
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_lower_bound(ctx%handle, in_of(sorted), segments_of(segments, ends), &
            in_of(needles), segments_of(needle_segments, needle_ends), out_of(indices), &
            c_search_options(descending=flag(descending), absolute_indices=flag(absolute_indices))))
    end subroutine

    subroutine cprim_segmented_upper_bound(ctx, sorted, segments, needles, needle_segments, indices, descending, &
            absolute_indices, ends, needle_ends, stat)
        type(cprim_context), intent(in) :: ctx
        type(*), intent(in), target :: sorted(..), segments(..), needles(..), needle_segments(..)
        type(*), intent(in), target, optional :: ends(..), needle_ends(..)
        type(*), target :: indices(..)
        logical, intent(in), optional :: descending, absolute_indices
        integer, intent(out), optional :: stat
        call finish(ctx, stat, c_segmented_upper_bound(ctx%handle, in_of(sorted), segments_of(segments, ends), &
            in_of(needles), segments_of(needle_segments, needle_ends), out_of(indices), &
            c_search_options(descending=flag(descending), absolute_indices=flag(absolute_indices))))
    end subroutine
end module
