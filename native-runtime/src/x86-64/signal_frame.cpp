// The frame that Linux pushes for a signal handler (struct rt_sigframe).
#include <sys/ucontext.h>

#include "isa.h"

namespace stowaway {

bool is_signal_trampoline(Word pc) {
  constexpr std::uint8_t rt_sigreturn[] = {0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05};
  for (const std::uint8_t byte : rt_sigreturn) {
    if (load<std::uint8_t>(pc++) != byte) return false;
  }
  return true;
}

void leave_signal_trampoline(Registers& frame) {
  // In the order of their DWARF numbers.
  constexpr int saved_as[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                              REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                              REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  const mcontext_t& saved = pointer_to<ucontext_t>(frame.sp())->uc_mcontext;
  for (unsigned number = 0; number <= 16; number++) {
    frame.columns[column_of(number)] = saved.gregs[saved_as[number]];
  }
  frame.interrupted = 1;
}

}  // namespace stowaway
