! <bss/bss.h>, declaration for declaration. A pointer that may be NULL is a type(c_ptr).
module bss_c
    use, intrinsic :: iso_c_binding
    implicit none

    integer(c_int32_t), parameter :: BSS_OK = 0
    integer(c_int32_t), parameter :: BSS_NOT_CONVERGED = 1
    integer(c_int32_t), parameter :: BSS_ERROR_ARGUMENT = -1
    integer(c_int32_t), parameter :: BSS_ERROR_PIPELINE = -2
    integer(c_int32_t), parameter :: BSS_ERROR_DATA = -3
    integer(c_int32_t), parameter :: BSS_ERROR_MEMORY = -4
    integer(c_int32_t), parameter :: BSS_ERROR_NUMERICAL = -5
    integer(c_int32_t), parameter :: BSS_ERROR_PLUGIN = -6
    integer(c_int32_t), parameter :: BSS_ERROR_IO = -7
    integer(c_int32_t), parameter :: BSS_ERROR_FORMAT = -8
    integer(c_int32_t), parameter :: BSS_ERROR_CANCELLED = -9
    integer(c_int32_t), parameter :: BSS_ERROR_INTERNAL = -10

    integer(c_int64_t), parameter :: BSS_F64 = 1
    integer(c_int64_t), parameter :: BSS_F32 = 2
    integer(c_int64_t), parameter :: BSS_C128 = 3
    integer(c_int64_t), parameter :: BSS_C64 = 4
    integer(c_int64_t), parameter :: BSS_I16 = 5
    integer(c_int64_t), parameter :: BSS_I32 = 6
    integer(c_int64_t), parameter :: BSS_U8 = 7

    type, bind(c) :: bss_view
        type(c_ptr) :: data
        integer(c_int64_t) :: type, rows, cols, row_stride, col_stride
    end type

    type, bind(c) :: bss_buffer
        type(c_ptr) :: data
        integer(c_int64_t) :: type, rows, cols, row_stride, col_stride
    end type

    type, bind(c) :: bss_block
        type(bss_view) :: samples, weights
        integer(c_int64_t) :: starts_segment
    end type

    interface
        type(c_ptr) function bss_version() bind(c)
            import
        end function

        integer(c_int32_t) function bss_context_create(context) bind(c)
            import
            type(c_ptr), intent(out) :: context
        end function

        subroutine bss_context_destroy(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine

        type(c_ptr) function bss_context_error(context) bind(c)
            import
            type(c_ptr), value :: context
        end function

        integer(c_int32_t) function bss_context_set_threads(context, threads) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int64_t), value :: threads
        end function

        integer(c_int32_t) function bss_context_set_memory(context, bytes) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int64_t), value :: bytes
        end function

        integer(c_int32_t) function bss_context_set_progress(context, progress, user) bind(c)
            import
            type(c_ptr), value :: context, user
            type(c_funptr), value :: progress
        end function

        integer(c_int32_t) function bss_context_set_collective(context, rank, ranks, reduce, &
            broadcast, user) bind(c)
            import
            type(c_ptr), value :: context, user
            integer(c_int64_t), value :: rank, ranks
            type(c_funptr), value :: reduce, broadcast
        end function

        integer(c_int32_t) function bss_fit(context, pipeline, x, model) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: pipeline(*)
            type(bss_view), intent(in) :: x
            type(c_ptr), intent(out) :: model
        end function

        integer(c_int32_t) function bss_fit_weighted(context, pipeline, x, weights, model) &
            bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: pipeline(*)
            type(bss_view), intent(in) :: x, weights
            type(c_ptr), intent(out) :: model
        end function

        integer(c_int32_t) function bss_fit_segments(context, pipeline, segments, weights, &
            count, steps, start, model) bind(c)
            import
            type(c_ptr), value :: context, steps, start
            character(kind=c_char), intent(in) :: pipeline(*)
            type(bss_view), intent(in) :: segments(*), weights(*)
            integer(c_int64_t), value :: count
            type(c_ptr), intent(out) :: model
        end function

        integer(c_int32_t) function bss_fit_source(context, pipeline, read, rewind, user, steps, &
            start, model) bind(c)
            import
            type(c_ptr), value :: context, user, steps, start
            character(kind=c_char), intent(in) :: pipeline(*)
            type(c_funptr), value :: read, rewind
            type(c_ptr), intent(out) :: model
        end function

        integer(c_int32_t) function bss_check_pipeline(context, pipeline) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: pipeline(*)
        end function

        integer(c_int32_t) function bss_diagonalize(context, solver, matrices, weights, count, &
            diagonalizer) bind(c)
            import
            type(c_ptr), value :: context, weights
            character(kind=c_char), intent(in) :: solver(*)
            type(bss_view), intent(in) :: matrices(*)
            integer(c_int64_t), value :: count
            type(bss_buffer), intent(in) :: diagonalizer
        end function

        integer(c_int32_t) function bss_transform(context, model, x, sources) bind(c)
            import
            type(c_ptr), value :: context, model
            type(bss_view), intent(in) :: x
            type(bss_buffer), intent(in) :: sources
        end function

        integer(c_int32_t) function bss_inverse_transform(context, model, sources, x) bind(c)
            import
            type(c_ptr), value :: context, model
            type(bss_view), intent(in) :: sources
            type(bss_buffer), intent(in) :: x
        end function

        integer(c_int32_t) function bss_remove(context, model, x, components, count, cleaned) &
            bind(c)
            import
            type(c_ptr), value :: context, model
            type(bss_view), intent(in) :: x
            integer(c_int64_t), intent(in) :: components(*)
            integer(c_int64_t), value :: count
            type(bss_buffer), intent(in) :: cleaned
        end function

        pure integer(c_int64_t) function bss_model_type(model) bind(c)
            import
            type(c_ptr), value :: model
        end function

        pure integer(c_int64_t) function bss_model_channels(model) bind(c)
            import
            type(c_ptr), value :: model
        end function

        pure integer(c_int64_t) function bss_model_components(model) bind(c)
            import
            type(c_ptr), value :: model
        end function

        type(c_ptr) function bss_model_channel_name(model, channel) bind(c)
            import
            type(c_ptr), value :: model
            integer(c_int64_t), value :: channel
        end function

        integer(c_int32_t) function bss_model_mean(context, model, out) bind(c)
            import
            type(c_ptr), value :: context, model
            type(bss_buffer), intent(in) :: out
        end function

        integer(c_int32_t) function bss_model_unmixing(context, model, out) bind(c)
            import
            type(c_ptr), value :: context, model
            type(bss_buffer), intent(in) :: out
        end function

        integer(c_int32_t) function bss_model_mixing(context, model, out) bind(c)
            import
            type(c_ptr), value :: context, model
            type(bss_buffer), intent(in) :: out
        end function

        subroutine bss_model_destroy(model) bind(c)
            import
            type(c_ptr), value :: model
        end subroutine

        type(c_ptr) function bss_model_pipeline(model) bind(c)
            import
            type(c_ptr), value :: model
        end function

        integer(c_int64_t) function bss_model_rank(model) bind(c)
            import
            type(c_ptr), value :: model
        end function

        integer(c_int64_t) function bss_model_samples(model) bind(c)
            import
            type(c_ptr), value :: model
        end function

        type(c_ptr) function bss_model_notes(model) bind(c)
            import
            type(c_ptr), value :: model
        end function

        integer(c_int64_t) function bss_model_stages(model) bind(c)
            import
            type(c_ptr), value :: model
        end function

        type(c_ptr) function bss_model_stage_name(model, stage) bind(c)
            import
            type(c_ptr), value :: model
            integer(c_int64_t), value :: stage
        end function

        integer(c_int64_t) function bss_model_stage_iterations(model, stage) bind(c)
            import
            type(c_ptr), value :: model
            integer(c_int64_t), value :: stage
        end function

        integer(c_int64_t) function bss_model_stage_converged(model, stage) bind(c)
            import
            type(c_ptr), value :: model
            integer(c_int64_t), value :: stage
        end function

        real(c_double) function bss_model_stage_criterion(model, stage) bind(c)
            import
            type(c_ptr), value :: model
            integer(c_int64_t), value :: stage
        end function

        integer(c_int32_t) function bss_model_kurtosis(context, model, out) bind(c)
            import
            type(c_ptr), value :: context, model
            type(bss_buffer), intent(in) :: out
        end function

        integer(c_int32_t) function bss_model_explained_variance(context, model, out) bind(c)
            import
            type(c_ptr), value :: context, model
            type(bss_buffer), intent(in) :: out
        end function

        integer(c_int32_t) function bss_model_interference(context, model, out) bind(c)
            import
            type(c_ptr), value :: context, model
            type(bss_buffer), intent(in) :: out
        end function

        integer(c_int32_t) function bss_model_correlation(context, model, out) bind(c)
            import
            type(c_ptr), value :: context, model
            type(bss_buffer), intent(in) :: out
        end function

        integer(c_int32_t) function bss_model_create(context, mean, unmixing, mixing, model) &
            bind(c)
            import
            type(c_ptr), value :: context, mean, mixing
            type(bss_view), intent(in) :: unmixing
            type(c_ptr), intent(out) :: model
        end function

        integer(c_int32_t) function bss_model_with_names(context, model, names, count, named) &
            bind(c)
            import
            type(c_ptr), value :: context, model
            type(c_ptr), intent(in) :: names(*)
            integer(c_int64_t), value :: count
            type(c_ptr), intent(out) :: named
        end function

        integer(c_int32_t) function bss_model_save(context, model, path) bind(c)
            import
            type(c_ptr), value :: context, model
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int32_t) function bss_model_load(context, path, model) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
            type(c_ptr), intent(out) :: model
        end function

        integer(c_int32_t) function bss_model_to_json(context, model, json) bind(c)
            import
            type(c_ptr), value :: context, model
            type(c_ptr), intent(out) :: json
        end function

        integer(c_int32_t) function bss_model_from_json(context, json, length, model) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: json(*)
            integer(c_int64_t), value :: length
            type(c_ptr), intent(out) :: model
        end function

        integer(c_int32_t) function bss_stream_create(context, pipeline, type, channels, stream) &
            bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: pipeline(*)
            integer(c_int64_t), value :: type, channels
            type(c_ptr), intent(out) :: stream
        end function

        integer(c_int32_t) function bss_stream_create_from(context, pipeline, type, start, &
            stream) bind(c)
            import
            type(c_ptr), value :: context, start
            character(kind=c_char), intent(in) :: pipeline(*)
            integer(c_int64_t), value :: type
            type(c_ptr), intent(out) :: stream
        end function

        pure integer(c_int64_t) function bss_stream_components(stream) bind(c)
            import
            type(c_ptr), value :: stream
        end function

        integer(c_int32_t) function bss_stream_push(context, stream, x, sources) bind(c)
            import
            type(c_ptr), value :: context, stream, sources
            type(bss_view), intent(in) :: x
        end function

        integer(c_int32_t) function bss_stream_freeze(context, stream, frozen) bind(c)
            import
            type(c_ptr), value :: context, stream
            integer(c_int64_t), value :: frozen
        end function

        integer(c_int32_t) function bss_stream_model(context, stream, model) bind(c)
            import
            type(c_ptr), value :: context, stream
            type(c_ptr), intent(out) :: model
        end function

        subroutine bss_stream_destroy(stream) bind(c)
            import
            type(c_ptr), value :: stream
        end subroutine

        integer(c_int32_t) function bss_list_stages(context, count) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int64_t), intent(out) :: count
        end function

        type(c_ptr) function bss_stage_name(context, stage) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int64_t), value :: stage
        end function

        type(c_ptr) function bss_stage_help(context, stage) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int64_t), value :: stage
        end function

        type(c_ptr) function bss_stage_json(context, stage) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int64_t), value :: stage
        end function

        integer(c_int32_t) function bss_register_plugin(context, plugin) bind(c)
            import
            type(c_ptr), value :: context, plugin
        end function

        integer(c_int32_t) function bss_add_plugin_directory(context, directory) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: directory(*)
        end function
    end interface
end module
