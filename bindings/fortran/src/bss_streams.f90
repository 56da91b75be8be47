! Separation of samples as they arrive.
module bss_streams
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int16, int32, real32, real64
    use bss_arrays
    use bss_c
    use bss_contexts
    use bss_handles
    use bss_models
    use bss_strings
    implicit none
    private
    public :: bss_stream

    ! One thread at a time pushes. Any thread may freeze the stream or take its model meanwhile.
    type :: bss_stream
        private
        type(handle) :: handle
        type(bss_context) :: context ! the pushing thread's, so that a push allocates nothing
    contains
        generic :: create => create_new, create_from
        procedure, private :: create_new, create_from
        generic :: push => push_f64, push_f32, push_c128, push_c64, push_i16, push_i32
        procedure, private :: push_f64, push_f32, push_c128, push_c64, push_i16, push_i32
        procedure :: components => count_components, freeze, get_model, free => free_stream
        generic :: assignment(=) => assign_stream
        procedure, private :: assign_stream
    end type

contains

    ! `element` is the type of the samples to come: BSS_F64, BSS_C64 and so on.
    subroutine create_new(self, element, channels, pipeline, stat, errmsg)
        class(bss_stream), intent(inout) :: self
        integer(c_int64_t), intent(in) :: element
        integer, intent(in) :: channels
        character(*), intent(in), optional :: pipeline
        include 'status.inc'
        character(:), allocatable :: descriptor
        type(c_ptr) :: context, made

        call to_descriptor(pipeline, descriptor)
        context = self%context%c_address()
        call deliver(context, bss_stream_create(context, descriptor, element, &
                                                int(channels, c_int64_t), made), stat, errmsg)
        if (c_associated(made)) call self%handle%adopt(made, bss_stream_destroy)
    end subroutine

    subroutine create_from(self, element, start, pipeline, stat, errmsg)
        type(bss_model), intent(in) :: start
        class(bss_stream), intent(inout) :: self
        integer(c_int64_t), intent(in) :: element
        character(*), intent(in), optional :: pipeline
        include 'status.inc'
        character(:), allocatable :: descriptor
        type(c_ptr) :: context, made

        call to_descriptor(pipeline, descriptor)
        context = self%context%c_address()
        call deliver(context, bss_stream_create_from(context, descriptor, element, &
                                                     start%c_address(), made), stat, errmsg)
        if (c_associated(made)) call self%handle%adopt(made, bss_stream_destroy)
    end subroutine

    subroutine push_f64(self, x, sources, transposed, stat, errmsg)
        real(real64), intent(in), target :: x(:, :)
        real(real64), intent(inout), target, optional :: sources(:, :)
        include 'push.inc'
    end subroutine

    subroutine push_f32(self, x, sources, transposed, stat, errmsg)
        real(real32), intent(in), target :: x(:, :)
        real(real32), intent(inout), target, optional :: sources(:, :)
        include 'push.inc'
    end subroutine

    subroutine push_c128(self, x, sources, transposed, stat, errmsg)
        complex(real64), intent(in), target :: x(:, :)
        complex(real64), intent(inout), target, optional :: sources(:, :)
        include 'push.inc'
    end subroutine

    subroutine push_c64(self, x, sources, transposed, stat, errmsg)
        complex(real32), intent(in), target :: x(:, :)
        complex(real32), intent(inout), target, optional :: sources(:, :)
        include 'push.inc'
    end subroutine

    subroutine push_i16(self, x, sources, transposed, stat, errmsg)
        integer(int16), intent(in), target :: x(:, :)
        real(real32), intent(inout), target, optional :: sources(:, :)
        include 'push.inc'
    end subroutine

    subroutine push_i32(self, x, sources, transposed, stat, errmsg)
        integer(int32), intent(in), target :: x(:, :)
        real(real64), intent(inout), target, optional :: sources(:, :)
        include 'push.inc'
    end subroutine

    pure integer function count_components(self)
        class(bss_stream), intent(in) :: self

        count_components = int(bss_stream_components(self%handle%address()))
    end function

    ! While frozen, pushes apply the current model and learn nothing.
    subroutine freeze(self, frozen, context, stat, errmsg)
        class(bss_stream), intent(in) :: self
        logical, intent(in) :: frozen
        include 'call.inc'

        call scope%start(context)
        call scope%finish(bss_stream_freeze(scope%context, self%handle%address(), &
                                            merge(1_c_int64_t, 0_c_int64_t, frozen)), stat, errmsg)
    end subroutine

    subroutine get_model(self, model, context, stat, errmsg)
        class(bss_stream), intent(in) :: self
        type(bss_model), intent(inout) :: model
        include 'call.inc'
        type(c_ptr) :: made

        call scope%start(context)
        call scope%finish(bss_stream_model(scope%context, self%handle%address(), made), stat, errmsg)
        call adopt_model(model, made)
    end subroutine

    impure elemental subroutine free_stream(self)
        class(bss_stream), intent(inout) :: self

        call self%handle%release()
        call self%context%free()
    end subroutine

    impure elemental subroutine assign_stream(self, other)
        class(bss_stream), intent(inout) :: self
        type(bss_stream), intent(in) :: other

        call self%handle%share(other%handle)
        self%context = other%context
    end subroutine
end module
