! Steps of a particle code: move the particles, then put them in the order of their cells, so that each cell's lie
! together. The binning is queued on the GPU if there is one, and each step's result is checked on the host.
program particles
    use, intrinsic :: iso_fortran_env, only: real64
    use cprim
    implicit none

    type :: particle
        real :: position(2), velocity(2)
        integer :: id
    end type

    integer, parameter :: n = 50000, side = 32, cells = side**2, steps = 3
    type(particle), allocatable :: moved(:), binned(:)
    integer :: first(cells + 1) ! cell c holds binned(first(c):first(c + 1) - 1)
    integer :: step, i

    type(cprim_context) :: ctx
    type(cprim_array) :: d_moved, d_binned, d_cell, d_order, d_counts, d_first ! in the context's home memory
    type(cprim_stats) :: stats

    call cprim_create(ctx)
    call cprim_alloc(ctx, d_moved, n, cprim_opaque(storage_size(moved) / 8))
    call cprim_alloc(ctx, d_binned, n, d_moved%type)
    call cprim_alloc(ctx, d_cell, n, CPRIM_I32)
    call cprim_alloc(ctx, d_order, n, CPRIM_I32)
    call cprim_alloc(ctx, d_counts, cells, CPRIM_I32)
    call cprim_alloc(ctx, d_first, cells + 1, CPRIM_I32)

    binned = [(new_particle(i), i = 1, n)]
    allocate(moved(n))
    do step = 1, steps
        moved = pushed(binned)
        call cprim_copy(ctx, moved, d_moved)
        call cprim_copy(ctx, cell_of(moved), d_cell)

        call cprim_argsort(ctx, d_cell, d_order)
        call cprim_histogram_even(ctx, d_cell, d_counts, low=1, high=cells + 1)
        call cprim_exclusive_scan(ctx, d_counts, d_first, CPRIM_SUM, initial=1, with_total=.true.)
        call cprim_gather(ctx, d_moved, d_order, d_binned)

        call cprim_copy(ctx, d_binned, binned)
        call cprim_copy(ctx, d_first, first)
        call cprim_synchronize(ctx)
        call check()
        print '(a, i0, a, i0, a)', 'step ', step, ': the fullest cell has ', maxval(first(2:) - first(:cells)), ' particles'
    end do

    call cprim_get_stats(ctx, stats)
    print '(3(i0, a))', stats%gpu_calls, ' calls on the GPU, ', stats%cpu_calls, ' on the CPU, ', stats%staged_bytes, &
        ' bytes staged'
    call cprim_free(ctx, d_moved)
    call cprim_free(ctx, d_binned)
    call cprim_free(ctx, d_cell)
    call cprim_free(ctx, d_order)
    call cprim_free(ctx, d_counts)
    call cprim_free(ctx, d_first)
    call cprim_destroy(ctx)

contains

    ! A cloud in one corner of the unit square, which leaves most cells empty at first.
    pure type(particle) function new_particle(id)
        integer, intent(in) :: id
        real :: draws(4)
        draws = real(modulo(id * sqrt(real([2, 3, 5, 7], real64)), 1.0_real64))
        new_particle = particle(draws(:2)**2 / 2, (draws(3:) - 0.5) / 4, id)
    end function

    elemental type(particle) function pushed(p)
        type(particle), intent(in) :: p
        pushed = particle(modulo(p%position + p%velocity, 1.0), p%velocity, p%id)
    end function

    elemental integer function cell_of(p)
        type(particle), intent(in) :: p
        cell_of = 1 + dot_product(min(int(p%position * side), side - 1), [1, side])
    end function

    ! Deals the particles out to their cells one by one, which must give the same order.
    subroutine check()
        integer :: next(cells), j, c
        if (first(1) /= 1) error stop 'the first cell does not begin at 1'
        next = first(:cells)
        do j = 1, n
            c = cell_of(moved(j))
            if (next(c) > n) error stop 'a cell passes the end'
            if (binned(next(c))%id /= moved(j)%id) error stop 'a particle is out of place'
            next(c) = next(c) + 1
        end do
        if (any(next /= first(2:))) error stop 'a cell has the wrong size'
    end subroutine
end program
