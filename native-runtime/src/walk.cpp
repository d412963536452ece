#include "walk.h"

[[gnu::noinline]] bool stowaway::Walk::to_caller() {
  frame_.pc() = real_return_address(frame_.pc());
  if (frame_.pc() == 0 && !frame_.is_interrupted()) return false;
  FrameDescription description;
  const bool described = describe(frame_, description);
  const bool by_signal = frame_.is_interrupted() || (described && description.is_signal_frame());
  // Past a faked return address lies another stack, whose records are not ours.
  if (!at_entry_ && !by_signal && !follows_call(frame_.pc())) return false;
  at_entry_ = false;
  slot_ = described ? step(frame_, description, Purpose::look) : step_opaque(frame_);
  return frame_.pc() != 0 || frame_.is_interrupted();
}

[[gnu::noinline]] stowaway::Record* stowaway::Walk::next_record() {
  link_ = link_ == nullptr ? &slot() : &record_of_stub(*link_).displaced;
  for (; !is_stub(*link_); link_ = &slot()) {
    if (!to_caller()) return nullptr;
  }
  return &record_of_stub(*link_);
}
