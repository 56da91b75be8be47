! Ownership, errors, reports, files and settings. Valgrind judges the ownership.
module callbacks
    use, intrinsic :: iso_c_binding
    implicit none
    character(32) :: last_stage = ''

contains

    logical function cancel_in_cumulants(stage, fraction)
        character(*), intent(in) :: stage
        real(c_double), intent(in) :: fraction

        last_stage = stage
        cancel_in_cumulants = stage == 'cumulants' .and. fraction >= 0
    end function

    integer(c_int32_t) function broken_reduce(user, values, count) bind(c)
        type(c_ptr), value :: user
        integer(c_int64_t), value :: count
        real(c_double), intent(inout) :: values(count)

        values = 0
        broken_reduce = merge(1, 7, c_associated(user))
    end function

    integer(c_int32_t) function broken_broadcast(user, bytes, count, root) bind(c)
        type(c_ptr), value :: user
        integer(c_int64_t), value :: count, root
        integer(c_int8_t), intent(inout) :: bytes(count)

        bytes = int(root, c_int8_t)
        broken_broadcast = merge(1, 7, c_associated(user))
    end function
end module

program test_objects
    use, intrinsic :: ieee_arithmetic
    use, intrinsic :: iso_c_binding, only: c_null_ptr
    use, intrinsic :: iso_fortran_env
    use bss
    use callbacks
    use checks
    implicit none
    real(real64) :: x(3, 1000), y(3, 1000)
    character(200) :: message
    integer :: stat

    call make_mixture(x)
    call test_ownership()
    call test_errors()
    call test_report()
    call test_files()
    call test_context()
    call test_stages()
    call conclude()

contains

    subroutine test_ownership()
        type(bss_model), allocatable :: first, borrower
        type(bss_model) :: copy, many(3)
        real(real64) :: w(3, 3)

        allocate (first)
        call first%fit(x, 'jade')
        w = first%unmixing()
        copy = first
        many = first
        allocate (borrower, source=first)
        call check(close_to(borrower%unmixing(), w), 'a sourced allocation borrows')
        deallocate (borrower)
        call first%fit(x(:2, :), 'jade')
        deallocate (first)
        copy = copy
        call check(close_to(copy%unmixing(), w), 'a copy outlives its original')
        call many(1)%fit(x(:2, :), 'jade')
        many(3) = many(1)
        call check(many(3)%channels() == 2 .and. many(2)%channels() == 3, 'arrays of models')
        call copy%free()
        call copy%free()
        call check(copy%components() == 0, 'a freed model is empty')
        call check(close_to(many(2)%unmixing(), w), 'its copies are not')
    end subroutine

    subroutine test_errors()
        type(bss_model) :: model

        call model%transform(x, y, stat=stat)
        call check(stat == BSS_ERROR_ARGUMENT, 'an empty model is refused')
        message = 'unchanged'
        call model%fit(x, 'jade', stat=stat, errmsg=message)
        call check(stat == BSS_OK .and. message == 'unchanged', 'success leaves errmsg alone')

        call model%fit(x, 'jaed', stat=stat, errmsg=message)
        if (stat < 0) print '(a)', trim(message)
        call check(stat == BSS_ERROR_PIPELINE .and. index(message, 'jade') > 0, 'a misspelt stage')
        call check(model%components() == 3, 'a failed fit keeps the old model')
        y = x
        y(2, 500) = ieee_value(y(2, 500), ieee_quiet_nan)
        call model%fit(y, 'jade', stat=stat)
        call check(stat == BSS_ERROR_DATA, 'NaN')
        call model%fit(x(:, :0), 'jade', stat=stat)
        call check(stat == BSS_ERROR_DATA, 'no samples')
        call model%fit(x, 'jade', weights=x(1, :0), stat=stat)
        call check(stat == BSS_ERROR_ARGUMENT, 'empty weights are not taken for none')
        call model%transform(x, y(:, 2:), stat=stat)
        call check(stat == BSS_ERROR_ARGUMENT, 'an output of the wrong shape')
        call model%remove(x, [0], y, stat=stat, errmsg=message)
        call check(stat == BSS_ERROR_ARGUMENT .and. index(message, '1 to 3') > 0, 'component 0')
        call model%fit(x, 'jade(max_iter=1)', stat=stat)
        call check(stat == BSS_NOT_CONVERGED, 'the iteration limit')
        call model%fit(x, 'jade(max_iter=1)')
    end subroutine

    subroutine test_report()
        type(bss_model) :: model
        type(bss_report) :: report
        real(real64) :: copied(4, 1000)

        copied = x([1, 2, 3, 1], :)
        call model%fit(copied, 'jade')
        report = model%report()
        call model%transform(copied, y)
        call check(report%rank == 3 .and. report%samples == 1000, 'rank and samples')
        call check(index(report%pipeline, 'whiten') == 1 .and. len(report%notes) > 0, 'texts')
        call check(size(report%stages) == 3 .and. report%stages(3)%name == 'jade', 'stages')
        call check(report%stages(3)%converged .and. report%stages(3)%iterations > 0 .and. &
                   report%stages(3)%criterion > 0, 'convergence')
        call check(all(abs(report%kurtosis - (sum(y**4, 2)/1000 - 3)) < 1e-4), 'kurtosis')
        call check(abs(sum(report%explained_variance) - 1) < 1e-9, 'explained variance')
        call check(size(report%interference) == 3 .and. all(report%interference < 0.1), 'interference')
    end subroutine

    subroutine test_files()
        character(64), parameter :: path = 'test_objects_model.json'
        type(bss_model) :: model, loaded
        integer :: unit

        call model%fit(x, 'jade')
        call check(model%channel_name(1) == '', 'no names at first')
        call model%set_channel_names([character(8) :: 'Fp1', 'left arm', 'O2'])
        call model%save(path)
        call loaded%load(path)
        open (newunit=unit, file=path, status='old')
        close (unit, status='delete')
        call check(close_to(loaded%unmixing(), model%unmixing(), 0.0_real64), 'a model file')
        call check(loaded%channel_name(2)//loaded%channel_name(3)//'.' == 'left armO2.', 'names')
        call loaded%load(path, stat=stat)
        call check(stat == BSS_ERROR_IO, 'a missing file')

        call loaded%create(true_mixing(:2, :), mean=x(:, 1))
        call model%from_json(loaded%to_json())
        call model%transform(x, y(:2, :))
        call check(close_to(y(:2, :), matmul(true_mixing(:2, :), x - spread(x(:, 1), 2, 1000))), &
                   'given matrices, through JSON')
        call model%create(true_mixing, mixing=2*true_mixing)
        call check(close_to(model%mixing(), 2*true_mixing), 'a given mixing matrix')
    end subroutine

    subroutine test_context()
        type(bss_context) :: context, shared
        type(bss_model) :: model

        call context%set_threads(-1, stat)
        call check(stat == BSS_ERROR_ARGUMENT, 'negative threads')
        call context%set_threads(2)
        call context%set_progress(cancel_in_cumulants)
        shared = context
        call context%free()
        call model%fit(x, 'jade', context=shared, stat=stat)
        call check(stat == BSS_ERROR_CANCELLED .and. last_stage == 'cumulants', 'cancellation')
        call shared%set_progress()
        call model%fit(x, 'jade', context=shared, stat=stat)
        call check(stat == BSS_OK, 'the callback is removed')
        call shared%set_memory(16_int64)
        call model%fit(x, 'jade', context=shared, stat=stat)
        call check(stat == BSS_ERROR_MEMORY, 'the memory budget')
        call context%set_collective(0, 2, broken_reduce, broken_broadcast, c_null_ptr)
        call model%fit(x, 'jade', context=context, stat=stat, errmsg=message)
        call check(stat == BSS_ERROR_IO .and. index(message, '7') > 0, 'collective hooks')
    end subroutine

    subroutine test_stages()
        type(bss_stage), allocatable :: stages(:)
        character(4096) :: folder
        integer :: i

        call check(verify(bss_version()//'!', '0123456789.') > 5, 'version')
        call get_command_argument(1, folder)
        call bss_add_plugin_directory(folder)
        call bss_check_pipeline('fobi(power=3) | jade', stat=stat)
        call check(stat == BSS_OK, 'a stage from an added folder')
        call bss_check_pipeline('fobi(power=9) | jade', stat=stat)
        call check(stat == BSS_ERROR_PIPELINE, 'an option out of range')
        call bss_register_plugin(c_null_ptr, stat=stat)
        call check(stat < 0, 'no plugin table')
        call bss_list_stages(stages)
        call check(count([(stages(i)%name == 'jade', i=1, size(stages))]) == 1, 'jade is listed')
        call check(all([(index(stages(i)%json, stages(i)%name) > 0 .and. len(stages(i)%help) > 0, &
                         i=1, size(stages))]), 'help and tables')
    end subroutine
end program
