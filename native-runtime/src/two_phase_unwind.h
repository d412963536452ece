// The search phase and the cleanup phase (Itanium C++ ABI, exception handling, section 1.2).
#pragma once

#include "personality.h"
#include "ra_slot.h"

namespace stowaway {

class TwoPhaseUnwind {
 public:
  // Begins at the entry point's caller. If there is no record, a landing makes one.
  STOWAWAY_INLINE TwoPhaseUnwind(Registers& entry, _Unwind_Exception* exception, Record* record)
      : entry_(entry), exception_(exception), record_(record) {
    frame_ = entry;
  }

  // Both phases. With no handler, it terminates.
  [[noreturn]] void throw_exception();

  // The search phase alone: whether there is a handler.
  bool search();

  // The cleanup phase. It returns only if it fails, or if a forced unwind comes to the base.
  _Unwind_Reason_Code clean_up();

  // The same for an exception with a stop function.
  _Unwind_Reason_Code force();

  // Leaves the frame whose cleanup has just ended, and goes on. The exception may be null.
  [[noreturn]] void resume();

  // Goes on at a frame that another unwinder has come to.
  [[noreturn]] void take_over(const Registers& frame);

 private:
  bool describe_frame();
  FrameAction::Kind ask_frame();
  FrameAction::Kind next_action(Purpose purpose);
  _Unwind_Reason_Code search_foreign();
  bool search_from(FrameAction::Kind kind);
  bool search_ahead(FrameAction::Kind kind);
  void carry_out(FrameAction::Kind kind);
  void carry_out_foreign();
  Record& new_record();
  [[noreturn]] void land(Word first_value);
  [[noreturn]] void terminate(bool as_at_throw);

  Registers& entry_;
  _Unwind_Exception* exception_;
  Record* record_;
  bool counted_ = false;  // Whether a record that a forced unwind has freed was counted.
  Registers frame_;
  FrameDescription description_;
  FrameAction action_;
};

}  // namespace stowaway
