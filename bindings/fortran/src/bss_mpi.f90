! Fits across the ranks of an MPI communicator, by the rules of <bss/mpi.h>.
module bss_mpi
    use, intrinsic :: iso_c_binding
    use bss_contexts
    use mpi_f08, only: MPI_Comm
    implicit none
    private
    public :: bss_mpi_attach

    ! For the communicators of `use mpi_f08`, and the integers of `use mpi`.
    interface bss_mpi_attach
        module procedure attach_type, attach_integer
    end interface

    interface
        integer(c_int32_t) function bss_mpi_attach_fortran(context, comm) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int), value :: comm
        end function
    end interface

contains

    subroutine attach_type(context, comm, stat, errmsg)
        type(bss_context), intent(inout) :: context
        type(MPI_Comm), intent(in) :: comm
        include 'status.inc'

        call attach_integer(context, comm%MPI_VAL, stat, errmsg)
    end subroutine

    subroutine attach_integer(context, comm, stat, errmsg)
        type(bss_context), intent(inout) :: context
        integer, intent(in) :: comm
        include 'status.inc'
        type(c_ptr) :: address

        address = context%c_address()
        call deliver(address, bss_mpi_attach_fortran(address, comm), stat, errmsg)
    end subroutine
end module
