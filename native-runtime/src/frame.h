// One step up a stack. dwarf/ implements this for Linux, and cortex-m/ for ARM's EHABI.
#pragma once

#include "isa.h"

namespace stowaway {

// Floating-point registers matter only to a walk that will end in a landing pad.
enum class Purpose : bool { look, unwind };

// Finds the frame's unwind entry, and says whether it has one.
bool describe(const Registers& frame, FrameDescription& description);

// Makes the registers the caller's, and returns the slot from which the program counter came. At
// the base of a stack that is 0.
Slot step(Registers& frame, const FrameDescription& description, Purpose purpose);

// Like step, for a frame with no unwind entry, by reading its instructions. It is fit for finding
// records, but not for unwinding. If it finds no caller and a record may lie above, it terminates.
Slot step_opaque(Registers& frame);

// Whether a call comes just before an address. Whoever makes a stack fakes its first return
// address.
bool follows_call(Word return_address);

// Whether an address is known to be in the program's code, so that it can be read with no fault.
bool is_code(Word address);

#ifdef __linux__
// These two ask the kernel.
constexpr Word page_bytes = 4096;
bool is_readable(Word address);
bool on_signal_stack();
#endif

// Loads the registers and jumps. The landing pad gets the two values.
extern "C" [[noreturn]] void stowaway_install(Word exception, Word selector,
                                              const Registers& frame);

}  // namespace stowaway
