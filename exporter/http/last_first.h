// A condition variable for CivetWeb that wakes the thread which waited last. Its own wakes the
// threads in turn, so that all of their stacks stay resident and none stays in the cache.
// Every call but the first needs the mutex that the threads wait with.
#pragma once

#include <pthread.h>

struct last_first_waiter {
  pthread_cond_t woken;
  int is_woken;
  struct last_first_waiter* earlier;
};

struct last_first {
  struct last_first_waiter* last;
};

static int last_first_init(struct last_first* waiters) {
  waiters->last = NULL;
  return 0;
}

static int last_first_wait(struct last_first* waiters, pthread_mutex_t* mutex) {
  struct last_first_waiter self = {PTHREAD_COND_INITIALIZER, 0, waiters->last};
  waiters->last = &self;
  while (!self.is_woken) pthread_cond_wait(&self.woken, mutex);
  return pthread_cond_destroy(&self.woken);
}

static int last_first_signal(struct last_first* waiters) {
  struct last_first_waiter* waiter = waiters->last;
  if (waiter == NULL) return 0;
  waiters->last = waiter->earlier;
  waiter->is_woken = 1;
  return pthread_cond_signal(&waiter->woken);
}

static int last_first_broadcast(struct last_first* waiters) {
  while (waiters->last != NULL) last_first_signal(waiters);
  return 0;
}
