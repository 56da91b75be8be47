! The model: fitting, applying and storing it. Each .inc file is the body that a generic procedure
! shares between its kinds.
module bss_models
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int16, int32, real32, real64
    use bss_arrays
    use bss_c
    use bss_contexts
    use bss_handles
    use bss_reports
    use bss_sources
    use bss_strings
    implicit none
    private
    public :: bss_model, adopt_model

    ! Empty until it is fitted, created or loaded. A call that fails leaves it as it was.
    type :: bss_model
        private
        type(handle) :: handle
    contains
        generic :: fit => fit_f64, fit_f32, fit_c128, fit_c64, fit_i16, fit_i32
        procedure, private :: fit_f64, fit_f32, fit_c128, fit_c64, fit_i16, fit_i32
        generic :: fit => fit_segments, fit_source
        procedure, private :: fit_segments, fit_source
        generic :: transform => &
            transform_f64, transform_f32, transform_c128, transform_c64, &
            transform_i16, transform_i32
        procedure, private :: &
            transform_f64, transform_f32, transform_c128, transform_c64, &
            transform_i16, transform_i32
        generic :: inverse_transform => inverse_f64, inverse_f32, inverse_c128, inverse_c64
        procedure, private :: inverse_f64, inverse_f32, inverse_c128, inverse_c64
        generic :: remove => remove_f64, remove_f32, remove_c128, remove_c64
        procedure, private :: remove_f64, remove_f32, remove_c128, remove_c64
        generic :: create => create_f64, create_c128
        procedure, private :: create_f64, create_c128
        procedure :: channels => count_channels, components => count_components, is_complex
        procedure :: mean => real_mean, unmixing => real_unmixing, mixing => real_mixing
        procedure :: correlation => real_correlation
        procedure :: complex_mean, complex_unmixing, complex_mixing, complex_correlation
        procedure :: report, channel_name, set_channel_names
        procedure :: save, load, to_json, from_json
        procedure :: c_address => model_address, free => free_model
        generic :: assignment(=) => assign_model
        procedure, private :: assign_model
    end type

contains

    subroutine fit_f64(self, x, pipeline, weights, steps, start, transposed, context, stat, errmsg)
        real(real64), intent(in), target :: x(:, :)
        include 'fit.inc'
    end subroutine

    subroutine fit_f32(self, x, pipeline, weights, steps, start, transposed, context, stat, errmsg)
        real(real32), intent(in), target :: x(:, :)
        include 'fit.inc'
    end subroutine

    subroutine fit_c128(self, x, pipeline, weights, steps, start, transposed, context, stat, errmsg)
        complex(real64), intent(in), target :: x(:, :)
        include 'fit.inc'
    end subroutine

    subroutine fit_c64(self, x, pipeline, weights, steps, start, transposed, context, stat, errmsg)
        complex(real32), intent(in), target :: x(:, :)
        include 'fit.inc'
    end subroutine

    subroutine fit_i16(self, x, pipeline, weights, steps, start, transposed, context, stat, errmsg)
        integer(int16), intent(in), target :: x(:, :)
        include 'fit.inc'
    end subroutine

    subroutine fit_i32(self, x, pipeline, weights, steps, start, transposed, context, stat, errmsg)
        integer(int32), intent(in), target :: x(:, :)
        include 'fit.inc'
    end subroutine

    subroutine fit_segments(self, segments, pipeline, steps, start, context, stat, errmsg)
        type(bss_samples), intent(in) :: segments(:)
        include 'fit_options.inc'
        type(bss_block), allocatable :: blocks(:)

        allocate (blocks(size(segments)), source=block_of(segments))
        call scope%start(context)
        call scope%finish(fit_views(self, scope%context, [blocks%samples], [blocks%weights], &
                                    pipeline, steps, start), stat, errmsg)
    end subroutine

    integer(c_int32_t) function fit_views(self, context, samples, weights, pipeline, steps, start)
        class(bss_model), intent(inout) :: self
        type(c_ptr), intent(in) :: context
        type(bss_view), intent(in) :: samples(:), weights(:)
        character(*), intent(in), optional :: pipeline
        real(real64), intent(in), target, optional :: steps(:)
        type(bss_model), intent(in), optional :: start
        type(bss_view), target :: steps_view
        character(:), allocatable :: descriptor
        type(c_ptr) :: made

        call to_descriptor(pipeline, descriptor)
        steps_view = vector_view(steps)
        fit_views = bss_fit_segments(context, descriptor, samples, weights, &
                                     size(samples, 1, c_int64_t), &
                                     address_if(present(steps), steps_view), address_of(start), &
                                     made)
        call adopt_model(self, made)
    end function

    subroutine fit_source(self, source, pipeline, steps, start, context, stat, errmsg)
        class(bss_source), intent(inout), target :: source
        include 'fit_options.inc'
        type(source_link), target :: link
        type(bss_view), target :: steps_view
        character(:), allocatable :: descriptor
        type(c_ptr) :: made
        integer(c_int32_t) :: status

        call to_descriptor(pipeline, descriptor)
        link%source => source
        steps_view = vector_view(steps)
        call scope%start(context)
        status = bss_fit_source(scope%context, descriptor, c_funloc(relay_read), &
                                c_funloc(relay_rewind), c_loc(link), &
                                address_if(present(steps), steps_view), address_of(start), made)
        call adopt_model(self, made)
        call scope%finish(status, stat, errmsg)
    end subroutine

    subroutine transform_f64(self, x, sources, transposed, context, stat, errmsg)
        real(real64), intent(in), target :: x(:, :)
        real(real64), intent(inout), target :: sources(:, :)
        include 'transform.inc'
    end subroutine

    subroutine transform_f32(self, x, sources, transposed, context, stat, errmsg)
        real(real32), intent(in), target :: x(:, :)
        real(real32), intent(inout), target :: sources(:, :)
        include 'transform.inc'
    end subroutine

    subroutine transform_c128(self, x, sources, transposed, context, stat, errmsg)
        complex(real64), intent(in), target :: x(:, :)
        complex(real64), intent(inout), target :: sources(:, :)
        include 'transform.inc'
    end subroutine

    subroutine transform_c64(self, x, sources, transposed, context, stat, errmsg)
        complex(real32), intent(in), target :: x(:, :)
        complex(real32), intent(inout), target :: sources(:, :)
        include 'transform.inc'
    end subroutine

    subroutine transform_i16(self, x, sources, transposed, context, stat, errmsg)
        integer(int16), intent(in), target :: x(:, :)
        real(real32), intent(inout), target :: sources(:, :)
        include 'transform.inc'
    end subroutine

    subroutine transform_i32(self, x, sources, transposed, context, stat, errmsg)
        integer(int32), intent(in), target :: x(:, :)
        real(real64), intent(inout), target :: sources(:, :)
        include 'transform.inc'
    end subroutine

    subroutine inverse_f64(self, sources, x, transposed, context, stat, errmsg)
        real(real64), intent(in), target :: sources(:, :)
        real(real64), intent(inout), target :: x(:, :)
        include 'inverse.inc'
    end subroutine

    subroutine inverse_f32(self, sources, x, transposed, context, stat, errmsg)
        real(real32), intent(in), target :: sources(:, :)
        real(real32), intent(inout), target :: x(:, :)
        include 'inverse.inc'
    end subroutine

    subroutine inverse_c128(self, sources, x, transposed, context, stat, errmsg)
        complex(real64), intent(in), target :: sources(:, :)
        complex(real64), intent(inout), target :: x(:, :)
        include 'inverse.inc'
    end subroutine

    subroutine inverse_c64(self, sources, x, transposed, context, stat, errmsg)
        complex(real32), intent(in), target :: sources(:, :)
        complex(real32), intent(inout), target :: x(:, :)
        include 'inverse.inc'
    end subroutine

    subroutine remove_f64(self, x, components, cleaned, transposed, context, stat, errmsg)
        real(real64), intent(in), target :: x(:, :)
        real(real64), intent(inout), target :: cleaned(:, :)
        include 'remove.inc'
    end subroutine

    subroutine remove_f32(self, x, components, cleaned, transposed, context, stat, errmsg)
        real(real32), intent(in), target :: x(:, :)
        real(real32), intent(inout), target :: cleaned(:, :)
        include 'remove.inc'
    end subroutine

    subroutine remove_c128(self, x, components, cleaned, transposed, context, stat, errmsg)
        complex(real64), intent(in), target :: x(:, :)
        complex(real64), intent(inout), target :: cleaned(:, :)
        include 'remove.inc'
    end subroutine

    subroutine remove_c64(self, x, components, cleaned, transposed, context, stat, errmsg)
        complex(real32), intent(in), target :: x(:, :)
        complex(real32), intent(inout), target :: cleaned(:, :)
        include 'remove.inc'
    end subroutine

    ! The library's own message would count from 0.
    subroutine refuse_components(count, stat, errmsg)
        integer, intent(in) :: count
        include 'status.inc'
        character(64) :: message

        write (message, '(a, i0)') 'the components to remove must be from 1 to ', count
        call raise(BSS_ERROR_ARGUMENT, trim(message), stat, errmsg)
    end subroutine

    subroutine create_f64(self, unmixing, mean, mixing, context, stat, errmsg)
        real(real64), intent(in), target :: unmixing(:, :)
        real(real64), intent(in), target, optional :: mean(:), mixing(:, :)
        real(real64), allocatable, target :: mean_column(:, :)
        include 'create.inc'
    end subroutine

    subroutine create_c128(self, unmixing, mean, mixing, context, stat, errmsg)
        complex(real64), intent(in), target :: unmixing(:, :)
        complex(real64), intent(in), target, optional :: mean(:), mixing(:, :)
        complex(real64), allocatable, target :: mean_column(:, :)
        include 'create.inc'
    end subroutine

    pure integer function count_channels(self)
        class(bss_model), intent(in) :: self

        count_channels = int(bss_model_channels(self%c_address()))
    end function

    pure integer function count_components(self)
        class(bss_model), intent(in) :: self

        count_components = int(bss_model_components(self%c_address()))
    end function

    pure logical function is_complex(self)
        class(bss_model), intent(in) :: self

        is_complex = bss_model_type(self%c_address()) == BSS_C128
    end function

    function real_mean(self) result(mean)
        class(bss_model), intent(in) :: self
        real(real64), allocatable :: mean(:)
        real(real64), allocatable, target :: column(:, :)

        allocate (column(self%channels(), 1))
        call fetch(bss_model_mean, self, view_of(column))
        mean = column(:, 1)
    end function

    function real_unmixing(self) result(unmixing)
        class(bss_model), intent(in) :: self
        real(real64), allocatable, target :: unmixing(:, :)

        allocate (unmixing(self%components(), self%channels()))
        call fetch(bss_model_unmixing, self, view_of(unmixing))
    end function

    function real_mixing(self) result(mixing)
        class(bss_model), intent(in) :: self
        real(real64), allocatable, target :: mixing(:, :)

        allocate (mixing(self%channels(), self%components()))
        call fetch(bss_model_mixing, self, view_of(mixing))
    end function

    function complex_mean(self) result(mean)
        class(bss_model), intent(in) :: self
        complex(real64), allocatable :: mean(:)
        complex(real64), allocatable, target :: column(:, :)

        allocate (column(self%channels(), 1))
        call fetch(bss_model_mean, self, view_of(column))
        mean = column(:, 1)
    end function

    function complex_unmixing(self) result(unmixing)
        class(bss_model), intent(in) :: self
        complex(real64), allocatable, target :: unmixing(:, :)

        allocate (unmixing(self%components(), self%channels()))
        call fetch(bss_model_unmixing, self, view_of(unmixing))
    end function

    function complex_mixing(self) result(mixing)
        class(bss_model), intent(in) :: self
        complex(real64), allocatable, target :: mixing(:, :)

        allocate (mixing(self%channels(), self%components()))
        call fetch(bss_model_mixing, self, view_of(mixing))
    end function

    function real_correlation(self) result(correlation)
        class(bss_model), intent(in) :: self
        real(real64), allocatable, target :: correlation(:, :)

        allocate (correlation(self%components(), self%components()))
        call fetch(bss_model_correlation, self, view_of(correlation))
    end function

    function complex_correlation(self) result(correlation)
        class(bss_model), intent(in) :: self
        complex(real64), allocatable, target :: correlation(:, :)

        allocate (correlation(self%components(), self%components()))
        call fetch(bss_model_correlation, self, view_of(correlation))
    end function

    subroutine fetch(getter, model, into)
        procedure(bss_model_mean) :: getter
        class(bss_model), intent(in) :: model
        type(bss_view), intent(in) :: into
        type(call_scope) :: scope

        call scope%start()
        call scope%finish(getter(scope%context, model%c_address(), buffer(into)))
    end subroutine

    type(bss_report) function report(self)
        class(bss_model), intent(in) :: self

        call read_report(self%c_address(), report)
    end function

    ! Empty if the channel has no name.
    function channel_name(self, channel) result(name)
        class(bss_model), intent(in) :: self
        integer, intent(in) :: channel
        character(:), allocatable :: name

        call copy_string(bss_model_channel_name(self%c_address(), channel - 1_c_int64_t), name)
    end function

    subroutine set_channel_names(self, names, context, stat, errmsg)
        class(bss_model), intent(inout) :: self
        character(*), intent(in) :: names(:)
        include 'call.inc'
        character(kind=c_char), target :: texts(len(names) + 1, size(names))
        type(c_ptr) :: addresses(size(names)), made
        integer(c_int32_t) :: status
        integer :: i

        do i = 1, size(names)
            texts(:len_trim(names(i)) + 1, i) = transfer(c_string(names(i)), texts)
            addresses(i) = c_loc(texts(1, i))
        end do
        call scope%start(context)
        status = bss_model_with_names(scope%context, self%c_address(), addresses, &
                                      size(names, 1, c_int64_t), made)
        call adopt_model(self, made)
        call scope%finish(status, stat, errmsg)
    end subroutine

    subroutine save(self, path, context, stat, errmsg)
        class(bss_model), intent(in) :: self
        character(*), intent(in) :: path
        include 'call.inc'

        call scope%start(context)
        call scope%finish(bss_model_save(scope%context, self%c_address(), c_string(path)), stat, &
                          errmsg)
    end subroutine

    subroutine load(self, path, context, stat, errmsg)
        class(bss_model), intent(inout) :: self
        character(*), intent(in) :: path
        include 'call.inc'
        type(c_ptr) :: made

        call scope%start(context)
        call scope%finish(bss_model_load(scope%context, c_string(path), made), stat, errmsg)
        call adopt_model(self, made)
    end subroutine

    function to_json(self) result(json)
        class(bss_model), intent(in) :: self
        character(:), allocatable :: json
        type(call_scope) :: scope
        type(c_ptr) :: text
        integer(c_int32_t) :: status

        call scope%start()
        status = bss_model_to_json(scope%context, self%c_address(), text)
        if (status == BSS_OK) call copy_string(text, json)
        call scope%finish(status)
    end function

    subroutine from_json(self, json, context, stat, errmsg)
        class(bss_model), intent(inout) :: self
        character(*), intent(in) :: json
        include 'call.inc'
        type(c_ptr) :: made

        call scope%start(context)
        call scope%finish(bss_model_from_json(scope%context, json, len(json, c_int64_t), made), &
                          stat, errmsg)
        call adopt_model(self, made)
    end subroutine

    ! The bss_model pointer, for calls to C.
    pure type(c_ptr) function model_address(self)
        class(bss_model), intent(in) :: self

        model_address = self%handle%address()
    end function

    pure type(c_ptr) function address_of(model)
        type(bss_model), intent(in), optional :: model

        address_of = c_null_ptr
        if (present(model)) address_of = model%c_address()
    end function

    ! Does nothing if `made` is null, as it is after an error.
    subroutine adopt_model(model, made)
        class(bss_model), intent(inout) :: model
        type(c_ptr), intent(in) :: made

        if (c_associated(made)) call model%handle%adopt(made, bss_model_destroy)
    end subroutine

    impure elemental subroutine free_model(self)
        class(bss_model), intent(inout) :: self

        call self%handle%release()
    end subroutine

    impure elemental subroutine assign_model(self, other)
        class(bss_model), intent(inout) :: self
        type(bss_model), intent(in) :: other

        call self%handle%share(other%handle)
    end subroutine
end module
