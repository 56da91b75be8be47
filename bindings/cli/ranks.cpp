#include "ranks.hpp"

#include "formats/strings.hpp"

#include <array>
#include <cstdlib>
#include <iostream>

#ifdef BSS_WITH_MPI
#include <bss/mpi.h>
#endif

namespace bss::cli {
namespace {

bool launched_with_others() {
    return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"},
                               [](const char *name) {
                                   const char *size = std::getenv(name);
                                   return size != nullptr && number_in<int>(size) > 1;
                               });
}

} // namespace

#ifdef BSS_WITH_MPI

Ranks::Ranks() {
    if (launched_with_others()) {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        if (provided < MPI_THREAD_FUNNELED) {
            MPI_Finalize();
            throw Failure(Blame::system, "this MPI library does not allow threads");
        }
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &count_);
    }
}

Ranks::~Ranks() {
    if (count_ > 1) {
        MPI_Finalize();
    }
}

void Ranks::attach(const Context &context) const {
    if (count_ > 1) {
        context.check(bss_mpi_attach(context, MPI_COMM_WORLD));
    }
}

void Ranks::sum(std::span<double> values) const {
    if (count_ > 1) {
        MPI_Allreduce(MPI_IN_PLACE, values.data(), int(values.size()), MPI_DOUBLE, MPI_SUM,
                      MPI_COMM_WORLD);
    }
}

#else

Ranks::Ranks() {
    if (launched_with_others()) {
        bad_use("this bss was built without MPI; run it without mpirun");
    }
}

Ranks::~Ranks() = default;
void Ranks::attach(const Context &) const {}
void Ranks::sum(std::span<double>) const {}

#endif

void Ranks::together(const std::function<void()> &work) const {
    std::exception_ptr failure;
    try {
        work();
    } catch (...) {
        failure = std::current_exception();
    }
    std::vector<double> failed(count_);
    failed[rank_] = failure ? 1 : 0;
    sum(failed);
    const Index reporter = std::ranges::find(failed, 1) - failed.begin();
    if (reporter == count_) {
        return;
    }
    // The message goes out before any rank ends, or the launcher might cut it off.
    double blame = rank_ == reporter ? double(report_failure(failure)) : 0;
    sum({&blame, 1});
    throw AlreadyReported{Blame(int(blame))};
}

Blame report_failure(const std::exception_ptr &failure) {
    try {
        std::rethrow_exception(failure);
    } catch (const AlreadyReported &reported) {
        return reported.blame;
    } catch (const Failure &known) {
        std::cerr << "bss: " << known.what() << '\n';
        return known.blame;
    } catch (const std::bad_alloc &) {
        std::cerr << "bss: out of memory\n";
    } catch (const std::exception &other) {
        std::cerr << "bss: " << other.what() << '\n';
    }
    return Blame::system;
}

} // namespace bss::cli
