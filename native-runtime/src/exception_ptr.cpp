// libstdc++ keeps std::current_exception in one object file with these members, so a static link
// needs all of them from here.
#include "exception_state.h"

using stowaway::ExceptionHeader;

std::exception_ptr std::current_exception() noexcept {
  ExceptionHeader* header = stowaway::current_header();
  return exception_ptr(header != nullptr ? header->object() : nullptr);
}

namespace std::__exception_ptr {

exception_ptr::exception_ptr(void* object) noexcept : _M_exception_object(object) { _M_addref(); }

[[gnu::noinline]] void exception_ptr::_M_addref() noexcept {
  if (_M_exception_object == nullptr) return;
  stowaway::add_fetch(ExceptionHeader::of_object(_M_exception_object).references, 1);
}

void exception_ptr::_M_release() noexcept {
  if (_M_exception_object == nullptr) return;
  stowaway::release(&ExceptionHeader::of_object(_M_exception_object).unwind);
  _M_exception_object = nullptr;
}

const std::type_info* exception_ptr::__cxa_exception_type() const noexcept {
  return ExceptionHeader::of_object(_M_exception_object).type;
}

}  // namespace std::__exception_ptr
