package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.event.UnwindEvent.Decision;
import dev.stowaway.abi.event.UnwindEvent.Landing;
import dev.stowaway.abi.event.UnwindEvent.SearchFrame;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.unwinder.frames.Finding;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.Personality;
import dev.stowaway.unwinder.scheme.Field;

/**
 * An exception on its way up the stack, in the two phases of the Itanium C++ ABI (exception
 * handling, section 1.3).
 *
 * @param thrown its type, in the terms of {@link Personality}
 */
record Flight(Call call, ExceptionHeader header, long thrown) {
  private static final Finding NOTHING = Finding.of(Decision.NO_TABLE, 0, 0, 0);

  static Flight of(Call call, long exception) {
    ExceptionHeader header = call.header(exception);
    return new Flight(call, header, header.thrownType());
  }

  /** Runs both phases as C++ does: with no handler, it terminates with the stack still whole. */
  void raise(long record) {
    if (thrown == Personality.FORCED) {
      ForcedUnwind.resume(this, record);
      return;
    }
    Search search = search();
    Decision found = search.finding().decision();
    if (!search.succeeded()) {
      Termination.with(call, record, TerminateReason.NO_HANDLER);
    } else if (found == Decision.TERMINATE && call.linkage.library().terminatesInSearch()) {
      Termination.with(call, record, TerminateReason.NOEXCEPT);
    } else {
      unwind(search, record);
    }
  }

  /**
   * Where phase 1 ended.
   *
   * @param direct whether no frame on the way has anything to clean up or a record to abandon
   */
  record Search(FrameCursor frame, Finding finding, boolean direct) {
    boolean succeeded() {
      return finding.endsSearch();
    }
  }

  /** Phase 1, which changes nothing. */
  Search search() {
    FrameCursor frame = call.callingFrame();
    boolean direct = true;
    while (frame.isDescribed()) {
      Finding finding = examine(frame);
      if (call.listening()) {
        report(frame, finding);
      }
      if (finding.endsSearch()) {
        return new Search(frame, finding, direct);
      }
      direct &= !finding.stopsUnwinding() && !holdsRecord(frame.slot());
      call.toCaller(frame);
    }
    return new Search(frame, NOTHING, false);
  }

  private void report(FrameCursor frame, Finding finding) {
    call.report(
        new SearchFrame(
            header.address(),
            frame.pc(),
            frame.cfa(),
            finding.decision(),
            finding.callSite(),
            finding.landingPad(),
            finding.selector(),
            finding.catchType()));
  }

  /** Phase 2 after a search, which need not walk again if there is nothing to do on the way. */
  void unwind(Search search, long record) {
    if (search.direct()) {
      stopAt(search.frame(), search.finding(), record);
    } else {
      unwind(record);
    }
  }

  /** Phase 2, as far as the next landing pad. */
  void unwind(long record) {
    for (FrameCursor frame = call.callingFrame(); frame.isDescribed(); leave(frame)) {
      Finding finding = examine(frame);
      if (finding.stopsUnwinding()) {
        stopAt(frame, finding, record);
        return;
      }
    }
    Termination.with(call, record, TerminateReason.NO_HANDLER);
  }

  Finding examine(FrameCursor frame) {
    RuntimeCode own = call.installation.code();
    if (!own.contains(frame.pc())) {
      return frame.examine(thrown);
    }
    return own.placeAt(frame.pc())
        .flatMap(place -> place.catchAll)
        .map(pad -> call.guest.isa().instructionAddress(own.addressOf(pad)))
        .map(pad -> Finding.of(Decision.HANDLER, frame.pc(), pad, 1))
        .orElse(NOTHING);
  }

  /** Moves past a frame for good. A record that is still in its slot will never be ended. */
  void leave(FrameCursor frame) {
    long slot = frame.slot();
    long pc = frame.pc();
    call.toCaller(frame);
    if (holdsRecord(slot)) {
      long value = call.port.load(slot);
      long record = call.port.strip(value);
      if (call.records.isLive(record) && call.port.load(record, Field.SLOT) == slot) {
        call.records.abandon(value, pc);
      }
    }
  }

  /** The scheme has paid for reading this slot already, so this look does not go by the port. */
  private boolean holdsRecord(long slot) {
    MeteredPort port = call.port;
    return slot != 0 && port.isInArena(port.strip(call.guest.memory().read(slot, port.wordSize())));
  }

  void stopAt(FrameCursor frame, Finding finding, long record) {
    if (finding.decision() == Decision.TERMINATE) {
      Termination.with(call, record, TerminateReason.NOEXCEPT);
      return;
    }
    if (finding.decision() == Decision.HANDLER) {
      call.records.setCaughtAs(record, adjust(finding));
    } else if (finding.decision() == Decision.UNEXPECTED) {
      call.records.setCaughtAs(record, frame.pc());
    }
    call.observers.meter().stashes++;
    call.records.stash(frame, record);
    frame.land(finding.landingPad(), header.address(), finding.selector());
    if (call.listening()) {
      call.report(
          new Landing(
              header.address(),
              record,
              frame.pc(),
              frame.cfa(),
              finding.landingPad(),
              finding.selector()));
    }
  }

  private long adjust(Finding finding) {
    if (thrown == Personality.FOREIGN || thrown == Personality.FORCED) {
      return 0;
    }
    long nullMembers = call.installation.arena().nullMembers();
    long adjusted =
        finding.adjustment().isEmpty()
            ? header.object()
            : finding
                .adjustment()
                .get()
                .apply(call.guest.memory(), call.guest.isa(), header.object(), nullMembers);
    header.setAdjustedPointer(adjusted);
    return adjusted;
  }

  String typeName() {
    return call.personality().nameOf(thrown);
  }
}
