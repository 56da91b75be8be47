// Limits how many threads of a module are inside OpenBLAS at once. It has a fixed number of
// buffers, 128 in Debian's build, and ends the process when they run out. Callers that compete for
// its own threads also slow each other a hundredfold.
#pragma once

#include <cblas.h>
#include <pthread.h>
#include <semaphore.h>

namespace bss {

class BlasTurn {
  public:
    explicit BlasTurn(bool may_use_threads)
        : turns_(may_use_threads && openblas_get_num_threads() > 1 ? gates().alone
                                                                   : gates().shared) {
        while (sem_wait(&turns_) != 0) { // a signal interrupted it
        }
    }
    BlasTurn(const BlasTurn &) = delete;
    BlasTurn &operator=(const BlasTurn &) = delete;
    ~BlasTurn() { sem_post(&turns_); }

  private:
    struct Gates {
        Gates() {
            open();
            // A forked child has none of the threads that held turns.
            pthread_atfork(nullptr, nullptr, [] { gates().open(); });
        }
        void open() {
            sem_init(&alone, 0, 1);
            sem_init(&shared, 0, 8);
        }
        sem_t alone{};
        sem_t shared{};
    };

    static Gates &gates() {
        static Gates gates;
        return gates;
    }

    sem_t &turns_;
};

} // namespace bss
