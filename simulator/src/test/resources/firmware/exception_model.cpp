// Prints what the core does on exceptions, for comparison with QEMU. Nothing here depends on timing.
// isa: cortex-m
#include <cstdint>
#include <cstdio>
#include <cstring>

#define REG(address) (*reinterpret_cast<volatile uint32_t*>(address))
#define MRS(name) ({ unsigned value; asm volatile("mrs %0, " #name : "=r"(value)); value; })
#define MSR(name, value) asm volatile("msr " #name ", %0; isb" : : "r"(value) : "memory")
#define ASM(text) asm volatile(text ::: "r0", "r1", "r2", "r3", "cc", "memory")
enum : uintptr_t {
  CSR = 0xe000e010, RVR = 0xe000e014, CVR = 0xe000e018, CALIB = 0xe000e01c, ISER = 0xe000e100,
  ICER = 0xe000e180, ISPR = 0xe000e200, ICPR = 0xe000e280, IABR = 0xe000e300, IPR = 0xe000e400,
  ICSR = 0xe000ed04, VTOR = 0xe000ed08, AIRCR = 0xe000ed0c, SCR = 0xe000ed10, CCR = 0xe000ed14,
  SHPR3 = 0xe000ed20, SHCSR = 0xe000ed24, CFSR = 0xe000ed28, HFSR = 0xe000ed2c, BFAR = 0xe000ed38,
  STIR = 0xe000ef00,
};
struct Frame { unsigned r[4], r12, lr, pc, xpsr; float s[16]; };

// Handlers only take notes, because printf would use the floating-point registers.
struct Entry { unsigned number, exc_return, xpsr, icsr, active, cfsr, hfsr; } entries[16];
volatile unsigned count;
unsigned (*action)(Frame*, unsigned exc_return);

extern "C" [[gnu::used]] unsigned handle(Frame* frame, unsigned exc_return) {
  bool stacked = (REG(CFSR) & 0x1800) == 0;
  entries[count] = {MRS(ipsr), exc_return, stacked ? frame->xpsr & 0x010001ff : 0, REG(ICSR),
                    REG(IABR) | REG(SHCSR) << 16, REG(CFSR), REG(HFSR)};
  count = count + 1;
  REG(CFSR) = REG(HFSR) = ~0u;
  return action ? action(frame, exc_return) : exc_return;
}

[[gnu::naked]] void handler() {
  asm("tst lr, #4; ite eq; mrseq r0, msp; mrsne r0, psp; mov r1, lr; bl handle; bx r0");
}

void pend(unsigned interrupts) { REG(ISPR) = interrupts; ASM("dsb; isb"); }
void mark() { entries[count] = {}; count = count + 1; }
unsigned skip(Frame* frame, unsigned exc_return) { frame->pc += 2; return exc_return; }
unsigned back(Frame* frame, unsigned exc_return) {
  frame->pc = frame->lr & ~1u;
  frame->xpsr |= 1 << 24;
  return exc_return;
}
unsigned regain_privilege(Frame*, unsigned exc_return) { MSR(control, 0); return exc_return; }

unsigned result;
[[gnu::noipa]] void test(const char* name, void (*body)(), decltype(action) in_handler = nullptr) {
  count = result = 0;
  action = in_handler;
  MSR(control, 0);
  body();
  std::printf("%s: %x\n", name, result);
  for (Entry* e = entries; e < entries + count; e++) {
    std::printf("  %u: lr %x xpsr %x icsr %x active %x cfsr %x hfsr %x\n", e->number, e->exc_return,
                e->xpsr, e->icsr, e->active, e->cfsr, e->hfsr);
  }
}

alignas(8) char process_stack[1024];
[[gnu::naked]] void on_stack(void (*)(), unsigned /* control */, char* /* top */) {
  asm("push {r4, lr}; msr psp, r2; msr control, r1; isb; blx r0; mov r0, #0; msr control, r0; isb;"
      "pop {r4, pc}");
}
void in_thread(unsigned control, void (*body)()) { on_stack(body, control, process_stack + 1024); }

int main() {
  alignas(256) static void (*vectors[48])();
  for (auto& vector : vectors) vector = handler;
  REG(VTOR) = reinterpret_cast<uintptr_t>(vectors);
  REG(IPR) = 0x20c08040;
  REG(ISER) = 0xf;

  test("svc", [] { ASM("svc 0"); });
  test("process stack", [] { in_thread(2, [] { ASM("svc 0"); result = MRS(control); }); });
  test("unprivileged", [] { in_thread(3, [] { ASM("cpsid i; svc 0"); result = MRS(primask); }); }, regain_privilege);
  test("alignment", [] { ASM("mov r1, sp; bic r0, r1, #7; sub r0, #4; mov sp, r0; svc 0; mov r2, sp; mov sp, r1;"
                             "sub r2, r0; cbz r2, 1f; udf; 1:"); },
       [](Frame* f, unsigned lr) { result = (f->xpsr & 0x200) | (uintptr_t(f) & 7); return lr; });
  test("registers and flags", [] {
    asm volatile("mov r0, #0xa8000000; orr r0, #0x50000; msr apsr_nzcvqg, r0; svc 0; mrs r1, apsr; add %0, r0, r1"
                 : "=r"(result) : : "r0", "r1", "cc", "memory");
  }, [](Frame* f, unsigned lr) { f->r[0] = 5; return lr; });
  test("svc in an IT block", [] {
    asm volatile("movs %0, #0; itte eq; svceq 0; addeq %0, #1; addne %0, #2" : "=l"(result) : : "cc", "memory");
  });
  test("floating point", [] {
    asm volatile("vmov s3, %1; vmsr fpscr, %1; svc 0; vmov r0, s3; vmrs %0, fpscr; add %0, r0"
                 : "=r"(result) : "r"(0x00c00000) : "r0", "s3", "memory");
  }, [](Frame*, unsigned lr) { ASM("vmrs r0, fpscr; vmov s3, r0; cbz r0, 1f; udf; 1:"); return lr; });
  test("floating point everywhere", [] { in_thread(2, [] { ASM("vmov s0, r0"); pend(2); }); },
       [](Frame*, unsigned lr) { if (MRS(ipsr) == 17) { ASM("vmov s0, r0"); pend(1); } return lr; });
  test("exclusive monitor", [] {
    asm volatile("ldrex r0, [%1]; svc 0; strex %0, r0, [%1]" : "=&r"(result) : "r"(process_stack) : "r0", "memory");
  });

  test("order", [] { pend(0xf); });
  test("nesting", [] { pend(2); }, [](Frame*, unsigned lr) { if (count == 1) { pend(5); mark(); } return lr; });
  test("groups", [] { REG(AIRCR) = 0x05fa0600; result = REG(AIRCR); pend(1); REG(AIRCR) = 0x05fa0000; },
       [](Frame*, unsigned lr) { if (count == 1) { pend(8); mark(); } return lr; });
  test("primask", [] { ASM("cpsid i"); pend(1); mark(); ASM("cpsie i; isb; cpsid i"); mark(); ASM("cpsie i"); });
  test("basepri", [] { MSR(basepri, 0x80); pend(7); mark(); MSR(basepri, 0xc0); mark(); MSR(basepri, 0); });
  test("basepri while unprivileged", [] {
    REG(CCR) = REG(CCR) | 2;
    MSR(basepri, 0x80);
    in_thread(3, [] { REG(STIR) = 1; ASM("dsb; isb; svc 0"); });
    mark();
    MSR(basepri, 0);
  }, regain_privilege);
  test("faultmask and NMI", [] {
    ASM("cpsid f"); pend(8); REG(ICSR) = 1u << 31; ASM("dsb; isb"); result = MRS(faultmask); mark(); ASM("cpsie f; isb");
  });
  test("a return clears faultmask", [] { pend(1); result = MRS(faultmask); }, [](Frame*, unsigned lr) { ASM("cpsid f"); return lr; });
  test("disabled", [] { REG(ICER) = 1; pend(1); result = REG(ISPR) | REG(ISER) << 8; REG(ICPR) = 1; REG(ISER) = 1; });
  test("bytes", [] { *reinterpret_cast<volatile uint8_t*>(SHPR3 + 2) = 0xe0; result = REG(SHPR3) | *reinterpret_cast<volatile uint8_t*>(IPR + 1); });
  test("pendsv", [] { ASM("cpsid i"); REG(ICSR) = 0x14000000; REG(ICSR) = 1 << 25; result = REG(ICSR); ASM("cpsie i; isb"); });

  test("wfi under primask", [] {
    ASM("cpsid i"); REG(RVR) = 99999; REG(CVR) = 0; REG(CSR) = 7; ASM("wfi"); mark();
    result = REG(CSR); result += REG(CSR) << 4; REG(CSR) = 0; ASM("cpsie i; isb");
  });
  test("reference clock", [] { REG(RVR) = 99; REG(CVR) = 0; REG(CSR) = 1; while (!(REG(CSR) >> 16)) {} REG(CSR) = 0; result = REG(CALIB); });

  test("escalation", [] { ASM("udf"); }, skip);
  test("svc under primask", [] { ASM("cpsid i; svc 0; cpsie i"); });
  REG(SHCSR) = 0x70000;
  test("undefined", [] { ASM("udf"); }, skip);
  test("unaligned", [] { ASM("movs r0, #1; ldrex r1, [r0]"); }, [](Frame* f, unsigned lr) { f->pc += 4; return lr; });
  test("bus error", [] { ASM("mov r0, #0x30000000; ldr r0, [r0]"); },
       [](Frame* f, unsigned lr) { result = REG(BFAR) + f->r[0]; return skip(f, lr); });
  test("unprivileged access", [] { in_thread(3, [] { ASM("ldr r0, =0xe000ed04; ldr r0, [r0]"); }); },
       [](Frame* f, unsigned lr) { result = REG(BFAR) ^ f->r[0]; MSR(control, 0); return skip(f, lr); });
  test("ARM state", [] { reinterpret_cast<void (*)()>(uintptr_t(mark) & ~1u)(); mark(); }, back);
  test("execute never", [] { reinterpret_cast<void (*)()>(0xe0000001)(); mark(); }, back);
  test("EXC_RETURN in Thread mode", [] { reinterpret_cast<void (*)()>(0xfffffff9)(); mark(); }, back);
  test("reserved EXC_RETURN", [] { ASM("svc 0"); }, [](Frame*, unsigned) { return count == 1 ? 0xfffffff5 : 0xfffffff9; });
  test("to Thread mode too soon", [] { pend(2); }, [](Frame*, unsigned lr) {
    if (count == 1) { pend(1); return lr; }
    return count == 2 ? 0xfffffff9 : 0xfffffff1;
  });
  test("unstacking", [] { MSR(psp, 0x30000000); ASM("svc 0"); }, [](Frame*, unsigned) { return count == 1 ? 0xfffffffd : 0xfffffff9; });
}
