! What a fit found, as plain data.
module bss_reports
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use bss_arrays
    use bss_c
    use bss_contexts
    use bss_strings
    implicit none
    private
    public :: bss_report, bss_stage_report, read_report

    type :: bss_stage_report
        character(:), allocatable :: name
        integer :: iterations
        logical :: converged
        real(real64) :: criterion
    end type

    type :: bss_report
        character(:), allocatable :: pipeline, notes
        integer :: rank
        integer(int64) :: samples
        type(bss_stage_report), allocatable :: stages(:)
        real(real64), allocatable :: kurtosis(:), explained_variance(:), interference(:)
    end type

contains

    subroutine read_report(model, report)
        type(c_ptr), intent(in) :: model
        type(bss_report), intent(out) :: report
        integer(c_int64_t) :: i

        call copy_string(bss_model_pipeline(model), report%pipeline)
        call copy_string(bss_model_notes(model), report%notes)
        report%rank = int(bss_model_rank(model))
        report%samples = bss_model_samples(model)
        allocate (report%stages(bss_model_stages(model)))
        do i = 1, size(report%stages)
            call copy_string(bss_model_stage_name(model, i - 1), report%stages(i)%name)
            report%stages(i)%iterations = int(bss_model_stage_iterations(model, i - 1))
            report%stages(i)%converged = bss_model_stage_converged(model, i - 1) /= 0
            report%stages(i)%criterion = bss_model_stage_criterion(model, i - 1)
        end do
        call read_components(bss_model_kurtosis, model, report%kurtosis)
        call read_components(bss_model_explained_variance, model, report%explained_variance)
        call read_components(bss_model_interference, model, report%interference)
    end subroutine

    subroutine read_components(getter, model, values)
        procedure(bss_model_kurtosis) :: getter
        type(c_ptr), intent(in) :: model
        real(real64), allocatable, intent(out), target :: values(:)
        type(call_scope) :: scope

        allocate (values(bss_model_components(model)))
        call scope%start()
        call scope%finish(getter(scope%context, model, buffer(vector_view(values))))
    end subroutine
end module
