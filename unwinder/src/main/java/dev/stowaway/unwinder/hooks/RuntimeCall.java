package dev.stowaway.unwinder.hooks;

import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Walks;
import dev.stowaway.unwinder.cxa.Catching;
import dev.stowaway.unwinder.cxa.CxxRuntime;
import dev.stowaway.unwinder.cxa.ExceptionState;
import dev.stowaway.unwinder.cxa.GlobalsBlock;
import dev.stowaway.unwinder.cxa.Queries;
import dev.stowaway.unwinder.cxa.Releasing;
import dev.stowaway.unwinder.cxa.Termination;
import dev.stowaway.unwinder.cxa.Throwing;
import dev.stowaway.unwinder.cxa.Unexpected;
import dev.stowaway.unwinder.cxa.WrittenStates;
import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.UnwindTables;
import dev.stowaway.unwinder.record.Arena;
import dev.stowaway.unwinder.record.MeteredPort;
import dev.stowaway.unwinder.record.Observers;
import dev.stowaway.unwinder.record.Records;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;
import dev.stowaway.unwinder.unwind.Backtrace;
import dev.stowaway.unwinder.unwind.ContextAccessors;
import dev.stowaway.unwinder.unwind.FrameUnwinder;
import dev.stowaway.unwinder.unwind.Raising;
import dev.stowaway.unwinder.unwind.TwoPhaseUnwind;
import dev.stowaway.unwinder.unwind.VirtualRegisterSet;
import java.util.function.Supplier;

/**
 * One trip from the guest into the runtime. It makes the parts that do the work, and gives each
 * only what it needs. Nothing in it outlives the trip.
 */
final class RuntimeCall {
  private final LinkedCode linked;
  private final CallFrame frame;
  private final Records records;
  private final Walks walks;
  private final long entry;

  /** Takes whether the thread is in a frame already, rather than at a function's entry. */
  RuntimeCall(LinkedCode linked, Scheme scheme, Observers observers, Cost cost, boolean inFrame) {
    this.linked = linked;
    UnwindTables tables = linked.tables();
    Arena arena = linked.hooks().arena();
    entry = tables.guest().registers().pc();
    frame = new CallFrame(tables.guest(), linked.hooks().code(), inFrame);
    Supplier<FrameCursor> searches =
        () -> {
          FrameCursor start = Walks.ownFrame(tables, frame, cost);
          return scheme.uses(Repair.SCAN_STACK) ? start.readingCode(arena::isRecord) : start;
        };
    MeteredPort port = new MeteredPort(tables, arena, observers, cost, searches);
    records = new Records(port, scheme, observers, frame::site);
    walks = new Walks(tables, frame, records, cost);
  }

  CallFrame frame() {
    return frame;
  }

  Records records() {
    return records;
  }

  CodeMap code() {
    return linked.tables().code();
  }

  /** The copy of the C++ library that the guest has called. */
  CxxRuntime runtime() {
    return linked.runtimes().at(entry);
  }

  /** For the entry points whose argument is any language's exception. */
  Raising raisingArgument() {
    linked
        .runtimes()
        .requireKnown(records.header(frame.argument(0)), () -> code().nameAt(frame.site()));
    return raising();
  }

  Raising raising() {
    return raising(termination());
  }

  private Raising raising(Termination termination) {
    FrameUnwinder frames =
        new FrameUnwinder(frame, walks, records, linked.personality(), termination);
    return new Raising(frame, records, new TwoPhaseUnwind(frame, walks, records, frames));
  }

  Backtrace backtrace() {
    return new Backtrace(frame, walks, records);
  }

  ContextAccessors context() {
    return new ContextAccessors(frame, walks);
  }

  VirtualRegisterSet virtualRegisters() {
    return new VirtualRegisterSet(frame, walks);
  }

  Throwing throwing() {
    Termination termination = termination();
    return new Throwing(frame, state(), termination.runtime(), raising(termination), termination);
  }

  Catching catching() {
    return new Catching(frame, walks, state(), releasing());
  }

  Releasing releasing() {
    return new Releasing(frame, records, linked.runtimes());
  }

  Queries queries() {
    return new Queries(frame, state(), runtime());
  }

  GlobalsBlock globals() {
    return new GlobalsBlock(frame, queries());
  }

  void getGlobals() {
    globals().getGlobals(linked.tables().guest(), linked.hooks().globalsHandler());
  }

  Termination termination() {
    return new Termination(frame, walks, catching(), linked.runtimes(), runtime());
  }

  Unexpected unexpected() {
    return new Unexpected(frame, linked.personality(), termination());
  }

  private ExceptionState state() {
    return new ExceptionState(records, new WrittenStates(records));
  }
}
