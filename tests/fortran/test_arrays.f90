! Every kind and layout of array reaches the library as it is.
program test_arrays
    use, intrinsic :: iso_fortran_env
    use bss
    use checks
    implicit none
    integer, parameter :: samples = 1500
    real(real64) :: x(3, samples), w(3, 3), y(3, samples)

    call make_mixture(x)
    call test_plain_arrays()
    call test_sections()
    call test_kinds()
    call test_weights()
    call test_complex()
    call test_diagonalize()
    call conclude()

contains

    subroutine test_plain_arrays()
        type(bss_model) :: model
        real(real64) :: back(3, samples), mixing(3, 3)

        call model%fit(x, 'jade')
        w = model%unmixing()
        mixing = model%mixing()
        call check(interference(matmul(w, true_mixing)) < -25, 'the sources are separated')
        call check(all(abs(model%mean() - sum(x, 2)/samples) < 1e-10), 'the mean')
        call model%transform(x, y)
        call check(close_to(y, matmul(w, x - spread(model%mean(), 2, samples))), 'transform')
        call check(close_to(model%correlation(), matmul(y, transpose(y))/samples), 'correlation')
        call model%inverse_transform(y, back)
        call check(close_to(back, x), 'inverse_transform')
        call model%remove(x, [1, 3], back)
        call check(close_to(back, x - matmul(mixing(:, [1, 3]), y([1, 3], :))), 'remove, from 1')
        call model%remove(x, [integer ::], back)
        call check(close_to(back, x, 0.0_real64), 'removing nothing')
        call model%fit(x)
        call check(interference(matmul(model%unmixing(), true_mixing)) < -25, 'default pipeline')
    end subroutine

    subroutine test_sections()
        type :: reading
            real(real32) :: clock
            real(real64) :: value
        end type
        type(bss_model) :: model
        type(reading), allocatable :: readings(:, :)
        real(real64), allocatable :: wide(:, :), tall(:, :), out(:, :)

        allocate (wide(0:6, -1:2*samples), out(samples, 7), source=0.0_real64)
        wide(5:1:-2, 2*samples:1:-2) = x
        call model%fit(wide(5:1:-2, 2*samples:1:-2), 'jade')
        call check(close_to(model%unmixing(), w), 'a reversed, strided section')

        allocate (tall(samples, 3), source=transpose(x))
        call model%fit(tall, 'jade', transposed=.true.)
        call check(close_to(model%unmixing(), w), 'x(samples, channels)')
        call model%transform(tall, out(:, 2::2), transposed=.true.)
        call check(close_to(transpose(out(:, 2::2)), y), 'output to a transposed section')
        call check(maxval(abs(out(:, 1::2))) <= 0, 'the rest of its array is untouched')

        allocate (readings(3, samples))
        readings%value = x
        call model%fit(readings%value, 'jade')
        call check(close_to(model%unmixing(), w), 'a component of a derived type')
        call model%fit(2*x, 'jade')
        call check(close_to(2*model%unmixing(), w), 'an expression')
        call model%fit(x(2:2, :), 'jade')
        call check(model%channels() == 1 .and. model%components() == 1, 'one channel')
    end subroutine

    subroutine test_kinds()
        type(bss_model) :: model
        real(real32) :: single(3, samples), back(3, samples)
        real(real64) :: double(3, samples)

        call model%fit(real(x, real32), 'jade')
        call model%transform(real(x, real32), single)
        call check(close_to(real(single, real64), y, 1e-4_real64), 'real32')
        call model%inverse_transform(single, back)
        call check(close_to(real(back, real64), x, 1e-5_real64), 'real32, back')
        call model%remove(real(x, real32), [1, 2, 3], back)
        call check(all(abs(back - spread(model%mean(), 2, samples)) < 1e-3), 'real32, all removed')
        call model%fit(nint(500*x, int16), 'jade')
        call model%transform(nint(500*x, int16), single)
        call check(close_to(real(single, real64), y, 1e-2_real64), 'int16')
        call model%fit(nint(1e6*x, int32), 'jade')
        call model%transform(nint(1e6*x, int32), double)
        call check(close_to(double, y, 1e-5_real64), 'int32')
    end subroutine

    subroutine test_weights()
        type(bss_model) :: model, kept
        real(real64) :: spoilt(3, samples), weights(2, samples), flat(4, samples)

        spoilt = x
        spoilt(:, 1001:) = huge(x)
        weights = 1
        weights(2, 1001:) = 0
        call model%fit(spoilt, 'jade', weights=weights(2, :))
        call kept%fit(x(:, :1000), 'jade')
        call check(close_to(model%unmixing(), kept%unmixing()), 'weight 0 deletes a sample')

        flat(:3, :) = x
        flat(4, :) = sum(x, 1)/3
        flat = anint(100*flat)/100
        call model%fit(flat, 'jade', steps=spread(0.01_real64, 1, 4))
        call check(model%components() == 3, 'steps reveal the rank')

        call kept%fit(x, 'jade')
        call model%fit(x, 'jade | oforia')
        call kept%fit(x, 'oforia', start=kept)
        call check(close_to(kept%unmixing(), model%unmixing(), 1e-6_real64), 'start from a model')
    end subroutine

    subroutine test_complex()
        complex(real64), parameter :: mixing(2, 2) = reshape([(1, 1), (0, 2), (2, -1), (1, 0)], [2, 2])
        type(bss_model) :: model, copy
        complex(real64) :: z(2, samples), s(2, samples), back(2, samples)
        complex(real32) :: single(2, samples), single_back(2, samples)
        real(real64) :: u(2, samples)

        call random_number(u)
        z = matmul(mixing, (0.0_real64, 1.0_real64)**floor(4*u)) + (3, 4)
        call model%fit(z, 'jade')
        call check(model%is_complex(), 'a complex model')
        call check(interference(abs(matmul(model%complex_unmixing(), mixing))) < -25, 'QPSK')
        call model%transform(z, s)
        back = matmul(model%complex_mixing(), s) + spread(model%complex_mean(), 2, samples)
        call check(all(abs(back - z) < 1e-9), 'complex mixing and mean')
        call check(abs(sum(model%complex_correlation()) - 2) < 1e-9, 'complex correlation')
        call copy%create(model%complex_unmixing(), model%complex_mean())
        call copy%inverse_transform(s, back)
        call check(all(abs(back - z) < 1e-9), 'a complex model from matrices')
        call model%remove(z, [1, 2], back)
        call check(all(abs(back - sum(z(1, :))/samples) < 0.2), 'complex removal')

        call model%fit(cmplx(z, kind=real32), 'jade')
        call model%transform(cmplx(z, kind=real32), single)
        call check(all(abs(single - s) < 1e-4), 'single-precision complex')
        call model%inverse_transform(single, single_back)
        call check(all(abs(single_back - z) < 1e-4), 'single-precision complex, back')
    end subroutine

    subroutine test_diagonalize()
        real(real64), parameter :: turn(2, 2) = reshape([3, 4, -4, 3]/5.0_real64, [2, 2])
        real(real64) :: matrices(2, 2, 3), v(2, 2)
        complex(real32) :: complex_v(2, 2)
        integer :: k

        do k = 1, 2
            matrices(:, :, k) = matmul(turn*spread([k, -2*k*k], 1, 2), transpose(turn))
        end do
        matrices(:, :, 3) = reshape([9, 0, 0, 1], [2, 2])
        call bss_diagonalize(matrices, v, weights=[1.0_real64, 2.0_real64, 0.0_real64])
        call check(minval(abs(matmul(v, turn))) < 1e-8, 'diagonalize, with weights')
        call check(all(abs(sum(v**2, 2) - 1) < 1e-12), 'rows of unit length')
        call bss_diagonalize(cmplx(matrices(:, :, :2), kind=real32), complex_v, 'jade')
        call check(interference(abs(matmul(complex_v, turn)) + 1e-5_real64) < -80, 'Hermitian sets')
    end subroutine
end program
