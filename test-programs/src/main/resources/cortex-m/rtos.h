// A preemptive kernel for the Cortex-M4. Tasks take turns at each SysTick, PendSV switches them, and
// SVC is how one gives up its turn. Like any RTOS, it knows nothing of exceptions.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace rtos {
constexpr int max_tasks = 8;
constexpr int stack_bytes = 16 << 10;

namespace detail {
template <typename T = std::uint32_t>
volatile T& device(std::uintptr_t address) {
  return *reinterpret_cast<volatile T*>(address);
}

// The Armv7-M Architecture Reference Manual, B3.2 to B3.4.
enum : std::uintptr_t {
  SYST_CSR = 0xe000e010,
  SYST_RVR = 0xe000e014,
  SYST_CVR = 0xe000e018,
  NVIC_ISER = 0xe000e100,
  NVIC_ISPR = 0xe000e200,
  NVIC_IPR = 0xe000e400,
  ICSR = 0xe000ed04,
  SHPR3 = 0xe000ed20,
};

// What the core pops on the way back to a task.
struct Frame {
  std::uint32_t r0_to_r3[4], r12;
  void (*lr)();
  std::uintptr_t pc;
  std::uint32_t xpsr;
};

struct Task {
  // The registers that the frame lacks, as PendSV_Handler stores them.
  Frame* psp;
  std::uint32_t r4_to_r11[8], exc_return, s16_to_s31[16];

  volatile bool ended;
  volatile unsigned wakes_at;
};

// The last is the caller of run(). It stays on the main stack, and runs when no task can.
inline Task all[max_tasks + 1];
inline Task* const idle = all + max_tasks;
[[gnu::used]] inline Task* running asm("rtos_running") = idle;
alignas(8) [[gnu::weak, gnu::noinit]] char stacks[max_tasks][stack_bytes];
inline int count;
inline volatile unsigned now;
inline unsigned mask_depth, outer_mask;

inline void pend_switch() { device(ICSR) = 1 << 28; }

[[gnu::used]] inline Task* choose() asm("rtos_choose");
inline Task* choose() {
  int first = running == idle ? 0 : running - all + 1;
  for (int i = 0; i < count; i++) {
    Task* task = all + (first + i) % count;
    if (!task->ended && task->wakes_at <= now) return running = task;
  }
  return running = idle;
}

inline void mask() {
  unsigned before;
  asm volatile("mrs %0, primask; cpsid i" : "=r"(before) : : "memory");
  if (mask_depth++ == 0) outer_mask = before;
}

inline void unmask() {
  if (--mask_depth == 0) asm volatile("msr primask, %0; isb" : : "r"(outer_mask) : "memory");
}

inline void end_task() {
  running->ended = true;
  asm volatile("svc 0" ::: "memory");
}
}  // namespace detail

// Holds off every interrupt, and so every other task, while it lives.
struct Critical {
  Critical() { detail::mask(); }
  ~Critical() { detail::unmask(); }
};

// newlib's streams have no locks.
template <typename... Arguments>
void print(const char* format, Arguments... arguments) {
  Critical critical;
  std::printf(format, arguments...);
}

// Adds a task, which starts when its turn comes.
inline void spawn(void (*body)()) {
  using namespace detail;
  Critical critical;
  if (count == max_tasks) std::abort();
  Frame* frame = reinterpret_cast<Frame*>(stacks[count] + stack_bytes) - 1;
  frame->lr = end_task;
  frame->pc = reinterpret_cast<std::uintptr_t>(body) & ~1u;
  frame->xpsr = 1 << 24;  // The Thumb state.
  Task& task = all[count++];
  task.psp = frame;
  task.exc_return = 0xfffffffd;  // To Thread mode on the process stack, with no floating point.
  task.ended = false;
  task.wakes_at = 0;
}

// The ticks so far.
inline unsigned ticks() { return detail::now; }

// Lets the other tasks have a turn.
inline void yield() { asm volatile("svc 0" ::: "memory"); }

// Lets the other tasks run until that many more ticks have come.
inline void sleep(unsigned ticks) {
  detail::running->wakes_at = detail::now + ticks;
  yield();
}

// Lets an interrupt, from 0 to 9, call its InterruptN_Handler. A lower priority preempts a higher.
inline void enable_interrupt(int number, std::uint8_t priority) {
  using namespace detail;
  device<std::uint8_t>(NVIC_IPR + number) = priority;
  device(NVIC_ISER) = 1 << number;
}

// Makes an interrupt pending, as its device would.
inline void raise_interrupt(int number) {
  detail::device(detail::NVIC_ISPR) = 1 << number;
  asm volatile("dsb; isb" ::: "memory");
}

// Runs the tasks until all have returned. The default tick is 1 ms at 25 MHz.
inline void run(unsigned cycles_per_tick = 25000) {
  using namespace detail;
  device(SHPR3) = 0xffff0000;  // SysTick and PendSV wait for every other handler.
  device(SYST_RVR) = cycles_per_tick - 1;
  device(SYST_CVR) = 0;
  device(SYST_CSR) = 0b111;
  yield();
  for (int i = 0; i < count; i++) {
    while (!all[i].ended) asm volatile("wfi" ::: "memory");
  }
  device(SYST_CSR) = 0;
  count = 0;
}
}  // namespace rtos

extern "C" {
[[gnu::used]] inline void SVC_Handler() { rtos::detail::pend_switch(); }

[[gnu::used]] inline void SysTick_Handler() {
  rtos::detail::now = rtos::detail::now + 1;
  rtos::detail::pend_switch();
}

// Bit 4 of EXC_RETURN is clear for a task that has used floating point.
[[gnu::used, gnu::naked]] inline void PendSV_Handler() {
  asm(R"(
    movw r0, #:lower16:rtos_running
    movt r0, #:upper16:rtos_running
    ldr r0, [r0]
    mrs r1, psp
    stm r0!, {r1, r4-r11, lr}
    tst lr, #16
    it eq
    vstmeq r0, {s16-s31}
    bl rtos_choose
    ldm r0!, {r1, r4-r11, lr}
    tst lr, #16
    it eq
    vldmeq r0, {s16-s31}
    msr psp, r1
    bx lr
  )");
}

// Every throw allocates.
[[gnu::used]] inline void __malloc_lock(struct _reent*) { rtos::detail::mask(); }
[[gnu::used]] inline void __malloc_unlock(struct _reent*) { rtos::detail::unmask(); }
}
