program test_streams
    use, intrinsic :: iso_fortran_env
    use bss
    use checks
    implicit none
    real(real64) :: x(3, 4000), y(3, 4000)

    call make_mixture(x)
    call test_learning()
    call test_start()
    call conclude()

contains

    subroutine test_learning()
        type(bss_stream) :: stream, same
        type(bss_model) :: model, later
        integer :: t, stat

        call stream%create(BSS_F64, channels=3)
        do t = 1, size(x, 2), 100
            call stream%push(x(:, t:t + 99), y(:, t:t + 99))
        end do
        call stream%get_model(model)
        call check(stream%components() == 3, 'components')
        call check(interference(matmul(model%unmixing(), true_mixing)) < -20, 'it separates')

        same = stream
        call stream%free()
        call same%freeze(.true.)
        call same%push(x(3:1:-1, :))
        call same%get_model(later)
        call check(close_to(later%unmixing(), model%unmixing()), 'a frozen stream learns nothing')
        call same%push(x(:2, :), stat=stat)
        call check(stat == BSS_ERROR_ARGUMENT, 'the wrong channels')
        call stream%push(x, stat=stat)
        call check(stat == BSS_ERROR_ARGUMENT, 'a freed stream')
    end subroutine

    subroutine test_start()
        type(bss_stream) :: stream
        type(bss_model) :: model
        real(real32) :: out(200, 3)

        call model%fit(x, 'jade')
        call model%transform(x, y)
        call stream%create(BSS_F32, model, 'aijo')
        call stream%freeze(.true.)
        call stream%push(real(transpose(x(:, :200)), real32), out, transposed=.true.)
        call check(close_to(real(transpose(out), real64), y(:, :200), 1e-4_real64), 'from a model')
    end subroutine
end program
