! Finds the directions of four emitters from a line of eight antennas, knowing nothing of the signals.
program beamforming
    use, intrinsic :: iso_fortran_env, only: real64
    use bss
    implicit none
    integer, parameter :: antennas = 8, emitters = 4, samples = 20000
    real(real64), parameter :: pi = acos(-1.0_real64), degree = pi/180
    complex(real64), parameter :: i = (0, 1)

    block
        complex(real64), allocatable :: x(:, :), mixing(:, :)
        complex(real64) :: step
        type(bss_model) :: model
        integer :: e

        call receive([-40, -10, 15, 45]*degree, x)

        call model%fit(x, 'whiten(components=4) | jade')
        allocate (mixing, source=model%complex_mixing())
        do e = 1, emitters
            step = dot_product(mixing(:antennas - 1, e), mixing(2:, e))
            print '(f6.2)', asin(atan2(aimag(step), real(step))/pi)/degree
        end do
    end block

contains

    ! Antennas half a wavelength apart, each with noise 20 dB below one emitter.
    subroutine receive(directions, x)
        real(real64), intent(in) :: directions(emitters)
        complex(real64), allocatable, intent(out) :: x(:, :)
        complex(real64) :: steering(antennas, emitters)
        real(real64) :: u(antennas), v(antennas)
        integer :: a, t, seeds

        call random_seed(size=seeds)
        call random_seed(put=[(a, a=1, seeds)])
        do a = 1, antennas
            steering(a, :) = exp(i*pi*(a - 1)*sin(directions))
        end do
        allocate (x(antennas, samples))
        do t = 1, samples
            call random_number(u)
            call random_number(v)
            x(:, t) = matmul(steering, symbols()) + 0.1_real64*sqrt(-log(1 - u))*exp(2*pi*i*v)
        end do
    end subroutine

    ! QPSK, 16-QAM, 8-PSK and BPSK, of unit power.
    function symbols()
        complex(real64) :: symbols(emitters)
        real(real64) :: u(5)

        call random_number(u)
        symbols(1) = exp(2*pi*i*floor(4*u(1))/4)
        symbols(2) = (2*floor(4*u(2)) - 3 + i*(2*floor(4*u(3)) - 3))/sqrt(10.0_real64)
        symbols(3) = exp(2*pi*i*floor(8*u(4))/8)
        symbols(4) = 2*floor(2*u(5)) - 1
    end function
end program
