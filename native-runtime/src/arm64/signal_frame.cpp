// The frame that Linux pushes for a signal handler (arch/arm64/kernel/signal.c, struct
// rt_sigframe).
#include <csignal>

#include "isa.h"

namespace stowaway {

bool is_signal_trampoline(Word pc) {
  constexpr std::uint32_t mov_x8_rt_sigreturn = 0xd2801168, svc_0 = 0xd4000001;
  return pc % 4 == 0 && load<std::uint32_t>(pc) == mov_x8_rt_sigreturn &&
         load<std::uint32_t>(pc + 4) == svc_0;
}

void leave_signal_trampoline(Registers& frame) {
  const mcontext_t& saved = pointer_to<ucontext_t>(frame.sp() + sizeof(siginfo_t))->uc_mcontext;
  for (unsigned number = 0; number <= 30; number++) frame.columns[number] = saved.regs[number];
  frame.sp() = saved.sp;
  frame.pc() = saved.pc;
  frame.interrupted = 1;
  const auto* extension = reinterpret_cast<const _aarch64_ctx*>(saved.__reserved);
  while (extension->magic != 0 && extension->magic != FPSIMD_MAGIC) {
    extension = pointer_to<_aarch64_ctx>(address_of(extension) + extension->size);
  }
  if (extension->magic == 0) return;
  const auto* vectors = reinterpret_cast<const fpsimd_context*>(extension)->vregs;
  for (unsigned d = 8; d <= 15; d++) {
    frame.columns[column_of(64 + d)] = static_cast<Word>(vectors[d]);
  }
}

}  // namespace stowaway
