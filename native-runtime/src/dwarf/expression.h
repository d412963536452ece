// DWARF expressions, as far as call frame information may use them (DWARF 5, sections 2.5
// and 6.4.2).
#pragma once

#include "isa.h"

namespace stowaway {

// The block begins with its length. The initial value is on the stack at the start.
Word evaluate(Word block, const Registers& frame, Word initial);

}  // namespace stowaway
