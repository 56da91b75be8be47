// Worker threads that start on first use, and start afresh in a forked child.
#pragma once

#include "numerics/error.hpp"

#include <memory>

namespace bss {

class Pool {
  public:
    Pool();
    ~Pool();

    // 0 is every allowed core.
    void resize(Index threads);
    Index threads();

    // Runs task(index, thread), which may not throw, for each index below count. The caller takes
    // part as thread 0, and the threads are numbered below min(count, threads()).
    template <class Task> void run(Index count, Task task) {
        run(
            count,
            [](void *user, Index index, Index thread) {
                (*static_cast<Task *>(user))(index, thread);
            },
            &task);
    }

  private:
    using Call = void (*)(void *user, Index index, Index thread);
    class Crew;

    void run(Index count, Call call, void *user);
    void abandon_if_forked();

    Index threads_ = 0;
    std::unique_ptr<Crew> crew_;
};

} // namespace bss
