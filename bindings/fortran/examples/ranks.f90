! Each rank holds a stretch of a square wave mixed with a sawtooth. All get one model, and the first
! prints its mixing matrix.
program ranks
    use, intrinsic :: iso_fortran_env, only: real64
    use bss
    use bss_mpi
    use mpi_f08
    implicit none
    integer, parameter :: samples = 1850
    real(real64) :: x(2, samples), square, saw
    type(bss_context) :: context
    type(bss_model) :: model
    integer :: provided, rank, t

    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    do t = 1, samples
        square = merge(1, -1, mod(rank*samples + t, 50) < 25)
        saw = (mod(rank*samples + t, 37) - 18)/sqrt(114.0_real64)
        x(:, t) = [2*square + saw, square - saw/2]
    end do

    call bss_mpi_attach(context, MPI_COMM_WORLD)
    call model%fit(x, 'jade | oforia', context=context)

    if (rank == 0) print '(2f6.2)', transpose(model%mixing())
    call MPI_Finalize()
end program
