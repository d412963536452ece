// Where ARM64 Linux saves registers for a signal handler: DWARF numbers and offsets from sp.
#include <signal.h>
#include <stddef.h>

struct Frame {
  siginfo_t info;
  ucontext_t context;
};

#define PLACE(field) offsetof(Frame, context.uc_mcontext.field)

long places[][2] = {
    {0, PLACE(regs[0])},
    {30, PLACE(regs[30])},
    {31, PLACE(sp)},
    {32, PLACE(pc)},
    {72, PLACE(__reserved) + offsetof(fpsimd_context, vregs[8])},
    {79, PLACE(__reserved) + offsetof(fpsimd_context, vregs[15])},
};
