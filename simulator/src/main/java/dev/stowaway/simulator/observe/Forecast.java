package dev.stowaway.simulator.observe;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.event.UnwindEvent.Decision;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.lsda.CallSite;
import dev.stowaway.abi.lsda.Lsda;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.personality.FrameAction;
import dev.stowaway.unwinder.personality.Personality;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

/**
 * Where the tables say that an exception goes next. The observer listens at those landing pads, so
 * it needs no word from the runtime about where it lands.
 *
 * @param stops the frames at which it may land, innermost first; only the last is certain
 * @param passed the CFAs of the frames up to the last of those
 * @param terminates whether {@code std::terminate} must catch it before any landing
 * @param mayTerminate whether that is left to a table or a routine that only the guest has
 */
record Forecast(List<Stop> stops, List<Long> passed, boolean terminates, boolean mayTerminate) {
  /** A landing pad, with what is known of its purpose. */
  record Stop(GuestFrame frame, long landingPad, Optional<FrameAction> action) {}

  /** Makes forecasts from the running thread's place at the entry of an ABI function. */
  record Maker(
      Guest guest, ActiveFrames frames, Personality personality, LongUnaryOperator catchAllAt) {
    /** Takes whether a search phase comes first, which looks on past the first landing pad. */
    Forecast of(ThrownException exception, boolean searches) {
      List<Stop> stops = new ArrayList<>();
      List<Long> passed = new ArrayList<>();
      boolean found = false;
      boolean unsure = false;
      try {
        FrameCursor at = frames.walk(true);
        for (frames.toCaller(at); at.isDescribed(); frames.toCaller(at)) {
          FrameAction action = examine(at, exception);
          unsure |= action.guestRoutine() != 0 || at.hasPassedOpaque();
          if (action.decision() == Decision.TERMINATE) {
            CxxLibrary library = exception.library;
            boolean atOnce = !found || (library != null && library.terminatesInSearch());
            return new Forecast(stops, passed, atOnce && !unsure, atOnce);
          }
          if (!found) {
            passed.add(at.cfa());
            stopAt(at, action).ifPresent(stops::add);
            found = action.stopsUnwinding();
          }
          if (searches ? action.endsSearch() : found) {
            return new Forecast(stops, passed, false, unsure);
          }
        }
      } catch (StowawayException damaged) {
        unsure = true;
      }
      return new Forecast(stops, passed, !unsure, true);
    }

    private FrameAction examine(FrameCursor at, ThrownException exception) {
      long pad = catchAllAt.applyAsLong(at.pc());
      return pad != 0
          ? FrameAction.of(Decision.HANDLER, at.pc(), pad, 1)
          : personality.examine(at.description(), at.pc(), exception.type, exception.library);
    }

    private Optional<Stop> stopAt(FrameCursor at, FrameAction action) {
      if (action.stopsUnwinding()) {
        return Optional.of(new Stop(frames.frameAt(at), action.landingPad(), Optional.of(action)));
      }
      return action.guestRoutine() == 0
          ? Optional.empty()
          : Optional.of(new Stop(frames.frameAt(at), padOfOtherRoutine(at), Optional.empty()));
    }

    /** Most languages keep their call sites as C++ does. For the others this is 0. */
    private long padOfOtherRoutine(FrameCursor at) {
      try {
        return at.description().lsda().isEmpty()
            ? 0
            : Lsda.read(guest.memory(), guest.isa(), at.description())
                .callSite(at.pc())
                .map(CallSite::landingPad)
                .orElse(0L);
      } catch (StowawayException otherFormat) {
        return 0;
      }
    }
  }
}
