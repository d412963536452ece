// Passes a frame that has no unwind entry by following its instructions until they return. The base
// of a stack never returns, so a walk cannot stray onto a neighbouring stack, as a scan could.
#include "path.h"
#include "record.h"

namespace stowaway {
namespace {

constexpr unsigned max_instructions = 4096;

// Follows paths until one comes to the goal, or returns if there is no goal. Pseudo-random choices
// at branches get out of loops and dead ends, and need no memory of where a path has been.
bool search(const Registers& start, Word goal, Path& path) {
  std::uint32_t random = 1;
  bool chose = false;
  path = Path(start);
  for (unsigned count = 0; count < max_instructions; count++) {
    if (path.registers.pc() == goal) return true;
    Flow flow = execute(path);
    if (flow == Flow::branch) {
      chose = true;
      random = random * 1664525 + 1013904223;
      if (random >> 31 != 0) path.registers.pc() = path.target;
    } else if (flow == Flow::call) {
      path.return_address = 0;
    } else if (flow == Flow::jump && path.return_address != 0) {
      flow = Flow::returns;  // A tail call.
    } else if (flow == Flow::jump) {
      if (path.target == 0) flow = Flow::dead_end;
      path.registers.pc() = path.target;
    }
    if (flow == Flow::returns && goal == 0 && path.return_address != 0) return true;
    if (flow == Flow::returns || flow == Flow::dead_end) {
      if (!chose) break;
      path = Path(start);
    }
  }
  return false;
}

#ifdef __ARM_EABI__
// EHABI gives no entry to exit, std::terminate and others that never return. Their frames are
// measured along a path from the prologue.
Word* step_by_prologue(Registers& frame) {
  const Prologue prologue = prologue_before(frame.pc());
  Registers start = frame;
  start.pc() = prologue.after_push;
  Path path(start);
  if (prologue.pushed == 0 || !search(start, frame.pc(), path)) return nullptr;
  start.sp() += frame.sp() - path.registers.sp();
  Word* slot = start.pop(prologue.pushed);
  const bool is_base = *slot == 0 || *slot >= lowest_exc_return;
  if (!is_base && !follows_call(*slot)) return nullptr;
  frame = start;
  return slot;
}
#endif

}  // namespace

Slot step_opaque(Registers& frame) {
#ifdef __ARM_EABI__
  if (Word* slot = step_by_prologue(frame)) return {slot};
#else
  // A call through a bad pointer has faulted, so there is no code to read and no frame yet.
  if (frame.is_interrupted() && !is_code(frame.pc())) {
    frame.return_at_once();
    if (!is_code(frame.pc())) frame.return_to(0);
    return {};
  }
#endif
  Path path(frame);
  if (!search(frame, 0, path)) path.return_address = 0;
  frame = path.registers;
  frame.return_to(path.return_address);
  return {path.slot};
}

}  // namespace stowaway
