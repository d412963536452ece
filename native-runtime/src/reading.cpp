#include "reading.h"

#include "record.h"

namespace stowaway {
namespace {

constexpr unsigned max_paths = 32;
constexpr unsigned max_jumps_back = 16;

// Follows one instruction. Its choices at branches are pseudo-random, so they get out of loops with
// no memory of where the path has been. Higher odds favour the side that is nearer to the goal.
Flow advance(Path& path, Word goal, Word& random, unsigned odds) {
  Word& pc = path.registers.pc();
  const Flow flow = execute(path);
  if (flow == Flow::branch) {
    random = random * 1664525 + 1013904223;
    if ((goal - path.target < goal - pc) == (field(random, 24, odds) != 0)) pc = path.target;
  } else if (flow == Flow::call) {
    path.has_return_address = false;
    path.passed_call = true;
    path.constant = 0;
  } else if (flow == Flow::jump) {
    if (path.has_return_address) return Flow::returns;  // A tail call.
    if (path.target == 0) return Flow::lost;
    pc = path.target;
  }
  return flow;
}

// The goal of a path that takes a frame down is a return.
End end_of(const Path& path, Flow flow, Word goal, Word start_sp) {
  if (flow == Flow::lost) {
    // Outside its own frame, a path is lost in another function.
    return path.builds == (path.registers.sp() < start_sp) ? End::lost : End::nowhere;
  }
  const bool arrived = path.builds ? flow < Flow::returns && path.registers.pc() == goal
                                   : flow == Flow::returns && path.has_return_address &&
                                         is_return_address(path.return_address);
  return arrived ? End::goal : flow == Flow::call ? End::call : End::nowhere;
}

// Follows paths until one comes to the goal, and keeps the best.
End follow(Path& best, Word goal) {
  const Path start = best;
  End best_end = End::nowhere;
  Word random = 1;
  // If the first path has had no choice, there is no other.
  for (unsigned count = 0; count < max_paths && (count == 0 || random != 1); count++) {
    Path path = start;
    Word last = path.floor - 1;
    for (unsigned back = 0; back < max_jumps_back && is_fetchable(path.registers.pc(), last);) {
      last = path.registers.pc();
      const Flow flow = advance(path, goal, random, 1 + count % 4);
      const End end = end_of(path, flow, goal, start.registers.sp());
      if (end > best_end) {
        best = path;
        best_end = end;
      }
      if (end == End::goal) return end;
      if (flow >= Flow::returns) break;
      if (path.registers.pc() <= last) back++;
    }
  }
  return best_end;
}

}  // namespace

Word Path::read(Word address) const {
  const bool in_frame = !builds && address - floor < max_frame_bytes;
  return in_frame && is_loadable(address, floor - 1) ? load(address) : 0;
}

Reading::Reading(const Registers& frame) : Path{frame, frame.sp()} {
#ifdef __aarch64__
  // A call overwrites the link register, so it is known only where a signal has saved it.
  return_address = frame.columns[30];
  has_return_address = frame.is_interrupted();
#endif
  end = follow(*this, 0);
}

// A frame has its size before it calls or jumps through a table, and a frame pointer before it
// grows by an unknown amount.
[[gnu::noinline]] Reading::Reading(const Registers& frame, Word start)
    : Path{frame, frame.sp(), true} {
  registers.pc() = start;
  registers.fp() = 0;
#ifdef __x86_64__
  slot = registers.sp() = (floor & -16) - 8;
#endif
  const Word cfa = slot != 0 ? slot + sizeof(Word) : floor;
  end = follow(*this, frame.pc());
  if (slot == 0) end = End::nowhere;
  builds = false;
#ifdef __ARM_EABI__
  // A guess at the base could lie past the end of RAM, so it is read only under a record.
  builds = end != End::goal && nearest_slot_above(floor) - floor >= max_frame_bytes;
#endif
  Word shift = floor - registers.sp();
  const Word by_fp = frame.fp() - registers.fp();
  if (end == End::goal && has_frame_pointer()) {
    shift = by_fp;
  } else if (registers.fp() != 0 && by_fp != shift && was_called(read(slot + by_fp))) {
    shift = by_fp;
    if (end == End::goal) end = End::lost;  // The register may just point at a variable.
  }
  load_return_address(slot + shift);
  registers.sp() = cfa + shift;
  registers.fp() = saved_fp != 0 ? read(saved_fp + shift) : frame.fp();
}

[[gnu::noinline]] Slot Reading::apply(Registers& frame) const {
  frame = registers;
  frame.return_to(return_address);
  return {pointer_to(slot)};
}

}  // namespace stowaway
