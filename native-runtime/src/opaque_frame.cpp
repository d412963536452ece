// Passes a frame that has no unwind entry by reading its code, as a debugger does: from its call to
// a return, or from its function's start to that call. A plain scan for return addresses would
// stray onto a neighbouring stack.
#include <utility>

#include "path.h"
#include "walk.h"

namespace stowaway {
namespace {

constexpr unsigned max_paths = 32;
constexpr unsigned max_jumps_back = 16;

#ifdef __ARM_EABI__
constexpr Word max_frame_bytes = 1 << 20;

bool is_fetchable(Word address, Word /*last*/) { return is_code(address); }
bool is_loadable(Word /*address*/, Word /*last*/) { return true; }
bool was_called(Word return_address) { return follows_call(real_return_address(return_address)); }
bool is_faked(Word return_address) {
  return return_address == 0 || return_address >= lowest_exc_return ||
         ((return_address & code_pointer_tag) != 0 && is_code(return_address));
}
#else
constexpr Word max_frame_bytes = 1 << 30;
constexpr Word usual_frame_bytes = 512;
constexpr Word max_distance = 4096;  // Of a search through code or through the stack.

// The kernel is asked only about another page than that of the last address that was read.
bool is_loadable(Word address, Word last) {
  return address / page_bytes == last / page_bytes || is_readable(address);
}
constexpr auto is_fetchable = is_loadable;

bool was_called(Word return_address) {
  const Word address = real_return_address(return_address);
  return is_readable(address) && is_loadable(address - 8, address) &&
         (follows_call(address) || is_signal_trampoline(address));
}
bool is_faked(Word return_address) { return return_address == 0 || is_code(strip(return_address)); }
#endif

bool is_return_address(Word value) { return was_called(value) || is_faked(value); }

// How far paths have come, from the least telling end to the most.
enum class End : std::uint8_t { nowhere, call, lost, goal };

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

// What one reading of the code says of the caller.
struct Reading : Path {
  End end;

  // From the frame's call to a return.
  explicit Reading(const Registers& frame) : Path{frame, frame.sp()} {
#ifdef __aarch64__
    // A call overwrites the link register, so it is known only where a signal has saved it.
    return_address = frame.columns[30];
    has_return_address = frame.is_interrupted();
#endif
    end = follow(*this, 0);
  }

  // From a function's start to the frame's call. A frame has its size before it calls or jumps
  // through a table, and a frame pointer before it grows by an unknown amount.
  [[gnu::noinline]] Reading(const Registers& frame, Word start) : Path{frame, frame.sp(), true} {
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
    if (registers.fp() != 0 && by_fp != shift && was_called(read(slot + by_fp))) {
      shift = by_fp;
      if (end == End::goal) end = End::lost;  // The register may just point at a variable.
    }
    load_return_address(slot + shift);
    registers.sp() = cfa + shift;
    registers.fp() = saved_fp != 0 ? read(saved_fp + shift) : frame.fp();
  }

  [[nodiscard]] bool shows_caller(End least) const {
    return end >= least && was_called(return_address);
  }

  [[gnu::noinline]] Slot apply(Registers& frame) const {
    frame = registers;
    frame.return_to(return_address);
    return {pointer_to(slot)};
  }
};

// Ends the walk at a frame that shows no caller. If it never returns, it is the base of its stack.
// If its code could not be followed, that is safe only when it can hide no record.
Slot end_walk(Registers& frame, bool lost) {
  const Word slot = lost ? nearest_slot_above(frame.sp()) : 0;
#ifdef __ARM_EABI__
  const bool may_hide = slot != 0;
#else
  // A stack has no gap in it. A walk leaves it only from a signal handler's own stack.
  Word page = frame.sp();
  while (page < slot && is_readable(page)) page += page_bytes;
  const bool may_hide = (slot != 0 && page >= slot) || (lost && any_record() && on_signal_stack());
#endif
  if (may_hide) fatal("an unreadable frame may hide an exception; use -funwind-tables");
  frame.return_to(0);
  return {&frame.pc()};
}

#ifdef __linux__
bool has_unwind_entry(Word address) {
  Registers frame{};
  frame.return_to(address + 1);
  FrameDescription description;
  return describe(frame, description);
}

// The function that was called, or 0 if that was through a pointer or a PLT entry.
Word callee_of(Word return_address) {
  Path path{{}, 0, true};
  const Word start = path.registers.pc() = callee_before(real_return_address(return_address));
  if (!is_code(start) || !is_readable(start)) return 0;
  Flow flow = Flow::next;
  for (unsigned count = 0; count < 6 && flow == Flow::next; count++) flow = execute(path);
  return flow == Flow::jump && path.target == 0 ? 0 : start;
}

// Scans the stack for return addresses. One is the frame's own if the function that was called
// builds a frame which puts it just there. One from an unknown function may be, if it is near.
bool read_from_direct_call(const Registers& frame, Reading& found, bool& lost) {
  const Word sp = frame.sp();
  for (Word at = sp; at < sp + max_distance && is_loadable(at, at - 8); at += 8) {
    if (!is_code(strip(load(at))) || !was_called(load(at))) continue;
    const Word start = callee_of(load(at));
    lost |= start == 0 && at < sp + usual_frame_bytes;
    if (start == 0 || has_unwind_entry(start)) continue;
    found = Reading(frame, start);
    if (found.end >= End::lost && found.slot == at) return true;
  }
  return false;
}
#endif

#ifdef __x86_64__
// No instruction marks a prologue here, so each push may begin it. The first gives the largest
// frame.
bool read_from_prologue(const Registers& frame, Reading& found, bool& lost) {
  found.end = End::nowhere;
  for (Word start = prologue_before(frame.pc());
       frame.pc() - start < max_distance && !has_unwind_entry(start);
       start = prologue_before(start)) {
    const Reading each(frame, start);
    lost |= each.end == End::lost;
    // A path that is lost may be an earlier function's. Direct calls have been tried.
    const bool fits = each.end == End::goal ||
                      (each.shows_caller(End::lost) && callee_of(each.return_address) == 0);
    if (fits && (found.end == End::nowhere || each.slot > found.slot)) found = each;
  }
  return found.shows_caller(End::lost);
}
#elif defined(__aarch64__)
bool read_from_prologue(const Registers& frame, Reading& found, bool& lost) {
  found = Reading(frame, prologue_before(frame.pc()));
  lost |= found.end == End::lost && !is_faked(found.return_address);
  return found.shows_caller(End::call);
}
#endif

}  // namespace

Word Path::read(Word address) const {
  const bool in_frame = !builds && address - floor < max_frame_bytes;
  return in_frame && is_loadable(address, floor - 1) ? load(address) : 0;
}

#ifdef __ARM_EABI__
// The prologue comes first, since constants lie among the code after a call that never returns.
Slot step_opaque(Registers& frame) {
  const Reading built(frame, prologue_before(frame.pc()));
  const bool fits = built.end != End::nowhere && is_return_address(built.return_address);
  if (fits && built.end == End::goal) return built.apply(frame);
  const Reading left(frame);
  if (left.end == End::goal) return left.apply(frame);
  if (fits) return built.apply(frame);
  return end_walk(frame, left.end == End::lost || built.end == End::lost);
}
#else
Slot step_opaque(Registers& frame) {
  // A call through a bad pointer has faulted, so there is no code to read and no frame yet.
  if (frame.is_interrupted() && !is_code(frame.pc())) {
#ifdef __aarch64__
    const Word caller = strip(frame.columns[30]);
#else
    const Word caller = load(std::exchange(frame.sp(), frame.sp() + sizeof(Word)));
#endif
    frame.return_to(is_code(caller) ? caller : 0);
    return {};
  }
  const Reading left(frame);
  if (left.shows_caller(End::goal)) return left.apply(frame);
  Reading built = left;
  bool lost = left.end == End::lost;
  if (read_from_direct_call(frame, built, lost) || read_from_prologue(frame, built, lost)) {
    return built.apply(frame);
  }
  return end_walk(frame, lost && left.end != End::goal);
}
#endif

}  // namespace stowaway
