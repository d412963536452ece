// The exception runtime's entry points. Stowaway intercepts them by address, so no body ever runs.
#include <exception>

// noipa keeps the identical bodies from being merged or inlined.
#define INTERCEPTED(declaration) \
  [[gnu::noipa]] declaration { __builtin_trap(); }

extern "C" {
INTERCEPTED(int __gxx_personality_v0(int, int, unsigned long long, void*, void*))
INTERCEPTED(int _Unwind_RaiseException(void*))
INTERCEPTED(void _Unwind_Resume(void*))
INTERCEPTED(void __cxa_throw(void*, void*, void (*)(void*)))
INTERCEPTED(void __cxa_rethrow())
INTERCEPTED(void* __cxa_get_exception_ptr(void*))
INTERCEPTED(void* __cxa_begin_catch(void*))
INTERCEPTED(void __cxa_end_catch())
}

INTERCEPTED(void std::terminate() noexcept)
INTERCEPTED(int std::uncaught_exceptions() noexcept)
INTERCEPTED(std::exception_ptr std::current_exception() noexcept)

#ifdef __ARM_EABI__
extern "C" {
INTERCEPTED(void __cxa_end_cleanup())
INTERCEPTED(int __aeabi_unwind_cpp_pr0(int, void*, void*))
INTERCEPTED(int __aeabi_unwind_cpp_pr1(int, void*, void*))
}
#endif
