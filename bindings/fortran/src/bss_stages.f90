! What needs no model: the list of stages, plugins, and joint diagonalisation.
module bss_stages
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: real32, real64
    use bss_arrays
    use bss_c
    use bss_contexts
    use bss_strings
    implicit none
    private
    public :: bss_stage, version, list_stages, check_pipeline, add_plugin_directory, &
              register_plugin, diagonalize

    type :: bss_stage
        character(:), allocatable :: name, help, json
    end type

    ! Finds the V that makes every V M V' most nearly diagonal, for M = matrices(:, :, k).
    interface diagonalize
        module procedure &
            diagonalize_f64, diagonalize_f32, diagonalize_c128, diagonalize_c64
    end interface

contains

    function version()
        character(:), allocatable :: version

        call copy_string(bss_version(), version)
    end function

    subroutine list_stages(stages, context, stat, errmsg)
        type(bss_stage), allocatable, intent(out) :: stages(:)
        include 'call.inc'
        integer(c_int64_t) :: count, i
        integer(c_int32_t) :: status

        call scope%start(context)
        status = bss_list_stages(scope%context, count)
        if (status < 0) count = 0
        allocate (stages(count))
        do i = 1, count
            call copy_string(bss_stage_name(scope%context, i - 1), stages(i)%name)
            call copy_string(bss_stage_help(scope%context, i - 1), stages(i)%help)
            call copy_string(bss_stage_json(scope%context, i - 1), stages(i)%json)
        end do
        call scope%finish(status, stat, errmsg)
    end subroutine

    subroutine check_pipeline(pipeline, context, stat, errmsg)
        character(*), intent(in) :: pipeline
        include 'call.inc'

        call scope%start(context)
        call scope%finish(bss_check_pipeline(scope%context, c_string(pipeline)), stat, errmsg)
    end subroutine

    subroutine add_plugin_directory(directory, context, stat, errmsg)
        character(*), intent(in) :: directory
        include 'call.inc'

        call scope%start(context)
        call scope%finish(bss_add_plugin_directory(scope%context, c_string(directory)), stat, errmsg)
    end subroutine

    ! `plugin` is the address of a table as in <bss/plugin.h>.
    subroutine register_plugin(plugin, context, stat, errmsg)
        type(c_ptr), intent(in) :: plugin
        include 'call.inc'

        call scope%start(context)
        call scope%finish(bss_register_plugin(scope%context, plugin), stat, errmsg)
    end subroutine

    subroutine diagonalize_f64(matrices, diagonalizer, solver, weights, context, stat, errmsg)
        real(real64), intent(in), target :: matrices(:, :, :)
        real(real64), intent(inout), target :: diagonalizer(:, :)
        include 'diagonalize.inc'
    end subroutine

    subroutine diagonalize_f32(matrices, diagonalizer, solver, weights, context, stat, errmsg)
        real(real32), intent(in), target :: matrices(:, :, :)
        real(real32), intent(inout), target :: diagonalizer(:, :)
        include 'diagonalize.inc'
    end subroutine

    subroutine diagonalize_c128(matrices, diagonalizer, solver, weights, context, stat, errmsg)
        complex(real64), intent(in), target :: matrices(:, :, :)
        complex(real64), intent(inout), target :: diagonalizer(:, :)
        include 'diagonalize.inc'
    end subroutine

    subroutine diagonalize_c64(matrices, diagonalizer, solver, weights, context, stat, errmsg)
        complex(real32), intent(in), target :: matrices(:, :, :)
        complex(real32), intent(inout), target :: diagonalizer(:, :)
        include 'diagonalize.inc'
    end subroutine
end module
