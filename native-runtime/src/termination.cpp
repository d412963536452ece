// What follows when an exception breaks a promise: noexcept, or a dynamic exception specification.
#include <cxxabi.h>

#include "exception_state.h"
#include "personality.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // std::get_unexpected

using namespace stowaway;

// A terminate handler must neither return nor throw.
void stowaway::terminate_as_at_throw(_Unwind_Exception* exception) noexcept {
  const ExceptionHeader* header = cxx_header(exception);
  try {
    (header != nullptr ? load_relaxed(header->terminate_handler) : std::get_terminate())();
  } catch (...) {
    __builtin_abort();
  }
  __builtin_abort();
}

// GCC 14 calls this at a noexcept boundary.
extern "C" [[noreturn]] STOWAWAY_EXPORT void __cxa_call_terminate(
    _Unwind_Exception* exception) noexcept {
  if (exception == nullptr) std::terminate();
  abi::__cxa_begin_catch(exception);
  terminate_as_at_throw(exception);
}

// The selector of the specification that the current exception has violated, and its entry point.
extern "C" int stowaway_selector(Registers& entry) {
  return summarize(entry, false).current->selector;
}
extern "C" int stowaway_current_selector() noexcept;

// C++14 [except.unexpected]: the handler may throw a replacement, which goes on if the
// specification allows it, and otherwise becomes std::bad_exception if it allows that.
extern "C" [[noreturn]] STOWAWAY_EXPORT void __cxa_call_unexpected(void* original) {
  auto* exception = static_cast<_Unwind_Exception*>(original);
  const Word lsda = address_of(abi::__cxa_begin_catch(exception));
  const int selector = stowaway_current_selector();
  const struct Catch {
    ~Catch() { abi::__cxa_end_catch(); }
  } ends_when_left;
  const ExceptionHeader* header = cxx_header(exception);
  try {
    (header != nullptr ? load_relaxed(header->unexpected_handler) : std::get_unexpected())();
  } catch (...) {
    ExceptionHeader* replacement = current_header();
    if (replacement != nullptr &&
        specification_allows(lsda, selector, *replacement->type, replacement->object())) {
      throw;
    }
    std::bad_exception bad;
    if (specification_allows(lsda, selector, typeid(bad), &bad)) throw std::bad_exception();
    terminate_as_at_throw(exception);
  }
  std::terminate();
}
