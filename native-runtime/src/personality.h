// What a C++ frame does about an exception, read from its language-specific data area (LSDA).
#pragma once

#include "exception_header.h"

namespace stowaway {

struct FrameAction {
  enum Kind : std::uint8_t {
    pass,
    cleanup,
    handler,    // A catch clause, or a violated exception specification.
    terminate,  // The call is not in the table, so it must not throw.
    foreign,    // Another language's personality routine decides.
    end_of_stack,
  };
  Word landing_pad;
  int selector;
  void* caught_as;
};

// Fills in the action if the result is a cleanup or a handler.
FrameAction::Kind frame_action(Word lsda, Word function_start, Word call,
                               _Unwind_Exception* exception, FrameAction& action);

// Whether the dynamic exception specification that a negative selector names lists a type.
bool specification_allows(Word lsda, int selector, const std::type_info& thrown, void* object);

}  // namespace stowaway
