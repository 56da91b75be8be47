#include "src/pool.hpp"

#include "src/machine.hpp"

#include <csignal>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace bss {
namespace {

// Passes follow each other within microseconds, and waking a sleeping thread takes longer. Yielding
// leaves the core to any other thread that wants it.
template <class Ready> bool spin_until(Ready ready) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
    do {
        for (int attempt = 0; attempt < 2000; ++attempt) {
            if (ready()) {
                return true;
            }
        }
        std::this_thread::yield();
    } while (std::chrono::steady_clock::now() < deadline);
    return false;
}

// In a virtual machine the scheduler often wakes a thread on the core of the one that woke it, and
// leaves both there for longer than a small fit takes.
void move_off_core(int core) {
    cpu_set_t allowed;
    if (core < 0 || core != sched_getcpu() || sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return;
    }
    cpu_set_t others = allowed;
    CPU_CLR(core, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0) {
        sched_setaffinity(0, sizeof allowed, &allowed);
    }
}

} // namespace

class Pool::Crew {
  public:
    const pid_t process = getpid();

    ~Crew() {
        announce(work_, [this] { stopping_ = true; });
        for (std::thread &worker : workers_) {
            worker.join();
        }
    }

    void hire(Index count) {
        if (std::ssize(workers_) >= count) {
            return;
        }
        workers_.reserve(count);
        // The application's signals belong to its own threads.
        sigset_t all;
        sigset_t previous;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &previous);
        const auto restore = [](sigset_t *mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
        const std::unique_ptr<sigset_t, decltype(restore)> restorer(&previous);
        try {
            while (std::ssize(workers_) < count) {
                workers_.emplace_back([this, thread = std::ssize(workers_) + 1] { serve(thread); });
            }
        } catch (const std::system_error &) {
            // Fewer threads give the same result.
        }
    }

    void run(Index count, Call call, void *user) {
        call_ = call;
        user_ = user;
        unfinished_ = count;
        callers_core_ = sched_getcpu();
        announce(work_, [&] { tickets_ = {static_cast<std::int32_t>(count), 0}; });
        take_tasks(0);
        await(done_, [this] { return unfinished_ == 0; });
    }

  private:
    // The count travels with the next index, so a late worker cannot mix up two runs.
    struct alignas(8) Tickets {
        std::int32_t count;
        std::int32_t next;
        bool has_one_for(Index thread) const { return next < count && thread < count; }
    };

    template <class Change> void announce(std::condition_variable &condition, Change change) {
        {
            const std::lock_guard lock(mutex_);
            change();
        }
        condition.notify_all();
    }

    template <class Ready> void await(std::condition_variable &condition, Ready ready) {
        if (!spin_until(ready)) {
            std::unique_lock lock(mutex_);
            condition.wait(lock, ready);
        }
    }

    void take_tasks(Index thread) {
        for (Tickets seen = tickets_; seen.has_one_for(thread);) {
            if (tickets_.compare_exchange_weak(seen, {seen.count, seen.next + 1})) {
                call_(user_, seen.next, thread);
                if (--unfinished_ == 0 && thread != 0) {
                    announce(done_, [] {});
                }
                seen = tickets_;
            }
        }
    }

    void serve(Index thread) {
        while (!stopping_) {
            await(work_, [&] { return stopping_ || tickets_.load().has_one_for(thread); });
            move_off_core(callers_core_);
            take_tasks(thread);
        }
    }

    std::vector<std::thread> workers_;
    std::mutex mutex_;
    std::condition_variable work_;
    std::condition_variable done_;
    Call call_ = nullptr;
    void *user_ = nullptr;
    std::atomic<Tickets> tickets_{Tickets{0, 0}};
    std::atomic<Index> unfinished_{0};
    std::atomic<int> callers_core_{-1};
    std::atomic<bool> stopping_{false};
};

Pool::Pool() = default;

Pool::~Pool() { abandon_if_forked(); }

// A child has none of the threads, and their locks may be held for ever.
void Pool::abandon_if_forked() {
    if (crew_ && crew_->process != getpid()) {
        [[maybe_unused]] const Crew *abandoned = crew_.release();
    }
}

void Pool::resize(Index threads) {
    threads = threads > 0 ? threads : allowed_cores();
    if (threads < threads_) {
        abandon_if_forked();
        crew_.reset();
    }
    threads_ = threads;
}

Index Pool::threads() {
    if (threads_ == 0) {
        resize(0);
    }
    return threads_;
}

void Pool::run(Index count, Call call, void *user) {
    if (count <= 1 || threads() == 1) {
        for (Index index = 0; index < count; ++index) {
            call(user, index, 0);
        }
        return;
    }
    abandon_if_forked();
    if (!crew_) {
        crew_ = std::make_unique<Crew>();
    }
    crew_->hire(std::min(count, threads()) - 1);
    crew_->run(count, call, user);
}

} // namespace bss
