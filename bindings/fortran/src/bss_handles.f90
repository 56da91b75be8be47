! Ownership of the library's objects: assignment shares one, and its last owner destroys it.
module bss_handles
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: handle, callback, bss_progress

    abstract interface
        subroutine destructor(object) bind(c)
            import
            type(c_ptr), value :: object
        end subroutine

        ! Returns .true. to cancel the fit.
        logical function bss_progress(stage, fraction)
            import
            character(*), intent(in) :: stage
            real(c_double), intent(in) :: fraction
        end function
    end interface

    type :: callback
        procedure(bss_progress), pointer, nopass :: progress
    end type

    type :: shared_object
        type(c_ptr) :: address
        procedure(destructor), pointer, nopass :: destroy
        integer :: owners
        type(callback) :: kept
    end type

    ! Fortran also copies without assignment: allocate(source=), array constructors, firstprivate.
    ! Such a copy is not at the address `home`, so it only borrows, and nothing is freed twice.
    type :: handle
        private
        type(shared_object), pointer :: object => null()
        type(c_ptr) :: home = c_null_ptr
    contains
        procedure :: adopt, address, keep, share, release
        final :: finalize
    end type

contains

    subroutine adopt(self, object, destroy)
        class(handle), intent(inout), target :: self
        type(c_ptr), intent(in) :: object
        procedure(destructor) :: destroy

        call self%release()
        allocate (self%object)
        self%object%address = object
        self%object%destroy => destroy
        self%object%owners = 1
        self%home = c_loc(self%home)
    end subroutine

    ! Null if there is no object.
    pure type(c_ptr) function address(self)
        class(handle), intent(in) :: self

        address = c_null_ptr
        if (associated(self%object)) address = self%object%address
    end function

    ! Gives a procedure an address that lasts as long as the object.
    type(c_ptr) function keep(self, progress)
        class(handle), intent(inout) :: self
        procedure(bss_progress) :: progress

        self%object%kept%progress => progress
        keep = c_loc(self%object%kept)
    end function

    subroutine release(self)
        class(handle), intent(inout), target :: self
        integer :: owners

        if (c_associated(self%home, c_loc(self%home))) then
            !$omp atomic capture seq_cst
            self%object%owners = self%object%owners - 1
            owners = self%object%owners
            !$omp end atomic
            if (owners == 0) then
                call self%object%destroy(self%object%address)
                deallocate (self%object)
            end if
        end if
        self%object => null()
        self%home = c_null_ptr
    end subroutine

    subroutine share(self, other)
        class(handle), intent(inout), target :: self
        class(handle), intent(in) :: other
        type(shared_object), pointer :: object

        object => other%object
        if (associated(object)) then
            !$omp atomic update
            object%owners = object%owners + 1
        end if
        call self%release()
        self%object => object
        if (associated(object)) self%home = c_loc(self%home)
    end subroutine

    impure elemental subroutine finalize(self)
        type(handle), intent(inout), target :: self

        call self%release()
    end subroutine
end module
