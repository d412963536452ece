// The entry points with which C++ throws and rethrows.
#include <cxxabi.h>

#include "exception_state.h"
#include "two_phase_unwind.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // std::get_unexpected

namespace stowaway {
namespace {

void drop_reference(_Unwind_Reason_Code /*reason*/, _Unwind_Exception* exception) {
  ExceptionHeader& header = ExceptionHeader::of(exception);
  if (add_fetch(header.references, -1) != 0) return;
  // The memory is freed even if the destructor throws.
  const struct Memory {
    void* object;
    ~Memory() { abi::__cxa_free_exception(object); }
  } memory{header.object()};
  if (header.destructor != nullptr) header.destructor(memory.object);
}

// Two threads may rethrow one object at once.
void note_handlers(ExceptionHeader& header) {
  store_relaxed(header.unexpected_handler, std::get_unexpected());
  store_relaxed(header.terminate_handler, std::get_terminate());
}

ExceptionHeader& initialize(void* object, std::type_info* type, void (*destructor)(void*)) {
  ExceptionHeader& header = ExceptionHeader::of_object(object);
  header.references = 0;
  header.type = type;
  header.destructor = destructor;
  note_handlers(header);
  __builtin_memcpy(&header.unwind.exception_class, &primary_class, sizeof primary_class);
  header.unwind.exception_cleanup = drop_reference;
  stop_function(&header.unwind) = 0;
  foreign_handler_sp(&header.unwind) = 0;
  return header;
}

[[noreturn]] void throw_exception(Registers& entry, _Unwind_Exception* exception) {
  TwoPhaseUnwind(entry, exception, &create_record(exception, RecordState::counted))
      .throw_exception();
}

// A record has what libstdc++ keeps in a dependent exception, so none is needed.
[[noreturn]] void rethrow(Registers& entry, _Unwind_Exception* exception) {
  if (is_primary(exception)) add_fetch(ExceptionHeader::of(exception).references, 1);
  store_relaxed(foreign_handler_sp(exception), {});
  throw_exception(entry, exception);
}

}  // namespace

extern "C" {

void stowaway_throw(Registers& entry, void* object, std::type_info* type,
                    void (*destructor)(void*)) {
  ExceptionHeader& header = initialize(object, type, destructor);
  header.references = 1;
  throw_exception(entry, &header.unwind);
}

// The handler's record stays, since a destructor in the handler may still ask for the exception.
void stowaway_rethrow(Registers& entry) {
  if (_Unwind_Exception* current = stowaway_current(entry)) {
    if (stop_function(current) == 0) rethrow(entry, current);
    TwoPhaseUnwind(entry, current, &create_record(current, RecordState::counted)).clean_up();
  }
  std::terminate();
}

// std::rethrow_exception, whose argument comes by reference and is the object's address.
void stowaway_rethrow_exception(Registers& entry, void* const& object) {
  ExceptionHeader& header = ExceptionHeader::of_object(object);
  note_handlers(header);
  rethrow(entry, &header.unwind);
}

}  // extern "C"
}  // namespace stowaway

abi::__cxa_refcounted_exception* abi::__cxa_init_primary_exception(void* object,
                                                                   std::type_info* tinfo,
                                                                   void (*dest)(void*)) noexcept {
  return reinterpret_cast<__cxa_refcounted_exception*>(&stowaway::initialize(object, tinfo, dest));
}
