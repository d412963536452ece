// What precedes a thrown object (Itanium C++ ABI, exception handling, section 2.2.1). The layout is
// libstdc++'s, since debuggers and some libraries read it.
#pragma once

#include <unwind.h>

#include <exception>
#include <typeinfo>

#include "support.h"

namespace stowaway {

using Handler = void (*)();

struct ExceptionHeader {
  int references;        // One for each record and each exception_ptr.
  unsigned pool_blocks;  // In libstdc++'s padding.
  alignas(_Unwind_Exception) std::type_info* type;
  void (*destructor)(void*);
  Handler unexpected_handler;
  Handler terminate_handler;
  std::type_info** next_exception;  // Only for those who read the block of __cxa_get_globals.
  // The library's count of handlers, and what it keeps between the phases. Records replace both.
#ifdef __ARM_EABI__
  Word unused[3];
#else
  Word unused[4];
  void* adjusted_pointer;
#endif
  _Unwind_Exception unwind;

  void* object() { return this + 1; }
  static ExceptionHeader& of_object(void* object) {
    return static_cast<ExceptionHeader*>(object)[-1];
  }
  static ExceptionHeader& of(_Unwind_Exception* exception) { return of_object(exception + 1); }
};
static_assert(sizeof(ExceptionHeader) == 128);

// "GNUCC++", and then 0 for a primary exception or 1 for a dependent one.
#ifdef __ARM_EABI__
constexpr std::uint64_t primary_class = 0x002b2b43'43554e47;
constexpr std::uint64_t dependent_class = 0x012b2b43'43554e47;
#else
constexpr std::uint64_t primary_class = 0x474e5543'432b2b00;
constexpr std::uint64_t dependent_class = 0x474e5543'432b2b01;
#endif

inline std::uint64_t class_of(const _Unwind_Exception* exception) {
  std::uint64_t value = 0;
  __builtin_memcpy(&value, &exception->exception_class, sizeof value);
  return value;
}

inline bool is_primary(const _Unwind_Exception* exception) {
  return class_of(exception) == primary_class;
}

// The header of the C++ object that is thrown, or null for a foreign exception.
inline ExceptionHeader* cxx_header(_Unwind_Exception* exception) {
  ExceptionHeader& header = ExceptionHeader::of(exception);
  if (is_primary(exception)) return &header;
  // A module with a private libstdc++ still makes these. The object is where the type would be.
  return class_of(exception) == dependent_class ? &ExceptionHeader::of_object(header.type)
                                                : nullptr;
}

// Does nothing until the last reference goes. The object's destructor may throw.
inline void release(_Unwind_Exception* exception) {
  if (exception->exception_cleanup != nullptr) {
    exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
  }
}

// The unwinder's private words. The handler's frame is noted only if another language has it.
#ifdef __ARM_EABI__
inline auto& stop_function(_Unwind_Exception* e) { return e->unwinder_cache.reserved1; }
inline auto& stop_argument(_Unwind_Exception* e) { return e->unwinder_cache.reserved4; }
inline auto& foreign_handler_sp(_Unwind_Exception* e) { return e->barrier_cache.sp; }
inline void* last_adjusted(_Unwind_Exception* e) {
  return pointer_to<void>(e->barrier_cache.bitpattern[0]);
}
#else
inline auto& stop_function(_Unwind_Exception* e) { return e->private_1; }
inline auto& stop_argument(_Unwind_Exception* e) { return e->private_2; }
inline auto& foreign_handler_sp(_Unwind_Exception* e) { return e->private_2; }
inline void* last_adjusted(_Unwind_Exception* e) { return ExceptionHeader::of(e).adjusted_pointer; }
#endif

}  // namespace stowaway
