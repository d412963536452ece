#include "two_phase_unwind.h"

#include "context.h"
#include "exception_state.h"

namespace stowaway {

#ifdef __ARM_EABI__
// Set by the first forced unwind, so that other firmware links none of that code.
inline _Unwind_Reason_Code (*go_on_forcing)(TwoPhaseUnwind& unwind);
#endif

// A step may have ended at a record. On Cortex-M a stub has no entry, which is a cheaper sign.
STOWAWAY_INLINE bool TwoPhaseUnwind::describe_frame() {
#ifdef __ARM_EABI__
  while (!describe(frame_, description_)) {
    if (!is_stub(frame_.pc())) return false;
    frame_.pc() = real_return_address(frame_.pc());
  }
  return true;
#else
  if (is_stub(frame_.pc())) frame_.return_to(real_return_address(frame_.pc()));
  return describe(frame_, description_);
#endif
}

// C++ frames are read here, with no context and no call of __gxx_personality_v0.
STOWAWAY_INLINE FrameAction::Kind TwoPhaseUnwind::ask_frame() {
  if (description_.personality == 0) return FrameAction::pass;
  if (description_.personality != address_of(&__gxx_personality_v0)) return FrameAction::foreign;
  if (description_.lsda == 0) return FrameAction::pass;
  return frame_action(description_.lsda, description_.function_start, frame_.call_address(),
                      exception_, action_);
}

// Moves up to the first frame, from this one on, that may have something to do.
[[gnu::noinline]] FrameAction::Kind TwoPhaseUnwind::next_action(Purpose purpose) {
  for (; describe_frame(); step(frame_, description_, purpose)) {
    const FrameAction::Kind kind = ask_frame();
    if (kind != FrameAction::pass) return kind;
  }
  return FrameAction::end_of_stack;
}

[[gnu::noinline]] _Unwind_Reason_Code TwoPhaseUnwind::search_foreign() {
  const _Unwind_Reason_Code code =
      _Unwind_Context(frame_, description_).call_personality(_UA_SEARCH_PHASE, exception_);
  if (code == _URC_HANDLER_FOUND) foreign_handler_sp(exception_) = frame_.sp();
  return code;
}

bool TwoPhaseUnwind::search_from(FrameAction::Kind kind) {
  for (; kind == FrameAction::cleanup || kind == FrameAction::foreign;
       kind = next_action(Purpose::look)) {
    if (kind == FrameAction::foreign) {
      const _Unwind_Reason_Code code = search_foreign();
      if (code != _URC_CONTINUE_UNWIND) return code == _URC_HANDLER_FOUND;
    }
    step(frame_, description_, Purpose::look);
  }
  return kind != FrameAction::end_of_stack;
}

bool TwoPhaseUnwind::search() { return search_from(next_action(Purpose::look)); }

[[gnu::noinline]] bool TwoPhaseUnwind::search_ahead(FrameAction::Kind kind) {
  TwoPhaseUnwind ahead(frame_, exception_, nullptr);
  ahead.description_ = description_;
  return ahead.search_from(kind);
}

// The phases share their walk up to the first landing pad, so most frames are read only once.
void TwoPhaseUnwind::throw_exception() {
  // The search may call the program's own type_info, which must see the exception in flight.
  stash(*record_, Slot{&entry_.pc()});
  refresh_globals(entry_);
  const FrameAction::Kind first = next_action(Purpose::unwind);
  const bool found = first == FrameAction::handler || search_ahead(first);
  unlink(*record_, entry_.pc());
  if (found) {
    carry_out(first);
    clean_up();
  }
  terminate(false);
}

_Unwind_Reason_Code TwoPhaseUnwind::clean_up() {
#ifdef __ARM_EABI__
  if (stop_function(exception_) != 0) return go_on_forcing(*this);
#else
  if (stop_function(exception_) != 0) return force();
#endif
  for (;;) {
    const FrameAction::Kind kind = next_action(Purpose::unwind);
    if (kind == FrameAction::end_of_stack) return phase2_error;
    carry_out(kind);
  }
}

[[gnu::noinline]] _Unwind_Reason_Code TwoPhaseUnwind::force() {
#ifdef __ARM_EABI__
  go_on_forcing = [](TwoPhaseUnwind& unwind) { return unwind.force(); };
#endif
  // The stop function ends the unwind with longjmp, which would lose a record.
  if (record_ != nullptr) {
    counted_ = record_->state == RecordState::counted;
    free_record(*record_);
  }
  record_ = nullptr;
  for (;;) {
    const bool described = describe_frame();
    if (!described) description_ = {};
    const int actions = _UA_CLEANUP_PHASE | _UA_FORCE_UNWIND | (described ? 0 : _UA_END_OF_STACK);
    _Unwind_Context context(frame_, description_);
    const auto stop = reinterpret_cast<_Unwind_Stop_Fn>(stop_function(exception_));
    if (stop(1, actions, exception_->exception_class, exception_, &context,
             pointer_to<void>(stop_argument(exception_))) != _URC_NO_REASON) {
      return phase2_error;
    }
    if (!described) return _URC_END_OF_STACK;
    carry_out(ask_frame());
  }
}

void TwoPhaseUnwind::resume() {
  record_ = restore_after_cleanup(frame_, exception_);
  if (record_ != nullptr) exception_ = record_->exception;
  if (exception_ == nullptr) fatal("no exception to resume");
  clean_up();
  terminate(false);
}

#ifdef __linux__
void TwoPhaseUnwind::take_over(const Registers& frame) {
  frame_ = frame;
  if (describe_frame()) carry_out(ask_frame());
  terminate(false);
}
#endif

// Enters the frame's landing pad, or else moves to its caller.
void TwoPhaseUnwind::carry_out(FrameAction::Kind kind) {
  if (kind == FrameAction::cleanup || kind == FrameAction::handler) land(address_of(exception_));
  if (kind == FrameAction::terminate) terminate(true);
  if (kind == FrameAction::foreign) carry_out_foreign();
  step(frame_, description_, Purpose::unwind);
}

[[gnu::noinline]] void TwoPhaseUnwind::carry_out_foreign() {
  const bool forced = stop_function(exception_) != 0;
  const bool is_handler = !forced && foreign_handler_sp(exception_) == frame_.sp();
  const int actions =
      _UA_CLEANUP_PHASE | (forced ? _UA_FORCE_UNWIND : 0) | (is_handler ? _UA_HANDLER_FRAME : 0);
  _Unwind_Context context(frame_, description_);
  const _Unwind_Reason_Code code = context.call_personality(actions, exception_);
  if (code == _URC_CONTINUE_UNWIND) return;
  if (code != _URC_INSTALL_CONTEXT) terminate(false);
  action_ = {_Unwind_GetIP(&context), static_cast<int>(context.landing_value(1)), nullptr};
  if (!forced && foreign_handler_sp(exception_) == 0) land(context.landing_value(0));

  // No C++ handler will end this flight, and nothing would tell us when the other language does.
  if (record_ != nullptr) free_record(*record_);
  Registers caller = frame_;
  frame_.enter(action_.landing_pad, step(caller, description_, Purpose::look));
  stowaway_install(context.landing_value(0), context.landing_value(1), frame_);
}

Record& TwoPhaseUnwind::new_record() {
  const bool counted = counted_ || cxx_header(exception_) != nullptr;
  return create_record(exception_, counted ? RecordState::counted : RecordState::unwinding);
}

[[gnu::noinline]] void TwoPhaseUnwind::land(Word first_value) {
  Record& record = record_ != nullptr ? *record_ : new_record();
  record.caught_as = action_.caught_as;
  record.selector = static_cast<std::int16_t>(action_.selector);
  frame_.enter(action_.landing_pad, stash_in_frame(record, frame_, description_));
  stowaway_install(first_value, action_.selector, frame_);
}

// The exception counts as caught while the terminate handler runs ([except.handle]/7).
void TwoPhaseUnwind::terminate(bool as_at_throw) {
  Record& record = record_ != nullptr ? *record_ : new_record();
  store_relaxed(record.state, RecordState::caught);
  stash(record, Slot{&entry_.pc()});
  refresh_globals(entry_);
  if (as_at_throw) terminate_as_at_throw(exception_);
  std::terminate();
}

}  // namespace stowaway
