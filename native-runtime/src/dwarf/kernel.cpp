// What only the kernel knows about a stack. The C library's wrappers would set errno, which is
// thread-local.
#include <sys/syscall.h>

#include <cerrno>
#include <csignal>

#include "frame.h"

namespace stowaway {

// entry.S has it.
extern "C" long stowaway_system_call(Word first, Word second, Word third, Word fourth, long number);

// Linux reads the set before it refuses the operation (kernel/signal.c, rt_sigprocmask).
bool is_readable(Word address) {
  const Word page = address - address % page_bytes;
  return page != 0 && stowaway_system_call(~Word{0}, page, 0, 8, SYS_rt_sigprocmask) != -EFAULT;
}

bool on_signal_stack() {
  stack_t stack{};
  stowaway_system_call(0, address_of(&stack), 0, 0, SYS_sigaltstack);
  return (stack.ss_flags & SS_ONSTACK) != 0;
}

}  // namespace stowaway
