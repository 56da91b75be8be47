! Text, to and from C.
module bss_strings
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: c_string, copy_string, to_descriptor

    interface
        integer(c_size_t) function strlen(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    pure function c_string(text)
        character(*), intent(in) :: text
        character(len_trim(text) + 1) :: c_string

        c_string = trim(text)//c_null_char
    end function

    ! An absent pipeline is the empty descriptor, which stands for the default.
    pure subroutine to_descriptor(pipeline, descriptor)
        character(*), intent(in), optional :: pipeline
        character(:), allocatable, intent(out) :: descriptor

        descriptor = c_null_char
        if (present(pipeline)) descriptor = c_string(pipeline)
    end subroutine

    ! A subroutine, because GNU Fortran keeps the length of a function's result in a static variable,
    ! which threads would share.
    subroutine copy_string(address, text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: characters(:)

        if (c_associated(address)) then
            call c_f_pointer(address, characters, [strlen(address)])
            allocate (character(size(characters)) :: text)
            text(:) = transfer(characters, text)
        else
            text = ''
        end if
    end subroutine
end module
