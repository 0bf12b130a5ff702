! Every primitive of the Fortran module, and each of its options, on small arrays with known results.
module primitive_points
    use, intrinsic :: iso_c_binding, only: c_bool, c_loc
    use, intrinsic :: iso_fortran_env, only: int8, int64, real64
    use checks
    use cprim
    implicit none

    integer, parameter :: x(6) = [3, 1, 4, 1, 5, 2], tens(6) = [10, 20, 30, 40, 50, 60]
    integer, parameter :: runs(6) = [7, 7, 2, 9, 9, 9]
    integer, parameter :: offsets(4) = [1, 3, 3, 7] ! 3 1 | | 4 1 5 2
    integer, parameter :: begins(2) = [1, 4], ends(2) = [3, 6] ! 3 1 | 1 5
    integer :: a(7), b(7), c(7), n
    integer(int64) :: wide(7)

contains

    subroutine points()
        call reductions()
        call scans()
        call histograms()
        call sorts()
        call top_ks()
        call merges_and_searches()
        call compactions()
        call moves()
    end subroutine

    subroutine reductions()
        call cprim_reduce(ctx, x, wide(1), CPRIM_SUM, initial=100_int64)
        call expect('reduce', wide(:1), [116])
        call cprim_segmented_reduce(ctx, x, offsets, a, CPRIM_SUM, initial=100)
        call expect('segmented_reduce by offsets', a(:3), [104, 100, 112])
        call cprim_segmented_reduce(ctx, x, begins, a, CPRIM_PRODUCT, ends=ends)
        call expect('segmented_reduce by ranges', a(:2), [3, 5])
        call cprim_segmented_reduce(ctx, x, cprim_rows(2, 2, pitch=3), a, CPRIM_MAX)
        call expect('segmented_reduce by rows', a(:2), [3, 5])

        call cprim_argmin(ctx, x, n, a(1))
        call expect('argmin', [n, a(1)], [minloc(x), 1])
        call cprim_argmax(ctx, x, n, a(1))
        call expect('argmax', [n, a(1)], [maxloc(x), 5])
        call cprim_argmax(ctx, x(:0), n)
        call expect('argmax of nothing', [n], maxloc(x(:0)))
        b = -9
        call cprim_segmented_argmin(ctx, x, offsets, a, b)
        call expect('segmented_argmin', [a(:3), b(:3)], [2, 0, 2, 1, -9, 1])
        call cprim_segmented_argmin(ctx, x, begins, wide, absolute_indices=.true., ends=ends)
        call expect('segmented_argmin, absolute', wide(:2), [2, 4])
        call cprim_segmented_argmax(ctx, x, begins, a, b, absolute_indices=.true., ends=ends)
        call expect('segmented_argmax', [a(:2), b(:2)], [1, 5, 3, 5])

        call cprim_reduce_by_key(ctx, runs, x, a, b, n, CPRIM_SUM, initial=100)
        call expect('reduce_by_key', [n, a(:3), b(:3)], [3, 7, 2, 9, 104, 104, 108])
    end subroutine

    subroutine scans()
        call cprim_inclusive_scan(ctx, x, a, CPRIM_MAX, initial=2)
        call expect('inclusive_scan', a(:6), [3, 3, 4, 4, 5, 5])
        call cprim_exclusive_scan(ctx, [2, 0, 4], a, CPRIM_SUM, initial=1, with_total=.true.)
        call expect('exclusive_scan', a(:4), offsets)
        a = -9
        call cprim_segmented_scan(ctx, x, begins, a, CPRIM_SUM, initial=100, exclusive=.true., ends=ends)
        call expect('segmented_scan', a(:6), [100, 103, -9, 100, 101, -9])
        call cprim_scan_by_key(ctx, runs, x, a, CPRIM_SUM, initial=100, exclusive=.true.)
        call expect('scan_by_key', a(:6), [100, 103, 100, 100, 101, 106])
        call cprim_adjacent_difference(ctx, x, a)
        call expect('adjacent_difference', a(:6), [3, -2, 3, -3, 4, -3])
        call cprim_adjacent_difference(ctx, x, a, op=CPRIM_SUM, right=.true.)
        call expect('adjacent_difference, with options', a(:6), [4, 5, 5, 6, 7, 2])
    end subroutine

    subroutine histograms()
        ! Two rows of two pixels of three channels, with a gap of one.
        integer, parameter :: image(14) = [0, 1, 0, 0, 2, 0, 0, 1, 2, 0, 0, 2, 0, 0]
        call cprim_histogram_even(ctx, x, a(:2), 1, 5.0)
        call expect('histogram_even', a(:2), [3, 2])
        call cprim_histogram_even(ctx, image, a(:4), 0, 2, closed=.true., channels=3, active_channels=2, &
                                  row_length=6, row_pitch=7)
        call expect('histogram_even, with options', a(:4), [3, 1, 0, 4])
        call cprim_histogram_edges(ctx, x, [1, 2, 5], a(:2))
        call expect('histogram_edges', a(:2), [2, 3])
        call cprim_histogram_edges(ctx, image, [0, 1, 2], wide(:4), closed=.true., channels=3, active_channels=2, &
                                   row_length=6, row_pitch=7)
        call expect('histogram_edges, with options', wide(:4), [3, 1, 0, 4])
    end subroutine

    ! Bits [1, 2) of x are 1 0 0 0 0 1.
    subroutine sorts()
        call cprim_sort(ctx, x, a)
        call expect('sort', a(:6), [1, 1, 2, 3, 4, 5])
        call cprim_sort(ctx, x, a, descending=.true., begin_bit=1, end_bit=2)
        call expect('sort, with options', a(:6), [3, 2, 1, 4, 1, 5])
        call cprim_sort_pairs(ctx, x, tens, a, b, descending=.true., begin_bit=1, end_bit=2)
        call expect('sort_pairs', [a(:6), b(:6)], [3, 2, 1, 4, 1, 5, 10, 60, 20, 30, 40, 50])
        call cprim_argsort(ctx, x, wide)
        call expect('argsort', wide(:6), [2, 4, 6, 1, 3, 5])
        call cprim_argsort(ctx, x, a, b, descending=.true., begin_bit=1, end_bit=2)
        call expect('argsort, with options', [a(:6), b(:6)], [1, 6, 2, 3, 4, 5, 3, 2, 1, 4, 1, 5])

        call cprim_segmented_sort(ctx, x, offsets, a)
        call expect('segmented_sort', a(:6), [1, 3, 1, 2, 4, 5])
        call cprim_segmented_sort(ctx, x, [3], a, descending=.true., begin_bit=1, end_bit=2, ends=[7])
        call expect('segmented_sort, with options', a(:6), [3, 1, 2, 4, 1, 5])
        call cprim_segmented_sort_pairs(ctx, x, tens, [3], a, b, descending=.true., begin_bit=1, end_bit=2, ends=[7])
        call expect('segmented_sort_pairs', [a(:6), b(:6)], [3, 1, 2, 4, 1, 5, 10, 20, 60, 30, 40, 50])
        call cprim_segmented_argsort(ctx, x, offsets, a)
        call expect('segmented_argsort', a(:6), [2, 1, 2, 4, 1, 3])
        call cprim_segmented_argsort(ctx, x, [3], a, b, descending=.true., absolute_indices=.true., begin_bit=1, &
                                     end_bit=2, ends=[7])
        call expect('segmented_argsort, with options', [a(:6), b(:6)], [1, 2, 6, 3, 4, 5, 3, 1, 2, 4, 1, 5])
    end subroutine

    subroutine top_ks()
        call cprim_topk(ctx, x, a, b, 2)
        call expect('topk', [a(:2), b(:2)], [5, 4, 5, 3])
        call cprim_topk(ctx, x, indices=a, k=7, smallest=.true.)
        call expect('topk of too few', a, [2, 4, 6, 1, 3, 5, 0])
        call cprim_topk(ctx, x, a, k=2, unsorted=.true.)
        call expect('topk, unsorted', [minval(a(:2)), maxval(a(:2))], [4, 5])
        call cprim_topk_pairs(ctx, x, tens, a, b, 3, smallest=.true., unsorted=.false.)
        call expect('topk_pairs', [a(:3), b(:3)], [1, 1, 2, 20, 40, 60])
        call cprim_segmented_topk(ctx, x, offsets, indices=a, k=2)
        call expect('segmented_topk', a(:6), [1, 2, 0, 0, 3, 1])
        call cprim_segmented_topk(ctx, x, begins, a, b, 1, smallest=.true., absolute_indices=.true., ends=ends)
        call expect('segmented_topk, with options', [a(:2), b(:2)], [1, 1, 2, 4])
        call cprim_segmented_topk_pairs(ctx, x, tens, begins, a, b, 1, smallest=.true., ends=ends)
        call expect('segmented_topk_pairs', [a(:2), b(:2)], [1, 1, 20, 40])
    end subroutine

    subroutine merges_and_searches()
        integer, parameter :: falling(6) = [5, 3, 1, 6, 4, 2], needles(3) = [3, 9, 4]
        call cprim_merge(ctx, [5, 2], [4, 3, 1], a, descending=.true.)
        call expect('merge', a(:5), [5, 4, 3, 2, 1])
        call cprim_merge_pairs(ctx, [5, 2], [10, 20], [5, 3], [30, 40], a, b, descending=.true.)
        call expect('merge_pairs', [a(:4), b(:4)], [5, 5, 3, 2, 10, 30, 40, 20])

        call cprim_lower_bound(ctx, tens, [5, 30, 99], a)
        call expect('lower_bound', a(:3), [1, 3, 7])
        call cprim_upper_bound(ctx, tens, [5, 30, 99], a)
        call expect('upper_bound', a(:3), [1, 4, 7])
        call cprim_lower_bound(ctx, falling(:3), needles, a, descending=.true.)
        call cprim_upper_bound(ctx, falling(:3), needles, b, descending=.true.)
        call expect('both bounds, descending', [a(:3), b(:3)], [2, 1, 2, 3, 1, 2])
        call cprim_segmented_lower_bound(ctx, falling, [1, 4], needles, [1, 3], a, descending=.true., &
                                         absolute_indices=.true., ends=[4, 7], needle_ends=[2, 4])
        call expect('segmented_lower_bound', a(:3), [2, 0, 5])
        call cprim_segmented_upper_bound(ctx, falling, [1, 4], needles, [1, 3], a, descending=.true., &
                                         absolute_indices=.true., ends=[4, 7], needle_ends=[2, 4])
        call expect('segmented_upper_bound', a(:3), [3, 0, 6])
    end subroutine

    subroutine compactions()
        b = -9
        call cprim_select(ctx, x, CPRIM_GREATER, 2, a, b, n)
        call expect('select', [n, a(:3), b(:4)], [3, 3, 4, 5, 1, 3, 5, -9])
        call cprim_select(ctx, tens, CPRIM_FLAGGED, logical(x == 1, c_bool), a, count=n)
        call expect('select by flags', a(:n), pack(tens, x == 1))
        call cprim_partition(ctx, x, CPRIM_LESS, 3, a, b, n)
        call expect('partition', [n, a(:3), b(:3)], [3, 1, 1, 2, 3, 4, 5])
        call cprim_partition3(ctx, x, CPRIM_EQUAL, 1, CPRIM_FLAGGED, int([1, 1, 0, 0, 0, 0], int8), a, b, c, wide(:2))
        call expect('partition3', [int(wide(:2)), a(:2), b(:1), c(:3)], [2, 1, 1, 1, 3, 4, 5, 2])
        call cprim_find(ctx, x, CPRIM_EQUAL, 4, a(1))
        call cprim_find(ctx, x, CPRIM_EQUAL, 9, a(2))
        call expect('find', a(:2), [findloc(x, 4), findloc(x, 9)])

        call cprim_unique(ctx, runs, a, n)
        call expect('unique', a(:n), [7, 2, 9])
        call cprim_unique_by_key(ctx, runs, tens, a, b, n)
        call expect('unique_by_key', [a(:n), b(:n)], [7, 2, 9, 10, 30, 40])
        call cprim_run_length_encode(ctx, runs, a, b, c, n, repeats_only=.true.)
        call expect('run_length_encode', [a(:n), b(:n), c(:n)], [7, 9, 2, 3, 1, 4])
        call cprim_run_length_decode(ctx, [7, 2, 9], [2, 1, 3], a, n)
        call expect('run_length_decode', a(:n), runs)
    end subroutine

    subroutine moves()
        real(real64) :: reals(3)
        integer, target :: source(6), joined(5)
        call cprim_transform(ctx, x(:3), 10.0, reals, CPRIM_SUBTRACT)
        call expect('transform', reals, [-7, -9, -6])
        call cprim_transform(ctx, reals, out=a, op=CPRIM_ABS)
        call expect('transform of one array', a(:3), [7, 9, 6])
        call cprim_fill(ctx, 8, a(:2))
        call expect('fill', a(:3), [8, 8, 6])
        call cprim_iota(ctx, a(:3))
        call cprim_iota(ctx, b(:3), start=10, step=-2)
        call expect('iota', [a(:3), b(:3)], [1, 2, 3, 10, 8, 6])
        call cprim_gather(ctx, tens, [6, 1, 3], a)
        call expect('gather', a(:3), tens([6, 1, 3]))
        a = 0
        call cprim_scatter(ctx, tens(:2), [7_int64, 1_int64], a)
        call expect('scatter', a, [20, 0, 0, 0, 0, 0, 10])
        source = tens
        call cprim_batch_copy(ctx, [c_loc(source(5)), c_loc(source(1))], [c_loc(joined(1)), c_loc(joined(3))], [2, 3], &
                              item_bytes=storage_size(source) / 8)
        call expect('batch_copy', joined, [50, 60, 10, 20, 30])
    end subroutine
end module

program primitives
    use primitive_points
    call run_points(points)
end program
