! The Fortran form of time_fits.c.
program time_fits
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use bss
    implicit none

    real(real64), allocatable :: x(:, :), unmixing(:, :), seconds(:)
    type(bss_context) :: context
    type(bss_model) :: model
    character(4096) :: path, pipeline
    integer(int64) :: start, finish, rate
    integer :: unit, fit

    allocate (x(argument(2), argument(3)), seconds(argument(4)))
    call get_command_argument(1, path)
    call get_command_argument(5, pipeline)
    open (newunit=unit, file=path, access='stream', status='old', action='read')
    read (unit) x
    close (unit)

    do fit = 1, size(seconds)
        call system_clock(start, rate)
        call model%fit(x, trim(pipeline), context=context)
        unmixing = model%unmixing()
        call system_clock(finish)
        seconds(fit) = real(finish - start, real64)/rate
    end do
    print '(es25.16)', seconds, unmixing(1, 1)

contains

    integer function argument(position)
        integer, intent(in) :: position
        character(32) :: text
        call get_command_argument(position, text)
        read (text, *) argument
    end function
end program
