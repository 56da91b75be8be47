! Contexts, and how a status reaches the caller.
module bss_contexts
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: error_unit, int64
    use bss_c
    use bss_handles
    use bss_strings
    implicit none
    private
    public :: bss_context, bss_reduce, bss_broadcast, call_scope, deliver, raise

    ! Holds threads and settings for one thread of the caller at a time. It starts on first use.
    type :: bss_context
        private
        type(handle) :: handle
    contains
        procedure :: set_threads, set_memory, set_progress, set_collective, c_address
        procedure :: free => free_context
        procedure, private :: assign_context
        generic :: assignment(=) => assign_context
    end type

    ! The context of one call: the caller's, or else one that lasts until `finish`.
    type :: call_scope
        type(c_ptr) :: context
        logical :: temporary
    contains
        procedure :: start, finish
    end type

    abstract interface
        integer(c_int32_t) function bss_reduce(user, values, count) bind(c)
            import
            type(c_ptr), value :: user
            integer(c_int64_t), value :: count
            real(c_double), intent(inout) :: values(count)
        end function

        integer(c_int32_t) function bss_broadcast(user, bytes, count, root) bind(c)
            import
            type(c_ptr), value :: user
            integer(c_int64_t), value :: count, root
            integer(c_int8_t), intent(inout) :: bytes(count)
        end function
    end interface

contains

    ! The bss_context pointer, for calls to C.
    type(c_ptr) function c_address(self)
        class(bss_context), intent(inout) :: self

        c_address = self%handle%address()
        if (c_associated(c_address)) return
        c_address = new_context()
        call self%handle%adopt(c_address, bss_context_destroy)
    end function

    ! 0, the default, uses every core that the process is allowed.
    subroutine set_threads(self, threads, stat, errmsg)
        class(bss_context), intent(inout) :: self
        integer, intent(in) :: threads
        include 'status.inc'
        type(c_ptr) :: context

        context = self%c_address()
        call deliver(context, bss_context_set_threads(context, int(threads, int64)), stat, errmsg)
    end subroutine

    ! 0, the default, is half of the memory available.
    subroutine set_memory(self, bytes, stat, errmsg)
        class(bss_context), intent(inout) :: self
        integer(int64), intent(in) :: bytes
        include 'status.inc'
        type(c_ptr) :: context

        context = self%c_address()
        call deliver(context, bss_context_set_memory(context, bytes), stat, errmsg)
    end subroutine

    ! Keeps `progress` for later fits. Without the argument, removes it.
    subroutine set_progress(self, progress)
        class(bss_context), intent(inout) :: self
        procedure(bss_progress), optional :: progress
        type(c_ptr) :: context

        context = self%c_address()
        if (present(progress)) then
            call deliver(context, bss_context_set_progress(context, c_funloc(relay_progress), &
                                                           self%handle%keep(progress)))
        else
            call deliver(context, bss_context_set_progress(context, c_null_funptr, c_null_ptr))
        end if
    end subroutine

    integer(c_int32_t) function relay_progress(user, stage, fraction) bind(c, name='')
        type(c_ptr), value :: user, stage
        real(c_double), value :: fraction
        type(callback), pointer :: kept
        character(:), allocatable :: name

        call c_f_pointer(user, kept)
        call copy_string(stage, name)
        relay_progress = merge(1, 0, kept%progress(name, fraction))
    end function

    ! For transports other than MPI. Ranks count from 0, as they do for the hooks.
    subroutine set_collective(self, rank, ranks, reduce, broadcast, user, stat, errmsg)
        class(bss_context), intent(inout) :: self
        integer, intent(in) :: rank, ranks
        procedure(bss_reduce) :: reduce
        procedure(bss_broadcast) :: broadcast
        type(c_ptr), intent(in) :: user
        include 'status.inc'
        type(c_ptr) :: context

        context = self%c_address()
        call deliver(context, bss_context_set_collective(context, int(rank, int64), &
                     int(ranks, int64), c_funloc(reduce), c_funloc(broadcast), user), stat, errmsg)
    end subroutine

    impure elemental subroutine free_context(self)
        class(bss_context), intent(inout) :: self

        call self%handle%release()
    end subroutine

    impure elemental subroutine assign_context(self, other)
        class(bss_context), intent(inout) :: self
        type(bss_context), intent(in) :: other

        call self%handle%share(other%handle)
    end subroutine

    subroutine start(self, context)
        class(call_scope), intent(out) :: self
        type(bss_context), intent(inout), optional :: context

        self%temporary = .not. present(context)
        if (present(context)) then
            self%context = context%c_address()
        else
            self%context = new_context()
        end if
    end subroutine

    subroutine finish(self, status, stat, errmsg)
        class(call_scope), intent(in) :: self
        integer(c_int32_t), intent(in) :: status
        include 'status.inc'

        call deliver(self%context, status, stat, errmsg)
        if (self%temporary) call bss_context_destroy(self%context)
    end subroutine

    subroutine deliver(context, status, stat, errmsg)
        type(c_ptr), intent(in) :: context
        integer(c_int32_t), intent(in) :: status
        include 'status.inc'
        character(:), allocatable :: message

        if (present(stat)) stat = status
        if (status == BSS_OK) return
        call copy_string(bss_context_error(context), message)
        call raise(status, message, stat, errmsg)
    end subroutine

    ! As in an allocate statement, an error stops the program unless the caller asked for `stat`.
    subroutine raise(status, message, stat, errmsg)
        integer(c_int32_t), intent(in) :: status
        character(*), intent(in) :: message
        include 'status.inc'

        if (present(stat)) stat = status
        if (present(errmsg)) errmsg = message
        if (status < 0 .and. .not. present(stat)) then
            write (error_unit, '(2a)') 'bss: ', message
            flush (error_unit)
            error stop 1
        end if
    end subroutine

    type(c_ptr) function new_context() result(context)
        if (bss_context_create(context) /= BSS_OK) error stop 'bss: out of memory'
    end function
end module
