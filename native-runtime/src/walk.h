// Visits the return-address slots of a stack, from an entry point's own to the base.
#pragma once

#include "frame.h"
#include "record.h"

namespace stowaway {

STOWAWAY_INLINE Word real_return_address(Word value) {
  return is_stub(value) ? record_of_stub(value).return_address : strip(value);
}

class Walk {
 public:
  explicit Walk(Registers& entry) : frame_(entry), slot_{&entry.pc()} {}

  // A signal can catch a return address in a register. The walk's own copy then stands for the
  // slot.
  Word& slot() { return slot_.address != nullptr ? *slot_.address : frame_.pc(); }
  [[nodiscard]] const Slot& place() const { return slot_; }

  // The frame that the slot returns to.
  [[nodiscard]] const Registers& frame() const { return frame_; }

  // Returns false at the base.
  bool to_caller();

  // The next record, newest first, or null. The link to it is a slot, or a displaced word.
  Record* next_record();
  Word& link() { return *link_; }

 private:
  Word* link_ = nullptr;
  Registers frame_;
  Slot slot_;
  bool at_entry_ = true;
};

}  // namespace stowaway
