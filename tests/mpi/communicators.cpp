// What <bss/mpi.h> promises about communicators. It needs four ranks.
#include "ranks.hpp"

using namespace bss::test;

namespace {

MPI_Comm own_half() {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank() % 2, rank(), &half);
    return half;
}

void halves_fit_apart_until_freed(void **) {
    MPI_Comm half = own_half();
    const Context context = attached_context(half);
    const Signals x(rank() % 2 == 0 ? BSS_F64 : BSS_C128);
    const auto shares = uneven_shares(x, size(half));
    const bss_view share = shares[rank(half)];
    expect_close(try_fit("jade", share, context), try_segments(lone_context(), "jade", shares),
                 1e-6);

    MPI_Comm_free(&half);
    expect(try_fit("jade", share, context).status == BSS_ERROR_IO, "an error once it is freed");
    expect(bss_mpi_attach(context, MPI_COMM_SELF) == BSS_OK, "to attach MPI_COMM_SELF");
    expect_close(try_fit("jade", share, context), try_fit("jade", share, lone_context()), 1e-15);
}

void unusable_communicators_are_refused(void **) {
    MPI_Comm half = own_half();
    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank() % 2, 0, &inter);
    const Context context = lone_context();
    for (MPI_Comm comm : {inter, MPI_COMM_NULL}) {
        expect(bss_mpi_attach(context, comm) == BSS_ERROR_ARGUMENT, "a refusal");
        const std::string message = bss_context_error(context);
        expect(message.find("intracommunicator") != std::string::npos,
               "the cause, not: " + message);
    }
    expect(bss_mpi_attach(nullptr, MPI_COMM_WORLD) == BSS_ERROR_ARGUMENT, "a context to be needed");
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

void the_callers_communicator_is_left_alone(void **) {
    // The first rank has a collective of its own under way during the fit; the others join later.
    const Context context = attached_context();
    const Signals x;
    MPI_Request barrier = MPI_REQUEST_NULL;
    if (rank() == 0) {
        MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    }
    const Outcome outcome = try_fit("jade", uneven_shares(x)[rank()], context);
    if (rank() != 0) {
        MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    }
    MPI_Wait(&barrier, MPI_STATUS_IGNORE);
    expect(outcome.status == BSS_OK, "success, not: " + outcome.message);

    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    expect(handler == MPI_ERRORS_ARE_FATAL, "its error handler to be kept");
    MPI_Errhandler_free(&handler);
}

int duplicates_alive = 0;

void one_duplicate_lives_as_long_as_its_original(void **) {
    // An attribute that every duplicate inherits, and so counts them.
    const auto copied = [](MPI_Comm, int, void *, void *, void *, int *keep) {
        duplicates_alive++;
        *keep = 1;
        return MPI_SUCCESS;
    };
    const auto deleted = [](MPI_Comm, int, void *, void *) {
        duplicates_alive--;
        return MPI_SUCCESS;
    };
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(copied, deleted, &key, nullptr);
    MPI_Comm half = own_half();
    MPI_Comm_set_attr(half, key, nullptr);
    duplicates_alive = 1;

    attached_context(half);
    attached_context(half);
    expect(duplicates_alive == 2, "one duplicate for both contexts");
    MPI_Comm_free(&half);
    expect(duplicates_alive == 0, "it to be freed");
    MPI_Comm_free_keyval(&key);
}

const Context survivor;

void a_context_is_kept_for_later(void **) {
    survivor.require(bss_mpi_attach(survivor, MPI_COMM_WORLD));
}

} // namespace

int main() {
    const bool refused_before = bss_mpi_attach(survivor, MPI_COMM_WORLD) == BSS_ERROR_ARGUMENT;

    const CMUnitTest tests[] = {
        cmocka_unit_test(halves_fit_apart_until_freed),
        cmocka_unit_test(unusable_communicators_are_refused),
        cmocka_unit_test(the_callers_communicator_is_left_alone),
        cmocka_unit_test(one_duplicate_lives_as_long_as_its_original),
        cmocka_unit_test(a_context_is_kept_for_later),
    };
    const int failures = run_on_every_rank(tests);

    // Outside MPI's lifetime there are errors, where MPI itself would abort.
    const Signals x;
    assert_true(refused_before);
    assert_int_equal(bss_mpi_attach_fortran(survivor, 0), BSS_ERROR_ARGUMENT);
    assert_int_equal(try_fit("jade", x.between(0, samples), survivor).status, BSS_ERROR_IO);
    return failures;
}
