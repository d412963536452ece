// The ways for a lesson to end.
#include <cstdlib>
#include <exception>

#include "machine.h"

// Tells Stowaway that this program has no exception runtime of its own.
extern "C" const char stowaway_freestanding = 1;

static std::terminate_handler on_terminate = abort;

std::terminate_handler std::get_terminate() noexcept {
  return __atomic_load_n(&on_terminate, __ATOMIC_ACQUIRE);
}

std::terminate_handler std::set_terminate(terminate_handler handler) noexcept {
  return __atomic_exchange_n(&on_terminate, handler, __ATOMIC_ACQ_REL);
}

void exit(int status) noexcept {
  sys_exit_group(status);
}

void abort() noexcept {
  constexpr int SIGABRT = 6;
  sys_tgkill(sys_getpid(), sys_gettid(), SIGABRT);
  __builtin_trap();
}
