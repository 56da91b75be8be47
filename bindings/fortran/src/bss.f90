! Blind source separation. Signals are x(channels, samples), or x(samples, channels) with
! transposed=.true., and channels and components count from 1.
module bss
    use bss_c, only: BSS_OK, BSS_NOT_CONVERGED, BSS_ERROR_ARGUMENT, BSS_ERROR_PIPELINE, &
                     BSS_ERROR_DATA, BSS_ERROR_MEMORY, BSS_ERROR_NUMERICAL, BSS_ERROR_PLUGIN, &
                     BSS_ERROR_IO, BSS_ERROR_FORMAT, BSS_ERROR_CANCELLED, BSS_ERROR_INTERNAL, &
                     BSS_F64, BSS_F32, BSS_C128, BSS_C64, BSS_I16, BSS_I32
    use bss_contexts, only: bss_context, bss_reduce, bss_broadcast
    use bss_handles, only: bss_progress
    use bss_models, only: bss_model
    use bss_reports, only: bss_report, bss_stage_report
    use bss_sources, only: bss_samples, bss_source
    use bss_stages, only: bss_stage, bss_version => version, bss_list_stages => list_stages, &
                          bss_check_pipeline => check_pipeline, bss_diagonalize => diagonalize, &
                          bss_add_plugin_directory => add_plugin_directory, &
                          bss_register_plugin => register_plugin
    use bss_streams, only: bss_stream
    implicit none
end module
