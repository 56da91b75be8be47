! Separates the foetal ECG recording of DaISy, and prints the unmixing matrix.
program foetal
    use, intrinsic :: iso_fortran_env, only: real64
    use bss
    implicit none

    block
        real(real64), allocatable :: table(:, :), sources(:, :)
        type(bss_model) :: model
        character(4096) :: path
        integer :: unit

        allocate (table(9, 2500), sources(8, 2500))
        call get_command_argument(1, path)
        open (newunit=unit, file=path, status='old', action='read')
        read (unit, *) table
        close (unit)

        ! The first column of the file is a clock.
        call model%fit(table(2:9, :), 'jade | oforia')
        call model%transform(table(2:9, :), sources)
        print '(8es25.16)', transpose(model%unmixing())
    end block
end program
