! Samples that are not one array: segments, and sources that the library reads block by block.
module bss_sources
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int16, int32, real32, real64
    use bss_arrays
    use bss_c
    implicit none
    private
    public :: bss_samples, bss_source, block_of, source_link, relay_read, relay_rewind

    ! Refers to an array and its weights, without a copy.
    type :: bss_samples
        private
        type(bss_block) :: block = bss_block(no_view, no_view, 1)
    end type

    ! The pointer arguments make the compiler insist on targets, which outlive the call.
    interface bss_samples
        module procedure &
            samples_f64, samples_f32, samples_c128, samples_c64, samples_i16, samples_i32
    end interface

    type, abstract :: bss_source
    contains
        procedure(read_procedure), deferred :: read
        procedure(rewind_procedure), deferred :: rewind
    end type

    ! Both set `stat` to 0, or to anything else to fail the fit.
    abstract interface
        ! Refers to the next samples, which stay valid until the next call. None means the end.
        subroutine read_procedure(self, samples, stat)
            import
            class(bss_source), intent(inout), target :: self
            type(bss_samples), intent(out) :: samples
            integer, intent(out) :: stat
        end subroutine

        ! Comes before every reading.
        subroutine rewind_procedure(self, stat)
            import
            class(bss_source), intent(inout) :: self
            integer, intent(out) :: stat
        end subroutine
    end interface

    ! A polymorphic object has no C address, but this has.
    type :: source_link
        class(bss_source), pointer :: source
    end type

contains

    function samples_f64(x, weights, transposed, continues) result(samples)
        real(real64), intent(in), pointer :: x(:, :)
        include 'samples.inc'
    end function

    function samples_f32(x, weights, transposed, continues) result(samples)
        real(real32), intent(in), pointer :: x(:, :)
        include 'samples.inc'
    end function

    function samples_c128(x, weights, transposed, continues) result(samples)
        complex(real64), intent(in), pointer :: x(:, :)
        include 'samples.inc'
    end function

    function samples_c64(x, weights, transposed, continues) result(samples)
        complex(real32), intent(in), pointer :: x(:, :)
        include 'samples.inc'
    end function

    function samples_i16(x, weights, transposed, continues) result(samples)
        integer(int16), intent(in), pointer :: x(:, :)
        include 'samples.inc'
    end function

    function samples_i32(x, weights, transposed, continues) result(samples)
        integer(int32), intent(in), pointer :: x(:, :)
        include 'samples.inc'
    end function

    elemental type(bss_block) function block_of(samples)
        type(bss_samples), intent(in) :: samples

        block_of = samples%block
    end function

    integer(c_int32_t) function relay_read(user, block) bind(c, name='')
        type(c_ptr), value :: user
        type(bss_block), intent(out) :: block
        type(source_link), pointer :: link
        type(bss_samples) :: samples
        integer :: stat

        call c_f_pointer(user, link)
        call link%source%read(samples, stat)
        block = samples%block
        relay_read = stat
    end function

    integer(c_int32_t) function relay_rewind(user) bind(c, name='')
        type(c_ptr), value :: user
        type(source_link), pointer :: link
        integer :: stat

        call c_f_pointer(user, link)
        call link%source%rewind(stat)
        relay_rewind = stat
    end function
end module
