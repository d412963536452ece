// Asynchronous exceptions, masks and pending calls for programs that run in Stowaway.
// Anywhere else these calls do nothing, so the same binary also runs natively. Needs C++11.
// docs/interrupts.md in Stowaway's sources is the manual.
#ifndef STOWAWAY_H
#define STOWAWAY_H

#ifndef __cpp_exceptions
#error "stowaway.h is for C++ with exceptions"
#endif

#if __has_include(<features.h>)
#include <features.h>
#endif
#ifdef __GLIBC__
#include <pthread.h>
#include <signal.h>
#endif

// Stowaway intercepts this function by its address.
extern "C" long stowaway_request(long request, long first, long second, long third);

namespace stowaway {

// What `stowaway explore --interrupts` throws at a poll point.
struct Interrupt final {};

using Callback = void (*)(void* argument);

// A mask delays raising callbacks. If a non-raising one throws, the program terminates.
enum Kind { non_raising, raising };

namespace detail {

enum Request {
  kThisThread, kPoll, kClaim, kRaiseMask, kSetMask, kInterrupt, kYield, kPost, kCollect,
  kHandleSignal, kSetTracing, kTracing, kAllocate, kAbandonWait
};
enum PollPoint { kExplicit, kUnmask, kAllocation, kWait };
enum MaskLevel { kNone, kRaising, kCallbacks, kNonPreemptible };

struct Job {
  Callback function;
  void* argument;
  long raising;
  long outer_mask;
};

// Not noexcept, because Stowaway looks for noexcept frames before it lets a callback throw.
inline long request(Request what, long first = 0, long second = 0, long third = 0) {
  return stowaway_request(what, first, second, third);
}

inline bool submit(Request what, long target, Callback function, void* argument, Kind kind) {
  Job job{function, argument, kind, 0};
  return request(what, target, reinterpret_cast<long>(&job)) != 0;
}

struct MaskOnExit {
  long level;
  ~MaskOnExit() { request(kSetMask, level); }
};

[[gnu::noinline]] inline void run_non_raising(const Job& job) noexcept {
  job.function(job.argument);
}

[[gnu::noinline]] inline void run_callbacks(PollPoint point) {
  for (Job job; request(kClaim, point, reinterpret_cast<long>(&job));) {
    MaskOnExit unmask{job.outer_mask};
    job.raising ? job.function(job.argument) : run_non_raising(job);
  }
}

inline void poll(PollPoint point) {
  if (request(kPoll, point)) run_callbacks(point);
}

template <MaskLevel level>
class Scope {
 public:
  Scope() : outer(request(kRaiseMask, level)) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // Leaving a mask that held anything off is a poll point, so this may throw.
  ~Scope() noexcept(false) {
    if (request(kSetMask, outer) != outer) poll(kUnmask);
  }

  // Calls `body` as masked as the code around this scope was, like the argument of GHC's mask.
  template <class Body>
  auto restore(Body body) -> decltype(body()) {
    MaskOnExit remask{request(kSetMask, outer)};
    if (remask.level != outer) poll(kUnmask);
    return body();
  }

 private:
  long outer;
};

template <class T>
T& lvalue();

template <class Release, class Resource>
struct ReleaseOnExit {
  Release& release;
  Resource& resource;
  ~ReleaseOnExit() { release(resource); }
};

}  // namespace detail

// The calling thread's number: 1 for the main thread, then in order of creation. 0 outside Stowaway.
inline int this_thread() { return static_cast<int>(detail::request(detail::kThisThread)); }

// Runs the callbacks that are pending for this thread. Whatever they throw leaves from here.
inline void poll() { detail::poll(detail::kExplicit); }

// Makes a thread run a callback, which may throw. False if there is no such thread.
inline bool interrupt(int thread, Callback callback, void* argument = nullptr) {
  return detail::submit(detail::kInterrupt, thread, callback, argument, raising);
}

// Makes a thread end its turn at its next poll point. False if there is no such thread.
inline bool request_yield(int thread) { return detail::request(detail::kYield, thread) != 0; }

// Posts a pending call, which one thread will run. False if too many are pending.
inline bool post(Callback callback, void* argument = nullptr, Kind kind = non_raising) {
  return detail::submit(detail::kPost, 0, callback, argument, kind);
}

// Like post, but does nothing while a collection is scheduled already.
inline bool schedule_collection(Callback collector, void* argument = nullptr,
                                Kind kind = non_raising) {
  return detail::submit(detail::kCollect, 0, collector, argument, kind);
}

// From now on each such signal makes the main thread run `handler`; nullptr undoes that.
// False for a signal that cannot be caught.
inline bool on_signal(int number, Kind kind, Callback handler, void* argument = nullptr) {
  return detail::submit(detail::kHandleSignal, number, handler, argument, kind);
}

// Switches the tracing of polls for all threads. Each notices at its next poll point.
inline void set_tracing(bool on) { detail::request(detail::kSetTracing, on); }

// Whether tracing is on, as far as this thread has noticed.
inline bool tracing() { return detail::request(detail::kTracing) != 0; }

// While one of these lives, its thread's raising callbacks wait.
using Mask = detail::Scope<detail::kRaising>;

// All callbacks wait, no other thread runs, and a call that would block fails.
using NonPreemptibleMask = detail::Scope<detail::kNonPreemptible>;

// Returns use(acquire()), and calls release whatever happens. Only `use` can be interrupted.
// `release` must not throw.
template <class Acquire, class Use, class Release>
auto with_resource(Acquire acquire, Use use, Release release)
    -> decltype(use(detail::lvalue<decltype(acquire())>())) {
  Mask mask;
  auto&& resource = acquire();
  detail::ReleaseOnExit<Release, decltype(resource)> releaser{release, resource};
  return mask.restore([&]() -> decltype(use(resource)) { return use(resource); });
}

// The rest lets Stowaway poll inside libraries.
namespace detail {

inline void throw_interrupt(void*) { throw Interrupt{}; }

// Entered in place of operator new, when there are callbacks to run.
inline long before_new(long size, long alignment, long operator_new) {
  run_callbacks(kAllocation);
  return request(kAllocate, operator_new, size, alignment);
}

#ifdef __GLIBC__
extern "C" void _pthread_cleanup_push(_pthread_cleanup_buffer*, void (*)(void*), void*) noexcept;
extern "C" void _pthread_cleanup_pop(_pthread_cleanup_buffer*, int execute) noexcept;

// glibc's waits keep their cleanups on a list that only cancellation runs. One of them takes back
// the mutex of a condition variable. An exception that leaves a wait must run them too.
inline void abandon_wait() noexcept {
  auto wait_end = static_cast<unsigned long>(request(kAbandonWait));
  int type;
  pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &type);
  _pthread_cleanup_buffer top;
  _pthread_cleanup_push(&top, nullptr, nullptr);
  _pthread_cleanup_pop(&top, 0);
  for (auto* cleanup = top.__prev; cleanup && reinterpret_cast<unsigned long>(cleanup) < wait_end;
       cleanup = cleanup->__prev) {
    _pthread_cleanup_pop(cleanup, 1);
  }
}

// The handler of SIGRTMAX, with which Stowaway breaks off a wait.
inline void in_wait(int) {
  struct Guard {
    bool thrown;
    ~Guard() { if (thrown) abandon_wait(); }
  } guard{true};
  run_callbacks(kWait);
  guard.thrown = false;
}

[[gnu::constructor(101)]] static void reserve_signal() {
  if (this_thread() != 0) {
    struct sigaction action = {};
    action.sa_handler = in_wait;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGRTMAX, &action, nullptr);
  }
}
#endif

struct Hooks {
  Callback throw_interrupt;
  long (*before_new)(long, long, long);
#ifdef __GLIBC__
  int (*try_lock)(pthread_mutex_t*);
#else
  void* try_lock;
#endif
};

}  // namespace detail
}  // namespace stowaway

// Weak, so that any number of files may include this one, and no compiler relies on the bodies.
extern "C" {
[[gnu::weak]] stowaway::detail::Hooks stowaway_hooks = {
    stowaway::detail::throw_interrupt, stowaway::detail::before_new,
#ifdef __GLIBC__
    pthread_mutex_trylock
#else
    nullptr
#endif
};

#if __has_attribute(noipa)
[[gnu::noipa]]
#endif
[[gnu::weak, gnu::used, gnu::noinline]] long stowaway_request(long, long, long, long) {
  __asm__ volatile("" : : "r"(&stowaway_hooks) : "memory");
  return 0;
}
}

#endif
