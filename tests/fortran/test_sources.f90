! Samples that come in pieces: segments and callback sources.
module recordings
    use, intrinsic :: iso_fortran_env, only: real64
    use bss
    implicit none

    type, extends(bss_source) :: recording
        integer :: unit, samples, next
        real(real64) :: block(3, 256)
    contains
        procedure :: read => read_block, rewind => rewind_file
    end type

contains

    subroutine read_block(self, samples, stat)
        class(recording), intent(inout), target :: self
        type(bss_samples), intent(out) :: samples
        integer, intent(out) :: stat
        integer :: count

        count = min(size(self%block, 2), self%samples - self%next)
        read (self%unit, iostat=stat) self%block(:, :count)
        samples = bss_samples(self%block(:, :count), continues=.true.)
        self%next = self%next + count
    end subroutine

    subroutine rewind_file(self, stat)
        class(recording), intent(inout) :: self
        integer, intent(out) :: stat

        self%next = 0
        rewind (self%unit, iostat=stat)
    end subroutine
end module

program test_sources
    use, intrinsic :: iso_fortran_env
    use bss
    use checks
    use recordings
    implicit none
    real(real64), target :: x(3, 1500)

    call make_mixture(x)
    call test_segments()
    call test_file()
    call conclude()

contains

    subroutine test_segments()
        type(bss_model) :: model, masked
        real(real64), target :: mask(1500), tall(700, 3)
        real(real32), target :: single(3, 1500)
        integer :: stat

        mask = 1
        mask(701:800) = 0
        call masked%fit(x, 'sobi', weights=mask)
        call model%fit([bss_samples(x(:, :700)), bss_samples(x(:, 801:))], 'sobi')
        call check(close_to(model%unmixing(), masked%unmixing(), 1e-6_real64), 'segments')
        tall = transpose(x(:, :700))
        call model%fit([bss_samples(tall, transposed=.true.), &
                        bss_samples(x(:, 701:), weights=mask(701:))], 'sobi')
        call check(close_to(model%unmixing(), masked%unmixing(), 1e-6_real64), 'with weights')
        single = real(x, real32)
        call model%fit([bss_samples(x), bss_samples(single)], 'jade', stat=stat)
        call check(stat < 0, 'segments of two types are refused')
    end subroutine

    subroutine test_file()
        type(bss_model) :: model, whole
        type(recording) :: file
        integer :: stat

        open (newunit=file%unit, status='scratch', access='stream', form='unformatted')
        write (file%unit) x
        file%samples = size(x, 2)
        call model%fit(file, 'sobi')
        call whole%fit(x, 'sobi')
        call check(close_to(model%unmixing(), whole%unmixing(), 1e-6_real64), 'lags cross blocks')
        file%samples = size(x, 2) + 1
        call model%fit(file, 'jade', stat=stat)
        call check(stat == BSS_ERROR_IO, 'a read error')
        close (file%unit)
    end subroutine
end program
