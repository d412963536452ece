package dev.stowaway.simulator.observe;

import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.event.UnwindEvent.Origin;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.unwinder.frames.StackInspector;
import dev.stowaway.unwinder.frames.UnwindTables;
import dev.stowaway.unwinder.personality.Personality;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches a runtime from outside: the calls of the ABI's functions, also under their {@code
 * __wrap_} names, their returns, landing pads and the destructors of exceptions. From those and the
 * program's tables it knows what each stack is handling and unwinding. It takes nothing on trust
 * from the runtime, which may be in Java or in the guest, and it does not change the run.
 */
public final class AbiObserver {
  private static final Set<AbiFunction> OBSERVED =
      EnumSet.of(
          AbiFunction.RAISE_EXCEPTION,
          AbiFunction.RESUME,
          AbiFunction.RESUME_OR_RETHROW,
          AbiFunction.FORCED_UNWIND,
          AbiFunction.DELETE_EXCEPTION,
          AbiFunction.ALLOCATE_EXCEPTION,
          AbiFunction.FREE_EXCEPTION,
          AbiFunction.INIT_PRIMARY_EXCEPTION,
          AbiFunction.THROW,
          AbiFunction.RETHROW,
          AbiFunction.END_CLEANUP,
          AbiFunction.BEGIN_CATCH,
          AbiFunction.END_CATCH,
          AbiFunction.CURRENT_EXCEPTION_TYPE,
          AbiFunction.GET_GLOBALS,
          AbiFunction.CALL_UNEXPECTED,
          AbiFunction.CALL_TERMINATE,
          AbiFunction.TERMINATE,
          AbiFunction.RUN_TERMINATE_HANDLER,
          AbiFunction.CURRENT_EXCEPTION,
          AbiFunction.RETHROW_EXCEPTION,
          AbiFunction.UNCAUGHT_EXCEPTION,
          AbiFunction.UNCAUGHT_EXCEPTIONS,
          AbiFunction.CURRENT_PRIMARY_EXCEPTION,
          AbiFunction.RETHROW_PRIMARY_EXCEPTION,
          AbiFunction.CXA_UNCAUGHT_EXCEPTION,
          AbiFunction.CXA_UNCAUGHT_EXCEPTIONS);

  private final Guest guest;
  private final StackInspector inspector;
  private final LongUnaryOperator catchAllAt;
  private final boolean blockIsMemory;
  private final Listeners listeners = new Listeners(new ArrayList<>());
  private final ThrownExceptions exceptions;
  private final AbiCalls calls;
  private final ActiveFrames frames;
  private final Propagations propagations;
  private final GlobalsWrites writes;
  private final Handlers handlers;
  private @Nullable UnwindTables tables;
  private Forecast.@Nullable Maker forecasts;

  /**
   * Starts to watch.
   *
   * @param catchAllAt for a runtime in Java, the landing pads of its own frames, which have no
   *     exception table in the guest
   */
  public AbiObserver(
      Guest guest, StackInspector inspector, Optional<LongUnaryOperator> catchAllAt) {
    this.guest = guest;
    this.inspector = inspector;
    this.catchAllAt = catchAllAt.orElse(pc -> 0);
    blockIsMemory = catchAllAt.isEmpty();
    exceptions = new ThrownExceptions(guest, this::destructorCalled);
    calls = new AbiCalls(guest, listeners);
    frames = new ActiveFrames(guest, this::tables, calls);
    propagations = new Propagations(guest, exceptions, calls, frames, this::forecasts, listeners);
    writes = new GlobalsWrites(guest);
    handlers =
        new Handlers(
            guest, exceptions, calls, frames, propagations, writes, listeners, !blockIsMemory);
    listen(
        new AbiListener() {
          @Override
          public void left(AbiCall call) {
            if (call.state != null) {
              writes.runtimeLeaves();
            }
          }
        });
    guest.onLoad(this::observe);
  }

  public void listen(AbiListener listener) {
    listeners.all().add(listener);
  }

  public ThrownExceptions exceptions() {
    return exceptions;
  }

  /** How many frames the observer has passed, to foresee landings. */
  public long framesWalked() {
    return frames.framesWalked();
  }

  /** Whether any stack has a handler running or an exception in flight. */
  public boolean isAnythingActive() {
    return !frames.isEmpty();
  }

  /** The innermost frames of a thread, with their true return addresses. */
  public List<GuestFrame> framesOf(Registers registers, int limit) {
    return frames.framesOf(registers, limit);
  }

  /** The cleanups and handlers of every stack, oldest first. */
  public List<Activation> activations() {
    return frames.all();
  }

  /**
   * The true return addresses of those frames whose slots a runtime has borrowed, by slot.
   *
   * @param words reads memory without a fault, since an abandoned stack may be unmapped
   */
  public Map<Long, Long> borrowedSlots(LongUnaryOperator words) {
    return frames.borrowedSlots(words);
  }

  /** The innermost call in which the running code stands. */
  public Optional<AbiCall> enclosingCall() {
    return calls.around(guest.registers().get(guest.isa().registers().stackPointer()));
  }

  /** The last call that the running thread has begun and not ended. */
  public Optional<AbiCall> latestCall() {
    List<AbiCall> pending = calls.ofThread();
    return pending.isEmpty() ? Optional.empty() : Optional.of(pending.get(pending.size() - 1));
  }

  /** What is active for the running code, wherever it stands. */
  public StackState stateHere() {
    return frames.state(false);
  }

  /** The running code has stored into a block of {@code __cxa_get_globals} that is no memory. */
  public void wroteGlobals(long current, long uncaught) {
    writes.wrote(stateHere(), current, uncaught);
  }

  /** Whether a runtime may give an exception, or 0, as the current one. */
  public boolean mayBeCurrent(long exception, StackState state) {
    boolean sameAsOutside =
        state.handler().filter(each -> !each.outer.interrupted().isEmpty()).isEmpty();
    return exception == state.current()
        || state
            .active()
            .findFirst()
            .filter(each -> each.mayTerminate && each.exception.address == exception)
            .isPresent()
        || (sameAsOutside
            && state.interrupted().stream().anyMatch(call -> call.currentBefore == exception))
        || writes.in(state).filter(written -> written.current() == exception).isPresent();
  }

  /** Whether the program has overwritten what the language says of a stack. */
  public boolean wasWritten(StackState state) {
    return writes.in(state).isPresent();
  }

  /** Whether a runtime may give a number as the count of exceptions in flight. */
  public boolean mayBeCount(long count, StackState state) {
    long inFlight = state.uncaught();
    // An interrupted call may have taken effect or not, and libstdc++ counts a foreign rethrow.
    long slack = state.interrupted().isEmpty() ? 0 : 1;
    long least = inFlight - slack - state.unwinding().filter(each -> each.mayTerminate).count();
    return (count >= Math.max(least, 0) && count <= state.unwinding().count() + slack)
        || writes.in(state).filter(written -> written.explains(inFlight, count)).isPresent();
  }

  private void observe(LoadedObject object) {
    Set<Long> seen = new HashSet<>();
    for (AbiFunction function : OBSERVED) {
      for (String name : function.symbols()) {
        Stream.of("__wrap_" + name, name)
            .flatMap(each -> object.symbol(each).stream())
            .filter(symbol -> seen.add(symbol.address()))
            .forEach(symbol -> guest.listenAt(symbol.address(), () -> enter(function)));
      }
    }
  }

  private void enter(AbiFunction function) {
    FunctionEntry entry = new FunctionEntry(guest);
    long cfa = entry.cfa();
    Optional<AbiCall> outer = calls.around(cfa);
    if (outer.isPresent() && isInnerCall(function, outer.get(), entry)) {
      return;
    }
    AbiCall call =
        new AbiCall(
            function,
            guest.registers().pc(),
            guest.context(),
            cfa,
            entry.returnAddress(),
            frames.nextSequence());
    if (needsState(function)) {
      // A call that longjmp has left is still known when the program makes another in its place.
      calls.withFrame(cfa).stream().filter(old -> old.function == function).forEach(calls::end);
      call.returnAddress = frames.returnAddress(frames.walk(true));
      call.state = frames.state(true);
      call.currentBefore = call.state().current();
      if (outer.isEmpty()) {
        writes.runtimeEnters(call.state(), pointer -> exceptionInBlock(call, pointer));
      }
    }
    calls.begin(call);
    follow(call, entry);
  }

  private static boolean needsState(AbiFunction function) {
    return switch (function) {
      case ALLOCATE_EXCEPTION, FREE_EXCEPTION, INIT_PRIMARY_EXCEPTION, GET_GLOBALS -> false;
      default -> true;
    };
  }

  /** Takes what can be learnt from a call that the runtime makes to itself, if this is one. */
  private boolean isInnerCall(AbiFunction function, AbiCall outer, FunctionEntry entry) {
    if (outer.function == function && outer.entry != guest.registers().pc() && !outer.forwarded) {
      outer.forwarded = true;
      return true;
    }
    return switch (function) {
      case RAISE_EXCEPTION, RESUME, RESUME_OR_RETHROW -> {
        long handle = entry.argument(0);
        boolean handsOn =
            outer.unwinds()
                && outer.function != function
                && (!outer.identified
                    || outer.propagation().filter(each -> each.handle == handle).isPresent());
        if (handsOn) {
          propagations.identify(outer, handle, true);
        }
        yield handsOn;
      }
      case GET_GLOBALS -> true;
      case INIT_PRIMARY_EXCEPTION -> outer.function == AbiFunction.THROW;
      case DELETE_EXCEPTION -> outer.function == AbiFunction.END_CATCH;
      case RUN_TERMINATE_HANDLER -> outer.function == AbiFunction.TERMINATE;
      case CURRENT_PRIMARY_EXCEPTION -> outer.function == AbiFunction.CURRENT_EXCEPTION;
      case CXA_UNCAUGHT_EXCEPTION, CXA_UNCAUGHT_EXCEPTIONS ->
          outer.function == AbiFunction.UNCAUGHT_EXCEPTION
              || outer.function == AbiFunction.UNCAUGHT_EXCEPTIONS;
      default -> false;
    };
  }

  private void follow(AbiCall call, FunctionEntry entry) {
    long first = entry.argument(0);
    switch (call.function) {
      case ALLOCATE_EXCEPTION ->
          calls.onReturn(call, () -> exceptions.allocated(handlers.result()));
      case FREE_EXCEPTION -> {
        handlers.free(first);
        calls.onReturn(call, () -> {});
      }
      case INIT_PRIMARY_EXCEPTION -> {
        made(call, entry).shared = true;
        calls.end(call);
      }
      case THROW -> propagations.throwNew(call, made(call, entry), Origin.CXX);
      case RETHROW -> propagations.rethrow(call);
      case RETHROW_EXCEPTION -> rethrowHeld(call, word(first));
      case RETHROW_PRIMARY_EXCEPTION -> rethrowHeld(call, first);
      case RAISE_EXCEPTION, RESUME_OR_RETHROW, FORCED_UNWIND -> raise(call, first);
      case RESUME -> propagations.resume(call, first, false);
      case END_CLEANUP -> propagations.resume(call, 0, false);
      case BEGIN_CATCH, CALL_UNEXPECTED -> handlers.begin(call, first);
      case END_CATCH -> handlers.end(call);
      case DELETE_EXCEPTION -> {
        handlers.delete(call, first);
        calls.end(call);
      }
      case CALL_TERMINATE, TERMINATE, RUN_TERMINATE_HANDLER -> terminate(call, first);
      case CURRENT_EXCEPTION -> {
        long result = guest.registers().get(guest.isa().calls().indirectResult());
        handlers.askObject(call, () -> word(result));
      }
      case CURRENT_PRIMARY_EXCEPTION -> handlers.askObject(call, handlers::result);
      case CURRENT_EXCEPTION_TYPE -> handlers.askType(call);
      case UNCAUGHT_EXCEPTION, CXA_UNCAUGHT_EXCEPTION -> handlers.askCount(call, true);
      case UNCAUGHT_EXCEPTIONS, CXA_UNCAUGHT_EXCEPTIONS -> handlers.askCount(call, false);
      case GET_GLOBALS -> calls.onReturn(call, this::gotGlobals);
      default -> throw new IllegalArgumentException(call.function + " is not observed");
    }
  }

  private ThrownException made(AbiCall call, FunctionEntry entry) {
    long object = entry.argument(0);
    return exceptions.made(object, entry.argument(1), entry.argument(2), library(call));
  }

  private void rethrowHeld(AbiCall call, long object) {
    if (object == 0) {
      calls.end(call);
    } else {
      propagations.rethrowHeld(call, exceptions.heldAt(object, library(call)));
    }
  }

  /** These three return if no frame takes the exception. */
  private void raise(AbiCall call, long handle) {
    Optional<ThrownException> known = propagations.named(handle).filter(ThrownException::isInUse);
    if (known.isPresent() && call.function != AbiFunction.FORCED_UNWIND) {
      propagations.resume(call, handle, true);
    } else {
      boolean forced = call.function == AbiFunction.FORCED_UNWIND;
      ThrownException exception =
          exceptions.foreign(handle, forced ? Personality.FORCED : Personality.FOREIGN);
      propagations.throwNew(call, exception, forced ? Origin.FORCED : Origin.FOREIGN);
      call.propagation().ifPresent(propagation -> propagations.name(propagation, handle));
    }
    calls.onReturn(
        call,
        () -> call.propagation().filter(propagation -> !propagation.caught).ifPresent(frames::end));
  }

  private void terminate(AbiCall call, long handle) {
    if (call.function == AbiFunction.CALL_TERMINATE && handle != 0) {
      handlers.begin(call, handle);
      return;
    }
    calls.ofThread().stream()
        .filter(
            each ->
                each.function == AbiFunction.RETHROW
                    && !each.identified
                    && calls.isNear(each, call))
        .findFirst()
        .ifPresent(rethrow -> propagations.identify(rethrow, 0, false));
    long site = guest.isa().withinCall(call.returnAddress);
    listeners.event(
        new UnwindEvent.Terminate(call.state().current(), site, TerminateReason.UNKNOWN));
  }

  private void gotGlobals() {
    // The program may now keep any exception alive by hand.
    stateHere().active().forEach(each -> each.exception.shared = true);
    if (blockIsMemory) {
      writes.given(handlers.result());
    }
  }

  private long exceptionInBlock(AbiCall call, long pointer) {
    long handle =
        pointer - library(call).layout(guest.isa()).offset(HeaderLayout.Part.CXA_EXCEPTION);
    return propagations.named(handle).map(ThrownException::address).orElse(handle);
  }

  private void destructorCalled(ThrownException exception) {
    handlers.destroy(exception);
  }

  private CxxLibrary library(AbiCall call) {
    return CxxLibrary.at(guest.code(), call.entry);
  }

  private long word(long address) {
    return guest.memory().read(address, guest.isa().wordSize());
  }

  private UnwindTables tables() {
    if (tables == null || tables.code() != inspector.code()) {
      tables = new UnwindTables(guest, guest.memory(), inspector.code());
      forecasts = null;
    }
    return tables;
  }

  private Forecast.Maker forecasts() {
    CodeMap code = tables().code();
    if (forecasts == null) {
      Personality personality = new Personality(guest.isa(), guest.memory(), code);
      forecasts = new Forecast.Maker(guest, frames, personality, catchAllAt);
    }
    return forecasts;
  }
}
