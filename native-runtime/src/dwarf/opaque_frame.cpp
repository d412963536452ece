// Finds the caller of a frame that has no unwind entry, on Linux.
#include <sys/auxv.h>

#include <utility>

#include "reading.h"
#include "walk.h"

namespace stowaway {

// The kernel is asked only about another page than that of the last address that was read.
bool is_loadable(Word address, Word last) {
  return address / page_bytes == last / page_bytes || is_readable(address);
}
bool is_fetchable(Word address, Word last) { return is_loadable(address, last); }

bool was_called(Word return_address) {
  const Word address = real_return_address(return_address);
  return is_readable(address) && is_loadable(address - 8, address) &&
         (follows_call(address) || is_signal_trampoline(address));
}
bool is_faked(Word return_address) { return return_address == 0 || is_code(strip(return_address)); }

namespace {

constexpr Word max_distance = 4096;  // Of a search through code or through the stack.

bool shows_caller(const Reading& reading, End least) {
  return reading.end >= least && was_called(reading.return_address);
}

// A stack has no gap in it. A walk leaves it only from a signal handler's own stack.
bool may_have_record_above(Word sp) {
  const Word slot = nearest_slot_above(sp);
  Word page = sp - sp % page_bytes;
  while (page <= slot && is_readable(page)) page += page_bytes;
  return (slot != 0 && page > slot) || (any_record() && on_signal_stack());
}

// GNU ld puts the program's cold code before its entry point. Nobody writes a base there.
bool is_cold(Word address) { return getauxval(AT_PHDR) < address && address < getauxval(AT_ENTRY); }

bool has_unwind_entry(Word address) {
  Registers frame{};
  frame.return_to(address + 1);
  FrameDescription description;
  return describe(frame, description);
}

// The function that was called, or 0 if that was through a pointer or a PLT entry.
Word callee_of(Word return_address) {
  Path path{};
  const Word start = path.registers.pc() = callee_before(real_return_address(return_address));
  if (!is_code(start) || !is_readable(start)) return 0;
  Flow flow = Flow::next;
  for (unsigned count = 0; count < 6 && flow == Flow::next; count++) flow = execute(path);
  return flow == Flow::jump && path.target == 0 ? 0 : start;
}

// Scans the stack for return addresses. One is the frame's own if the function that was called
// builds a frame which puts it just there. One from an unknown function may be.
bool read_from_direct_call(const Registers& frame, Reading& found, bool& lost) {
  const Word sp = frame.sp();
  for (Word at = sp; at < sp + max_distance && is_loadable(at, at - 8); at += 8) {
    if (!is_code(strip(load(at))) || !was_called(load(at))) continue;
    const Word start = callee_of(load(at));
    lost |= start == 0;
    if (start == 0 || has_unwind_entry(start)) continue;
    found = Reading(frame, start);
    if (found.slot != at) continue;
    if (found.end == End::goal) return true;
    lost |= found.end == End::lost;  // Or it is another function, whose return address is stale.
  }
  return false;
}

#ifdef __x86_64__
// A path that runs past a call can come to another function's cold part, which has no prologue.
// That cannot be so if a signal has stopped the function before it had a frame.
bool is_exact(const Reading& left) {
  return left.end == End::goal && (!left.passed_call || left.slot == left.floor);
}

// GCC can realign the stack, push a copy of the return address, and build the frame from there. It
// has the true CFA in r10 or r13, and then saves it among the registers.
void undo_realignment(Reading& found) {
  const Word top = found.slot + 8;
  if (top % 32 != 0) return;
  const auto consider = [&](Word cfa) {
    if (cfa > top && cfa - top <= max_distance && found.read(cfa - 8) == found.return_address) {
      found.slot = cfa - 8;
      found.registers.sp() = cfa;
    }
  };
  for (Word at = top - 24; at >= top - 64; at -= 8) consider(found.read(at));
  if (found.registers.is_interrupted()) {
    consider(found.registers.value(10));
    consider(found.registers.value(13));
  }
}

// No instruction marks a prologue here, so each push may begin it. The first gives the largest
// frame.
bool read_from_prologue(const Registers& frame, Word near, Reading& found, bool& lost) {
  found.end = End::nowhere;
  for (Word start = prologue_before(near); near - start < max_distance && !has_unwind_entry(start);
       start = prologue_before(start)) {
    const Reading each(frame, start);
    lost |= each.end == End::lost;
    if (each.end == End::goal && (found.end != End::goal || each.slot > found.slot)) found = each;
  }
  lost |= found.end == End::goal && !is_faked(found.return_address);
  return shows_caller(found, End::goal);
}
#elif defined(__aarch64__)
bool is_exact(const Reading& left) { return left.end == End::goal; }

bool read_from_prologue(const Registers& frame, Word near, Reading& found, bool& lost) {
  found = Reading(frame, prologue_before(near));
  lost |= found.end == End::lost && !is_faked(found.return_address);
  return shows_caller(found, End::call);
}
#endif

}  // namespace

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
  const bool called = left.end == End::goal && was_called(left.return_address);
  if (is_exact(left)) return called ? left.apply(frame) : end_walk(frame, false);
  const bool returns = left.end == End::goal;
  Reading built = left;
  bool lost = left.end >= End::lost;
  // A cold part lies far from its prologue, but may lead back there to return.
  if (read_from_direct_call(frame, built, lost) ||
      read_from_prologue(frame, frame.pc(), built, lost) ||
      (called && read_from_prologue(frame, left.registers.pc(), built, lost))) {
#ifdef __x86_64__
    undo_realignment(built);
#endif
    return built.apply(frame);
  }
  // A base has a faked return address, or else never returns and shows no caller.
  const bool faked = built.end == End::goal && is_faked(built.return_address);
  const bool is_base = returns ? faked && built.slot == left.slot : !lost && !is_cold(frame.pc());
  return end_walk(frame, !is_base && may_have_record_above(frame.sp()));
}

}  // namespace stowaway
