// Fibers on small, adjacent stacks throw, catch, ask and yield at random, under frames and bases
// that have no unwind entry. Each must see its own exceptions only. The seed is the first argument.
// stock: differs
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
using Function = void (*)();
extern "C" {
// Saves the callee-saved registers on the stack, and then the return address, which is on top.
void switch_stacks(std::uintptr_t** from, std::uintptr_t* to);
// Ways to call a function.
void plain_frame(Function), framed(Function), two_in_a_row(Function), branchy(Function);
// Bases. The function to run is in the first callee-saved register.
void base_that_traps(), base_that_loops(), base_that_falls_through();
[[gnu::used]] void finish();
}
#if defined(__x86_64__)
constexpr int saved_words = 7;
asm(R"(.pushsection .text
switch_stacks: push %rbp; push %r15; push %r14; push %r13; push %r12; push %rbx
  mov %rsp, (%rdi); mov %rsi, %rsp; pop %rbx; pop %r12; pop %r13; pop %r14; pop %r15; pop %rbp; ret
base_that_traps: call *%rbx; call finish; ud2
base_that_loops: sub $16, %rsp; call *%rbx; 1: call finish; jmp 1b
base_that_falls_through: call *%rbx; call finish
plain_frame: push %rax; call *%rdi; pop %rax; ret
framed: push %rbp; mov %rsp, %rbp; and $-32, %rsp; sub $64, %rsp; call *%rdi; leave; ret
two_in_a_row: push %rbp; xor %ebp, %ebp; call plain_frame; pop %rbp; ret
branchy: sub $40, %rsp; call *%rdi; test %rsp, %rsp; jnz 1f; call abort@PLT; 1: add $40, %rsp; jmp 2f; ud2; 2: ret
.popsection)");
#elif defined(__aarch64__)
constexpr int saved_words = 12;
asm(R"(.pushsection .text; .p2align 2
switch_stacks: stp x19, x20, [sp, -96]!; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]
  stp x25, x26, [sp, 48]; stp x27, x28, [sp, 64]; stp x29, x30, [sp, 80]
  mov x2, sp; str x2, [x0]; mov sp, x1
  ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]; ldp x25, x26, [sp, 48]; ldp x27, x28, [sp, 64]
  ldp x29, x30, [sp, 80]; ldp x19, x20, [sp], 96; ret
base_that_traps: blr x19; bl finish; brk 0
base_that_loops: sub sp, sp, 16; blr x19; 1: bl finish; b 1b
base_that_falls_through: blr x19; bl finish
plain_frame: str x30, [sp, -16]!; blr x0; ldr x30, [sp], 16; ret
framed: stp x29, x30, [sp, -16]!; mov x29, sp; sub x9, sp, 64; and sp, x9, -32; blr x0; mov sp, x29; ldp x29, x30, [sp], 16; ret
two_in_a_row: stp x29, x30, [sp, -16]!; mov x29, 0; bl plain_frame; ldp x29, x30, [sp], 16; ret
branchy: stp x19, xzr, [sp, -48]!; mov x19, x30; blr x0; cbnz x19, 1f; bl abort; 1: mov x30, x19; ldr x19, [sp], 48; b 2f; brk 0; 2: ret
.popsection)");
#else
constexpr int saved_words = 10;
asm(R"(.pushsection .text.opaque,"ax"; .syntax unified; .thumb; .p2align 2
.thumb_func; switch_stacks: push {r4-r12, lr}; str sp, [r0]; mov sp, r1; pop {r4-r12, pc}
.thumb_func; base_that_traps: blx r4; bl finish; udf #0
.thumb_func; base_that_loops: sub sp, #16; blx r4; 1: bl finish; b 1b
.thumb_func; base_that_falls_through: blx r4; bl finish
.thumb_func; plain_frame: push {r4, lr}; blx r0; pop {r4, pc}
.thumb_func; framed: push {r7, lr}; mov r7, sp; sub r1, sp, #64; bic r1, #31; mov sp, r1; blx r0; mov sp, r7; pop {r7, pc}
.thumb_func; two_in_a_row: push {r7, lr}; movs r7, #0; bl plain_frame; pop {r7, pc}
.thumb_func; branchy: push {r4, lr}; sub sp, #24; blx r0; mov r0, sp; cmp r0, #0; itt ne; addne sp, #24; popne {r4, pc}; bl abort
.popsection)");
#endif
constexpr int fiber_count = 24;
// Enough for libgcc's unwinder, whose frames then lie stale in the part that is not in use.
constexpr int stack_words = 1536;
struct Fiber {
  alignas(16) std::uintptr_t stack[stack_words];
  // A return address and a stack pointer just past the stack, as in a saved context.
  void* caller;
  std::uintptr_t* stack_pointer;
  int current, uncaught, depth;
  bool done;
} fibers[fiber_count], *running;
std::uintptr_t* scheduler;
std::uint32_t seed;
int questions, exceptions;
unsigned pick(unsigned choices) {
  seed = seed * 1664525 + 1013904223;
  return (seed >> 16) % choices;
}
__attribute__((noinline)) void yield() {
  running->caller = __builtin_return_address(0);
  switch_stacks(&running->stack_pointer, scheduler);
}
void finish() {
  running->done = true;
  yield();
}
void ask() {
  int current = 0;
  if (std::current_exception()) try { throw; } catch (int value) { current = value; }
  questions++;
  if (current != running->current || std::uncaught_exceptions() != running->uncaught) {
    std::puts("a fiber sees another's exception");
    std::fflush(stdout);
    std::_Exit(1);
  }
}
void act();
struct ActsWhileUnwinding {
  ~ActsWhileUnwinding() { running->uncaught++; act(); running->uncaught--; }
};
void throw_and_catch() {
  try { ActsWhileUnwinding acts; throw ++exceptions; } catch (int value) {
    int outer = running->current;
    running->current = value;
    act();
    running->current = outer;
  }
}
__attribute__((noinline)) void act() {
  static void (*const opaque[])(Function) = {plain_frame, framed, two_in_a_row, branchy};
  running->depth++;
  for (int turn = 0; turn < 2; turn++) {
    ask();
    unsigned choice = running->depth > 4 ? 0 : pick(7);
    if (choice == 0) yield();
    else if (choice <= 2) throw_and_catch();
    else opaque[choice - 3](act);
  }
  running->depth--;
}
int main(int argc, char** argv) {
  static const Function bases[] = {base_that_traps, base_that_loops, base_that_falls_through};
  seed = argc > 1 ? std::atoi(argv[1]) : 1;
  for (Fiber& fiber : fibers) {
    fiber.stack_pointer = fiber.stack + stack_words - saved_words;
    fiber.stack_pointer[0] = reinterpret_cast<std::uintptr_t>(act);
    fiber.stack_pointer[saved_words - 1] = reinterpret_cast<std::uintptr_t>(bases[pick(3)]);
  }
  // The scheduler has an exception too, which no fiber may see.
  try { throw -1; } catch (int) {
    for (int left = fiber_count; left > 0;) {
      running = &fibers[pick(fiber_count)];
      if (running->done) continue;
      switch_stacks(&scheduler, running->stack_pointer);
      left -= running->done;
    }
  }
  std::printf("each fiber saw only its own: %d\n", questions > 500 && exceptions > 50);
}
