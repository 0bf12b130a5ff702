!> cprim for Fortran: the C functions as subroutines, on arrays of any type and rank, with indices from 1.
module cprim
    use cprim_constants
    use cprim_c, only: cprim_info => c_info, cprim_stats => c_stats
    use cprim_arguments, only: cprim_array, cprim_rows, cprim_live, cprim_opaque
    use cprim_runtime
    use cprim_folds
    use cprim_order
    use cprim_compact
    use cprim_move
    implicit none
    private :: finish
end module
