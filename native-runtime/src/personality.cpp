#include "personality.h"

#include <cxxabi.h>

#include "byte_reader.h"

namespace stowaway {
namespace {

struct TypeTable {
  Word end = 0;  // Also the start of the specifications.
  std::uint8_t encoding = DW_EH_PE_omit;

  // Null stands for catch (...).
  [[nodiscard]] const std::type_info* type(std::intptr_t index) const {
#ifdef __ARM_EABI__
    // R_ARM_TARGET2, which is relative to its own place on bare metal.
    const Word place = end - index * sizeof(Word);
    const Word offset = *pointer_to(place);
    return offset == 0 ? nullptr : pointer_to<std::type_info>(place + offset);
#else
    const unsigned format = encoding & 0x07;
    const Word size = format == DW_EH_PE_absptr ? sizeof(Word) : 1U << (format - 1);
    return pointer_to<std::type_info>(ByteReader{end - index * size}.encoded(encoding));
#endif
  }
};

struct Lsda {
  Word landing_pad_base;
  TypeTable types;
  Word call_sites;
  Word actions;
  std::uint8_t call_site_encoding;

  STOWAWAY_INLINE Lsda(Word address, Word function_start) : landing_pad_base(function_start) {
    ByteReader reader{address};
    const std::uint8_t base_encoding = reader.read();
#ifndef __ARM_EABI__
    if (base_encoding != DW_EH_PE_omit) landing_pad_base = reader.encoded(base_encoding);
#endif
    types.encoding = reader.read();
    if (types.encoding != DW_EH_PE_omit) {
      const Word offset = reader.uleb128();
      types.end = reader.position + offset;
    }
    call_site_encoding = reader.read();
#ifdef __ARM_EABI__
    // GCC and clang write no other kind for 32-bit ARM.
    if (base_encoding != DW_EH_PE_omit || call_site_encoding != DW_EH_PE_uleb128) {
      fatal("unknown kind of LSDA");
    }
#endif
    const Word length = reader.uleb128();
    call_sites = reader.position;
    actions = call_sites + length;
  }
};

// If the clause matches, the object becomes what the handler's parameter is made from.
bool catches(const std::type_info& clause, const std::type_info& thrown, void*& object) {
  void* adjusted = thrown.__is_pointer_p() ? *static_cast<void**>(object) : object;
  // With the same type_info on both sides, the library would only compare them.
  if (&clause != &thrown && !clause.__do_catch(&thrown, &adjusted, 1)) return false;
  object = adjusted;
  return true;
}

// Goes through a call site's chain of action records.
STOWAWAY_INLINE FrameAction::Kind choose(Word lsda, TypeTable types, ByteReader reader,
                                         _Unwind_Exception* exception, FrameAction& action) {
  ExceptionHeader* header = cxx_header(exception);
  const std::type_info& thrown = header != nullptr               ? *header->type
                                 : stop_function(exception) != 0 ? typeid(abi::__forced_unwind)
                                                                 : typeid(abi::__foreign_exception);
  action.caught_as = header != nullptr ? header->object() : nullptr;
  FrameAction::Kind kind = FrameAction::pass;
  for (;;) {
    action.selector = static_cast<int>(reader.sleb128());
    if (action.selector == 0) {
      kind = FrameAction::cleanup;
    } else if (action.selector > 0) {
      const std::type_info* clause = types.type(action.selector);
      if (clause == nullptr || catches(*clause, thrown, action.caught_as)) {
        return FrameAction::handler;
      }
    } else if (!specification_allows(lsda, action.selector, thrown, action.caught_as)) {
      action.caught_as = pointer_to<void>(lsda);
      return FrameAction::handler;
    }
    const Word place = reader.position;
    const std::intptr_t next = reader.sleb128();
    if (next == 0) break;
    reader.position = place + next;
  }
  action.selector = 0;
  return kind;
}

}  // namespace

FrameAction::Kind frame_action(Word lsda, Word function_start, Word call,
                               _Unwind_Exception* exception, FrameAction& action) {
  const Lsda table(lsda, function_start);
  const Word offset = call - function_start;
  for (ByteReader reader{table.call_sites}; reader.position < table.actions;) {
    const Word start = reader.encoded(table.call_site_encoding);
    const Word length = reader.encoded(table.call_site_encoding);
    const Word landing_pad = reader.encoded(table.call_site_encoding);
    const Word first_action = reader.uleb128();
    if (offset - start >= length) continue;
    if (landing_pad == 0) return FrameAction::pass;
    action.landing_pad = table.landing_pad_base + landing_pad;
    action.selector = 0;
    if (first_action == 0) return FrameAction::cleanup;
    return choose(lsda, table.types, {table.actions + first_action - 1}, exception, action);
  }
  return FrameAction::terminate;
}

bool specification_allows(Word lsda, int selector, const std::type_info& thrown, void* object) {
  const TypeTable table = Lsda(lsda, 0).types;
  // As in libstdc++, a foreign exception violates only throw().
#ifdef __ARM_EABI__
  for (int index = selector + 1; table.type(index) != nullptr; index--) {
#else
  ByteReader list{table.end - selector - 1};
  while (const auto index = static_cast<std::intptr_t>(list.uleb128())) {
#endif
    if (object == nullptr || catches(*table.type(index), thrown, object)) return true;
  }
  return false;
}

}  // namespace stowaway
