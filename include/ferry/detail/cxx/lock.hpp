// Internal: holds a mutex for a scope. <mutex> would add a tenth to nvcc's time for ferry's
// headers.
#ifndef FERRY_DETAIL_CXX_LOCK_HPP
#define FERRY_DETAIL_CXX_LOCK_HPP

#include <pthread.h>

namespace ferry::detail {

class scoped_lock {
  public:
    explicit scoped_lock(pthread_mutex_t &mutex) : mutex_(mutex) {
        pthread_mutex_lock(&mutex_);
    }
    scoped_lock(const scoped_lock &) = delete;
    scoped_lock &operator=(const scoped_lock &) = delete;
    ~scoped_lock() {
        pthread_mutex_unlock(&mutex_);
    }

  private:
    pthread_mutex_t &mutex_;
};

} // namespace ferry::detail

#endif
