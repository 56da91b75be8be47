! Assertions, and mixtures whose answer is known.
module checks
    use, intrinsic :: iso_fortran_env, only: real64
    implicit none
    private
    public :: check, conclude, close_to, make_mixture, interference, true_mixing

    real(real64), parameter :: true_mixing(3, 3) = reshape( &
                               [3, 1, -1, 1, 2, 1, -1, 1, 1]*1.0_real64, [3, 3])
    integer :: passed = 0, failed = 0

contains

    subroutine check(holds, claim)
        logical, intent(in) :: holds
        character(*), intent(in) :: claim

        if (holds) then
            passed = passed + 1
        else
            failed = failed + 1
            print '(2a)', 'FAILED: ', claim
        end if
    end subroutine

    subroutine conclude()
        print '(i0, a, i0, a)', passed, ' passed, ', failed, ' failed'
        if (failed > 0) error stop 1
    end subroutine

    ! Relative to the largest entry, and by default only rounding may differ.
    logical function close_to(a, b, tolerance)
        real(real64), intent(in) :: a(:, :), b(:, :)
        real(real64), intent(in), optional :: tolerance
        real(real64) :: bound

        bound = 1e-9_real64
        if (present(tolerance)) bound = tolerance
        close_to = all(shape(a) == shape(b))
        if (close_to) close_to = all(abs(a - b) <= bound*maxval(abs(b)))
    end function

    ! Uniform, binary and sinusoidal sources of unit variance, with offsets.
    subroutine make_mixture(x)
        real(real64), intent(out) :: x(:, :)
        real(real64) :: u(3)
        integer :: t, seeds

        call random_seed(size=seeds)
        call random_seed(put=[(t, t=1, seeds)])
        do t = 1, size(x, 2)
            call random_number(u)
            u = [sqrt(12.0_real64)*(u(1) - 0.5), sign(1.0_real64, u(2) - 0.5), &
                 sqrt(2.0_real64)*sin(0.3_real64*t)]
            x(:, t) = matmul(true_mixing, u) + [10, 20, 30]
        end do
    end subroutine

    ! In dB, for the worst output or source, from the moduli of unmixing * mixing.
    real(real64) function interference(gains)
        real(real64), intent(in) :: gains(:, :)

        interference = 10*log10(max(maxval(sum(gains**2, 1)/maxval(gains**2, 1)), &
                                    maxval(sum(gains**2, 2)/maxval(gains**2, 2))) - 1)
    end function
end module
