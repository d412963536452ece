// An exception_ptr shares ownership of the thrown object with the runtime.
#include <exception>

#include "exception_header.h"

std::exception_ptr::operator bool() const noexcept {
  return object != nullptr;
}

std::exception_ptr::~exception_ptr() {
  if (object == nullptr) {
    return;
  }
  ExceptionHeader* header = static_cast<ExceptionHeader*>(object) - 1;
  if (__atomic_sub_fetch(&header->references, 1, __ATOMIC_ACQ_REL) == 0) {
    if (header->destructor != nullptr) {
      header->destructor(object);
    }
    __cxa_free_exception(object);
  }
}
