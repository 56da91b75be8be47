// The collective hooks of a context, on MPI.
#include <bss/mpi.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <new>

namespace {

bool mpi_is_running() {
    int initialized = 0;
    int finalized = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    return initialized != 0 && finalized == 0;
}

bool is_intracommunicator(MPI_Comm comm) {
    int inter = 0;
    return comm != MPI_COMM_NULL && MPI_Comm_test_inter(comm, &inter) == MPI_SUCCESS && inter == 0;
}

// The private duplicates. Each is cached on the caller's communicator as an attribute, so MPI says
// when to free it. Contexts hold a ticket, not the handle, because they may outlive it.
class Duplicates {
  public:
    using Ticket = void *;

    // Collective. Null if MPI fails.
    Ticket ticket_for(MPI_Comm comm) {
        Ticket ticket = nullptr;
        int cached = 0;
        if (MPI_Comm_get_attr(comm, key(), &ticket, &cached) == MPI_SUCCESS && cached != 0) {
            return ticket;
        }
        MPI_Comm duplicate = MPI_COMM_NULL;
        if (MPI_Comm_dup(comm, &duplicate) != MPI_SUCCESS) {
            return nullptr;
        }
        // The inherited handler would, by default, abort the job.
        MPI_Comm_set_errhandler(duplicate, MPI_ERRORS_RETURN);
        ticket = keep(duplicate);
        return MPI_Comm_set_attr(comm, key(), ticket) == MPI_SUCCESS ? ticket : nullptr;
    }

    // MPI_COMM_NULL once the duplicate is gone.
    MPI_Comm find(Ticket ticket) {
        const std::lock_guard lock(mutex_);
        const auto entry = live_.find(ticket);
        return entry != live_.end() && mpi_is_running() ? entry->second : MPI_COMM_NULL;
    }

  private:
    int key() {
        const std::lock_guard lock(mutex_);
        if (key_ == MPI_KEYVAL_INVALID) {
            MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key_, this);
        }
        return key_;
    }

    Ticket keep(MPI_Comm duplicate) {
        const std::lock_guard lock(mutex_);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a serial number, never dereferenced
        const auto ticket = reinterpret_cast<Ticket>(++issued_);
        live_.emplace(ticket, duplicate);
        return ticket;
    }

    MPI_Comm take(Ticket ticket) {
        const std::lock_guard lock(mutex_);
        return live_.extract(ticket).mapped();
    }

    static int release(MPI_Comm, int, Ticket ticket, void *self) {
        MPI_Comm duplicate = static_cast<Duplicates *>(self)->take(ticket);
        return mpi_is_running() ? MPI_Comm_free(&duplicate) : MPI_SUCCESS;
    }

    std::mutex mutex_;
    std::map<Ticket, MPI_Comm> live_;
    std::uintptr_t issued_ = 0;
    int key_ = MPI_KEYVAL_INVALID;
};

// Never destroyed: a program may call MPI_Finalize from an exit handler.
Duplicates &duplicates() {
    static auto *const instance = new Duplicates;
    return *instance;
}

// MPI counts are int, and some transports also hold a message's bytes in one.
template <class T, class Operation>
int32_t in_pieces(void *ticket, T *data, int64_t count, Operation operation) {
    constexpr int64_t piece = (int64_t{1} << 26) / sizeof(T);
    MPI_Comm comm = duplicates().find(ticket);
    if (comm == MPI_COMM_NULL) {
        return 1;
    }
    for (int64_t done = 0; done < count; done += piece) {
        const auto length = static_cast<int>(std::min(piece, count - done));
        if (operation(data + done, length, comm) != MPI_SUCCESS) {
            return 1;
        }
    }
    return 0;
}

int32_t reduce(void *ticket, double *values, int64_t count) {
    return in_pieces(ticket, values, count, [](double *piece, int length, MPI_Comm comm) {
        return MPI_Allreduce(MPI_IN_PLACE, piece, length, MPI_DOUBLE, MPI_SUM, comm);
    });
}

int32_t broadcast(void *ticket, void *bytes, int64_t count, int64_t root) {
    return in_pieces(ticket, static_cast<char *>(bytes), count,
                     [root](char *piece, int length, MPI_Comm comm) {
                         return MPI_Bcast(piece, length, MPI_BYTE, static_cast<int>(root), comm);
                     });
}

} // namespace

bss_status bss_mpi_attach(bss_context *context, MPI_Comm comm) try {
    // Without a usable communicator there are no ranks, which the context refuses with a message.
    int rank = 0;
    int ranks = 0;
    void *ticket = nullptr;
    if (mpi_is_running() && is_intracommunicator(comm)) {
        ticket = duplicates().ticket_for(comm);
    }
    if (ticket != nullptr) {
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &ranks);
    }
    return bss_context_set_collective(context, rank, ranks, reduce, broadcast, ticket);
} catch (const std::bad_alloc &) {
    return BSS_ERROR_MEMORY;
}

bss_status bss_mpi_attach_fortran(bss_context *context, MPI_Fint comm) {
    return bss_mpi_attach(context, mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL);
}
