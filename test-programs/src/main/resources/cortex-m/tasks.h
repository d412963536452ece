// A cooperative task switcher for the Cortex-M4, like the core of an RTOS. Each task has a stack,
// and a switch saves the callee-saved registers on it. It knows nothing of exceptions.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace tasks {
constexpr int max_tasks = 8;
constexpr int stack_bytes = 16 << 10;

namespace detail {
// What switch_stacks leaves on top of a stack.
struct Context {
  double d8_to_d15[8];
  std::uint32_t r4_to_r12[9];
  void (*lr)();
};

struct Task {
  void (*body)();  // Null once it has returned.
  Context* context;
  alignas(8) char stack[stack_bytes];
};

inline Task all[max_tasks];
inline int count;
inline Task* running;
inline Context* scheduler;

// Both stacks have the same frame on top, so the unwind entry holds across the switch.
[[gnu::naked, gnu::noipa]] inline void switch_stacks(Context** /* from */, Context* /* to */) {
  asm(R"(
    push {r4-r12, lr}
    .save {r4-r12, lr}
    vpush {d8-d15}
    .vsave {d8-d15}
    str sp, [r0]
    mov sp, r1
    vpop {d8-d15}
    pop {r4-r12, pc}
  )");
}

[[gnu::used]] inline void run_task() asm("tasks_run_task");
inline void run_task() {
  running->body();
  running->body = nullptr;
  switch_stacks(&running->context, scheduler);
}

// A return address of 0 marks the base of the stack.
[[gnu::naked]] inline void enter_task() { asm("mov lr, #0; b tasks_run_task"); }
}  // namespace detail

// Adds a task, which starts when its turn comes.
inline void spawn(void (*body)()) {
  using namespace detail;
  if (count == max_tasks) std::abort();
  Task& task = all[count++];
  task.body = body;
  task.context = reinterpret_cast<Context*>(task.stack + stack_bytes) - 1;
  task.context->lr = enter_task;
}

// Lets the other tasks have a turn.
inline void yield() {
  using namespace detail;
  switch_stacks(&running->context, scheduler);
}

// Runs the tasks in turn until all have returned.
inline void run() {
  using namespace detail;
  for (bool busy = true; busy;) {
    busy = false;
    for (running = all; running < all + count; running++) {
      if (running->body != nullptr) {
        busy = true;
        switch_stacks(&scheduler, running->context);
      }
    }
  }
  count = 0;
}
}  // namespace tasks
