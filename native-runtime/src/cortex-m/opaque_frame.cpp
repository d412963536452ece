// Finds the caller of a frame that has no unwind entry, on Cortex-M.
#include "reading.h"
#include "walk.h"

namespace stowaway {

bool is_fetchable(Word address, Word /*last*/) { return is_code(address); }
bool is_loadable(Word /*address*/, Word /*last*/) { return true; }
bool was_called(Word return_address) { return follows_call(real_return_address(return_address)); }
bool is_faked(Word return_address) {
  return return_address == 0 || return_address >= lowest_exc_return ||
         ((return_address & code_pointer_tag) != 0 && is_code(return_address));
}

// The prologue comes first, since constants lie among the code after a call that never returns.
Slot step_opaque(Registers& frame) {
  const Reading built(frame, prologue_before(frame.pc()));
  const bool fits = built.end != End::nowhere && is_return_address(built.return_address);
  if (fits && built.end == End::goal) return built.apply(frame);
  const Reading left(frame);
  if (left.end == End::goal) return left.apply(frame);
  if (fits) return built.apply(frame);
  // Code that never returns and shows no caller is the base of its stack.
  const bool lost = left.end == End::lost || built.end == End::lost;
  return end_walk(frame, lost && nearest_slot_above(frame.sp()) != 0);
}

}  // namespace stowaway
