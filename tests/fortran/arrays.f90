! What the Fortran module accepts as an array, what it refuses, and its runtime calls.
module array_points
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real64
    use checks
    use cprim
    implicit none

    type :: particle
        real :: mass
        integer :: cell, id
    end type

    integer, parameter :: mixed(4) = [3, -1, 4, -5], sorted(4) = [-5, -1, 3, 4]

contains

    subroutine points()
        call types()
        call shapes()
        call refusals()
        call home_memory()
        call workspace()
        call contexts()
    end subroutine

    subroutine types()
        integer(int8) :: bytes(4)
        integer(int16) :: shorts(4)
        integer(int64) :: longs(4), pairs(2)
        real :: singles(4)
        real(real64) :: doubles(4)
        complex :: points(2)
        character(3) :: words(2)
        type(particle) :: particles(2)
        type :: lookalike
            integer(int8) :: bytes(storage_size(cprim_array()) / 8)
        end type
        type(lookalike) :: filled(2)

        call cprim_sort(ctx, int(mixed, int8), bytes)
        call cprim_sort(ctx, int(mixed, int16), shorts)
        call cprim_sort(ctx, int(mixed, int64), longs)
        call expect('integers of each kind', [integer :: bytes, shorts, int(longs)], [sorted, sorted, sorted])
        call cprim_sort(ctx, real(mixed), singles)
        call cprim_sort(ctx, real(mixed, real64), doubles)
        call expect('reals of each kind', [real(singles, real64), doubles], [sorted, sorted])

        call cprim_gather(ctx, [(1.0, 2.0), (3.0, 4.0)], [2, 1], points)
        call expect('complex items are moved', [real(points), aimag(points)], [3, 1, 4, 2])
        call cprim_gather(ctx, ['one', 'two'], [2, 1], words)
        call expect('strings are moved', all(words == ['two', 'one']))
        call cprim_sort_pairs(ctx, [9_int64, 8_int64], [particle(1, 2, 3), particle(4, 5, 6)], pairs, particles)
        call expect('derived types are moved', [particles%cell, particles%id], [5, 2, 6, 3])
        call cprim_fill(ctx, lookalike(7_int8), filled)
        call expect('a type of the size of cprim_array is not taken for one', all(filled(2)%bytes == 7))
    end subroutine

    subroutine shapes()
        type(particle) :: particles(4)
        integer :: matrix(2, 2), cube(2, 1, 2), x(4), sums(2)
        integer, allocatable :: shifted(:)

        particles = particle(0, 0, 77)
        particles%cell = mixed
        call cprim_sort(ctx, particles%cell, x)
        call expect('a component as an input', x, sorted)
        call cprim_sort(ctx, mixed, particles%cell)
        call expect('a component as an output', [particles%cell, particles%id], [sorted, 77, 77, 77, 77])

        matrix = reshape(mixed, [2, 2])
        call cprim_segmented_reduce(ctx, matrix, cprim_rows(2, 2), sums, CPRIM_SUM)
        call expect('the columns of a matrix are rows of memory', sums, sum(matrix, dim=1))
        call cprim_sort(ctx, matrix, cube)
        call expect('any rank', pack(cube, .true.), sorted)
        call cprim_reduce(ctx, matrix(2, 2:2), sums(1), CPRIM_SUM)
        call cprim_reduce(ctx, matrix(2, 2:1), sums(2), CPRIM_SUM)
        call expect('one item or none has no stride', sums, [-5, 0])

        allocate(shifted(-2:1), source=mixed)
        call cprim_argsort(ctx, shifted, x, shifted)
        call expect('in place, and indices ignore the lower bound', [x, shifted], [4, 2, 1, 3, sorted])
        call sort_forwarding(mixed, x)
        call expect('absent arguments can be forwarded', x, [4, 2, 1, 3])
    end subroutine

    subroutine sort_forwarding(keys, indices, out_keys, descending)
        integer, intent(in) :: keys(:)
        integer, intent(out) :: indices(:)
        integer, intent(out), optional :: out_keys(:)
        logical, intent(in), optional :: descending
        call cprim_argsort(ctx, keys, indices, out_keys, descending)
    end subroutine

    subroutine refusals()
        integer, target :: x(4), out(4)
        integer :: stat
        type(cprim_array) :: array
        x = mixed
        out = 9
        call cprim_sort(ctx, x(::2), out, stat=stat)
        call expect_failure(stat, CPRIM_ERROR_ARGUMENT, 'cprim_sort: keys is not contiguous')
        call cprim_topk(ctx, x, out, x(4:1:-1), 2, stat=stat)
        call expect_failure(stat, CPRIM_ERROR_ARGUMENT, 'indices is not contiguous')
        call cprim_copy(ctx, c_loc(x), c_loc(out), stat=stat)
        call expect_failure(stat, CPRIM_ERROR_ARGUMENT, 'in is a bare c_ptr')
        call cprim_sort(ctx, real(x), out, stat=stat)
        call expect_failure(stat, CPRIM_ERROR_ARGUMENT, 'f32')
        call cprim_sort(ctx, x, out, end_bit=65536 + 8, stat=stat)
        call expect_failure(stat, CPRIM_ERROR_ARGUMENT, 'end_bit')
        call cprim_topk(ctx, x, out, k=-1, stat=stat)
        call expect_failure(stat, CPRIM_ERROR_ARGUMENT, 'out_keys holds 4 items')
        call cprim_segmented_sort(ctx, x, cprim_rows(1, 4), out, ends=[5], stat=stat)
        call expect_failure(stat, CPRIM_ERROR_ARGUMENT, 'both offsets and rows')
        call expect('refused calls change nothing', [x, out], [mixed, 9, 9, 9, 9])

        call cprim_gather(ctx, x, [1, 0], out, stat=stat)
        call expect_failure(stat, CPRIM_ERROR_DATA, 'indices[2] is out of range')
        call cprim_alloc(ctx, array, 2_int64**61 + 1, CPRIM_F64, stat=stat)
        call expect_failure(stat, CPRIM_ERROR_MEMORY, 'cprim_alloc')
        call cprim_alloc(ctx, array, -1, CPRIM_F64, stat=stat)
        call expect_failure(stat, CPRIM_ERROR_MEMORY, 'cprim_alloc')
        call cprim_sort(ctx, x, out, stat=stat)
        call expect('stat is CPRIM_OK after a success', stat == CPRIM_OK)
    end subroutine

    subroutine home_memory()
        type(cprim_array) :: items, places, count, picked
        type(cprim_stats) :: before, after
        integer, pointer :: view(:)
        integer :: out(4)
        call cprim_alloc(ctx, items, 4, CPRIM_I32)
        call cprim_alloc(ctx, places, 4_int64, CPRIM_U32)
        call cprim_alloc(ctx, picked, 4, CPRIM_I32)
        call cprim_alloc(ctx, count, 1, CPRIM_I64)
        call cprim_copy(ctx, mixed, items)
        call c_f_pointer(picked%data, view, [4])
        call cprim_set_stream(ctx, c_null_ptr)

        call cprim_get_stats(ctx, before)
        call cprim_fill(ctx, 9, view)
        call cprim_select(ctx, items, CPRIM_LESS, 0, indices=places, count=count)
        call cprim_gather(ctx, cprim_array(items%data, 4, CPRIM_I32), cprim_live(places, count), picked)
        call cprim_sort(ctx, cprim_live(view, count), view)
        call cprim_transform(ctx, view(4:), 1, view(4:), CPRIM_SUM)
        call cprim_get_stats(ctx, after)
        call cprim_synchronize(ctx)

        call cprim_copy(ctx, picked, out)
        call expect('pointers, sections of them and live counts', out, [-5, -1, 9, 10])
        call expect('home memory is not staged', after%staged_bytes == before%staged_bytes)
        call expect('the calls ran at home', [merge(after%cpu_calls - before%cpu_calls, &
                    after%gpu_calls - before%gpu_calls, backend == CPRIM_BACKEND_CPU)], [5])
        call cprim_free(ctx, items)
        call cprim_free(ctx, places)
        call cprim_free(ctx, picked)
        call cprim_free(ctx, count)
        call expect('a freed array is empty', .not. c_associated(count%data) .and. count%count == 0)
    end subroutine

    subroutine workspace()
        type(cprim_array) :: buffer
        integer(c_size_t) :: bytes
        integer :: out(2), stat
        call cprim_workspace_query_begin(ctx)
        call cprim_gather(ctx, mixed, cprim_array(c_null_ptr, 2, CPRIM_I32), out)
        call cprim_workspace_query_end(ctx, bytes)
        call cprim_alloc(ctx, buffer, int(bytes, int64), CPRIM_U8)
        call cprim_workspace_set(ctx, buffer%data, bytes - 1)
        call cprim_gather(ctx, mixed, [4, 3], out, stat=stat)
        call expect_failure(stat, CPRIM_ERROR_WORKSPACE, 'this call needs')
        call cprim_workspace_set(ctx, buffer%data, bytes)
        call cprim_gather(ctx, mixed, [4, 3], out)
        call expect('a workspace of the queried size', out, [-5, 4])
        call cprim_workspace_set(ctx, c_null_ptr, bytes)
        call cprim_free(ctx, buffer)
        call cprim_workspace_trim(ctx)
    end subroutine

    subroutine contexts()
        type(cprim_context) :: other
        type(cprim_info) :: info
        type(cprim_stats) :: stats
        integer :: out(4), stat
        call cprim_sort(other, mixed, out, stat=stat)
        call expect('a context that was not created is refused', &
                    index(cprim_last_error(other), 'ctx is NULL') > 0 .and. stat == CPRIM_ERROR_ARGUMENT)
        call cprim_create(other, backend, threads=1, device=0, verify=backend /= CPRIM_BACKEND_CPU)
        call cprim_get_info(other, info)
        call cprim_argsort(other, mixed, out)
        call cprim_get_stats(other, stats)
        call expect('the options of a context', [info%backend, info%threads, int(stats%verified_calls)], &
                    [backend, 1, merge(0, 1, backend == CPRIM_BACKEND_CPU)])
        call cprim_destroy(other)
        if (backend == CPRIM_BACKEND_CPU) return

        call cprim_create(other, backend, device=9999, stat=stat)
        call expect('a missing device is refused', index(cprim_last_error(other), '9999') > 0 .and. stat /= CPRIM_OK)
        call cprim_create(other, device_only=.true.)
        call cprim_sort(other, mixed, out, stat=stat)
        call expect('device_only refuses host arrays', stat == CPRIM_ERROR_ARGUMENT)
        call cprim_destroy(other)
    end subroutine
end module

program arrays
    use array_points
    call run_points(points)
end program
