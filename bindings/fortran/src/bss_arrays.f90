! Fortran arrays as the library's views and buffers.
module bss_arrays
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int16, int32, real32, real64
    use bss_c
    implicit none
    private
    public :: view_of, vector_view, buffer, address_if, no_view

    type(bss_view), parameter :: no_view = bss_view(c_null_ptr, 0, 0, 0, 0, 0)

    ! The argument must be a target, or the view is void on return.
    interface view_of
        module procedure view_f64, view_f32, view_c128, view_c64, view_i16, view_i32
    end interface

contains

    function view_f64(x, transposed) result(view)
        real(real64), intent(in), target :: x(:, :)
        integer(c_int64_t), parameter :: element = BSS_F64
        include 'view.inc'
    end function

    function view_f32(x, transposed) result(view)
        real(real32), intent(in), target :: x(:, :)
        integer(c_int64_t), parameter :: element = BSS_F32
        include 'view.inc'
    end function

    function view_c128(x, transposed) result(view)
        complex(real64), intent(in), target :: x(:, :)
        integer(c_int64_t), parameter :: element = BSS_C128
        include 'view.inc'
    end function

    function view_c64(x, transposed) result(view)
        complex(real32), intent(in), target :: x(:, :)
        integer(c_int64_t), parameter :: element = BSS_C64
        include 'view.inc'
    end function

    function view_i16(x, transposed) result(view)
        integer(int16), intent(in), target :: x(:, :)
        integer(c_int64_t), parameter :: element = BSS_I16
        include 'view.inc'
    end function

    function view_i32(x, transposed) result(view)
        integer(int32), intent(in), target :: x(:, :)
        integer(c_int64_t), parameter :: element = BSS_I32
        include 'view.inc'
    end function

    function vector_view(x) result(view)
        real(real64), intent(in), target, optional :: x(:)
        type(bss_view) :: view
        real(real64), save, target :: nothing ! null data would make an empty vector an absent one

        view = no_view
        if (.not. present(x)) return
        view = bss_view(c_loc(nothing), BSS_F64, 1, size(x, 1, c_int64_t), 1, 1)
        if (view%cols > 0) view%data = c_loc(x(1))
        if (view%cols > 1) view%col_stride = distance(view%data, c_loc(x(2)), storage_size(x))
    end function

    pure type(bss_buffer) function buffer(view)
        type(bss_view), intent(in) :: view

        buffer = bss_buffer(view%data, view%type, view%rows, view%cols, view%row_stride, &
                            view%col_stride)
    end function

    ! For an argument that may be NULL.
    type(c_ptr) function address_if(given, view)
        logical, intent(in) :: given
        type(bss_view), intent(in), target :: view

        address_if = c_null_ptr
        if (given) address_if = c_loc(view)
    end function

    ! In elements of so many bits.
    pure integer(c_int64_t) function distance(from, to, bits)
        type(c_ptr), intent(in) :: from, to
        integer, intent(in) :: bits

        distance = (transfer(to, 0_c_intptr_t) - transfer(from, 0_c_intptr_t))/(bits/8)
    end function
end module
