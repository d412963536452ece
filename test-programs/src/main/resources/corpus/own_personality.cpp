// Another language's frame, with a personality routine of its own. It cleans up after a C++
// exception, and catches one of its own that has passed through C++ frames.
// flags: -w
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <unwind.h>
extern "C" {
void foreign_frame(void (*)());
[[gnu::visibility("hidden")]] extern char foreign_pad[];
bool catching;
// The landing pad calls this, and then resumes the exception that it gives back, or else returns.
[[gnu::used]] _Unwind_Exception* landed(_Unwind_Exception* exception) {
  std::printf("landed to %s, uncaught %d\n", catching ? "catch" : "clean up", std::uncaught_exceptions());
  return catching ? nullptr : exception;
}
_Unwind_Reason_Code install(_Unwind_Exception* exception, _Unwind_Context* context) {
  _Unwind_SetGR(context, __builtin_eh_return_data_regno(0), reinterpret_cast<std::uintptr_t>(exception));
  _Unwind_SetIP(context, reinterpret_cast<std::uintptr_t>(foreign_pad));
  return _URC_INSTALL_CONTEXT;
}
bool in_pad(_Unwind_Context* context) { return _Unwind_GetIP(context) > reinterpret_cast<std::uintptr_t>(foreign_pad); }
bool is_own(_Unwind_Exception* exception) { return std::memcmp(&exception->exception_class, "OWN LANG", 8) == 0; }
#ifdef __arm__
_Unwind_Reason_Code __gnu_unwind_frame(_Unwind_Exception*, _Unwind_Context*);
[[gnu::used]] _Unwind_Reason_Code personality(_Unwind_State state, _Unwind_Exception* exception, _Unwind_Context* context) {
  int phase = state & _US_ACTION_MASK;
  catching = is_own(exception);
  if (phase == _US_VIRTUAL_UNWIND_FRAME && catching) return _URC_HANDLER_FOUND;
  if (phase == _US_UNWIND_FRAME_STARTING && !in_pad(context)) return install(exception, context);
  __gnu_unwind_frame(exception, context);
  return _URC_CONTINUE_UNWIND;
}
#else
[[gnu::used]] _Unwind_Reason_Code personality(int, _Unwind_Action actions, std::uint64_t, _Unwind_Exception* exception, _Unwind_Context* context) {
  if (actions & _UA_SEARCH_PHASE) return is_own(exception) ? _URC_HANDLER_FOUND : _URC_CONTINUE_UNWIND;
  catching = actions & _UA_HANDLER_FRAME;
  return in_pad(context) ? _URC_CONTINUE_UNWIND : install(exception, context);
}
#endif
}
#if defined(__x86_64__)
asm(R"(.pushsection .text
foreign_frame: .cfi_startproc; .cfi_personality 0x1b, personality
  push %rax; .cfi_def_cfa_offset 16; call *%rdi; jmp 1f
foreign_pad: mov %rax, %rdi; call landed; mov %rax, %rdi; test %rax, %rax; jz 1f; call _Unwind_Resume@PLT
1: pop %rax; ret; .cfi_endproc
.popsection)");
#elif defined(__aarch64__)
asm(R"(.pushsection .text; .p2align 2
foreign_frame: .cfi_startproc; .cfi_personality 0x1b, personality
  str x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 30, -16; blr x0; b 1f
foreign_pad: bl landed; cbz x0, 1f; bl _Unwind_Resume
1: ldr x30, [sp], 16; ret; .cfi_endproc
.popsection)");
#else
asm(R"(.pushsection .text.foreign,"ax"; .p2align 2; .type foreign_frame, %function
foreign_frame: .fnstart; .personality personality; .save {r4, lr}
  push {r4, lr}; blx r0; b 1f
foreign_pad: bl landed; cmp r0, #0; beq 1f; bl _Unwind_Resume
1: pop {r4, pc}; .fnend
.popsection)");
#endif
struct Noisy { const char* name; ~Noisy() { std::printf("~%s\n", name); } };
_Unwind_Exception own;
int main() {
  try { foreign_frame([] { Noisy noisy{"thrower"}; throw 1; }); } catch (int value) { std::printf("caught %d\n", value); }
  std::memcpy(&own.exception_class, "OWN LANG", 8);
  foreign_frame([] { Noisy noisy{"raiser"}; _Unwind_RaiseException(&own); });
  std::printf("current %d\n", bool(std::current_exception()));
}
