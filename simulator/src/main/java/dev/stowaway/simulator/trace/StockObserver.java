package dev.stowaway.simulator.trace;

import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.event.UnwindEvent.Origin;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.lsda.CallSite;
import dev.stowaway.abi.rtti.TypeInfoReader;
import dev.stowaway.unwinder.frames.StackFrame;
import dev.stowaway.unwinder.frames.StackInspector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Watches the program's own runtime at the entry points of the Itanium C++ ABI, which libstdc++ and
 * libc++abi share, and reports the events that show there. It changes nothing in the guest.
 */
public final class StockObserver {
  /** What the library's per-thread state would say, as far as the calls reveal it. */
  private static final class ThreadState {
    final Deque<Long> caught = new ArrayDeque<>();
    long announced;
    long landingException;
    long landingSelector;
    boolean aboutToLand;
    boolean terminating;
  }

  private final Guest guest;
  private final StackInspector inspector;
  private final EventSink events;
  private final Map<Integer, ThreadState> threads = new HashMap<>();

  /** The type of each exception that has been thrown and not yet freed. */
  private final Map<Long, String> types = new HashMap<>();

  /** A throw from an exception_ptr flies under a dependent header. Events name the primary one. */
  private final Map<Long, Long> primaries = new HashMap<>();

  private StockObserver(Guest guest, StackInspector inspector, EventSink events) {
    this.guest = guest;
    this.inspector = inspector;
    this.events = events;
  }

  public static void install(Guest guest, StackInspector inspector, EventSink events) {
    guest.onLoad(new StockObserver(guest, inspector, events)::observe);
  }

  private void observe(LoadedObject object) {
    observe(object, AbiFunction.THROW, this::cxaThrow);
    observe(object, AbiFunction.RETHROW, this::cxaRethrow);
    observe(object, AbiFunction.RETHROW_EXCEPTION, () -> rethrowObject(word(argument(0))));
    observe(object, AbiFunction.RETHROW_PRIMARY_EXCEPTION, () -> rethrowObject(argument(0)));
    observe(object, AbiFunction.RAISE_EXCEPTION, this::raiseException);
    observe(object, AbiFunction.FORCED_UNWIND, () -> throwOther(Origin.FORCED));
    if (guest.isa().exceptionAbi() == ExceptionAbi.EHABI) {
      observe(object, AbiFunction.VRS_SET, this::setVirtualRegister);
    } else {
      observe(object, AbiFunction.SET_GR, () -> setRegister(argument(1), argument(2)));
      observe(object, AbiFunction.SET_IP, () -> setLandingPad(guest.registers(), argument(1)));
    }
    observe(object, AbiFunction.BEGIN_CATCH, this::beginCatch);
    observe(object, AbiFunction.END_CATCH, this::endCatch);
    observe(object, AbiFunction.FREE_EXCEPTION, this::freeException);
    observe(object, AbiFunction.TERMINATE, this::terminate);
    observe(object, AbiFunction.RUN_TERMINATE_HANDLER, this::terminate);
  }

  private void observe(LoadedObject object, AbiFunction function, Runnable handler) {
    guest.observe(object, function.symbols(), handler);
  }

  private void cxaThrow() {
    long exception = argument(0) - offset(HeaderLayout.Part.OBJECT);
    String type = announce(exception, typeName(argument(1)));
    events.accept(new UnwindEvent.Throw(exception, 0, site(), argument(0), type, Origin.CXX));
  }

  private void cxaRethrow() {
    Long exception = thread().caught.peek();
    if (exception != null) {
      String type = announce(exception, types.getOrDefault(exception, ""));
      events.accept(new UnwindEvent.Rethrow(exception, 0, site(), type, false));
    }
  }

  private void rethrowObject(long object) {
    if (object != 0) {
      long exception = object - offset(HeaderLayout.Part.OBJECT);
      String type = announce(exception, typeName(word(exception + offset(HeaderLayout.Part.TYPE))));
      events.accept(new UnwindEvent.Rethrow(exception, 0, site(), type, true));
    }
  }

  private String announce(long exception, String type) {
    thread().announced = exception;
    types.put(exception, type);
    return type;
  }

  private void raiseException() {
    if (thread().announced == 0) {
      throwOther(Origin.FOREIGN);
    } else {
      primaries.put(argument(0), thread().announced);
      thread().announced = 0;
    }
  }

  private void throwOther(Origin origin) {
    primaries.remove(argument(0));
    types.remove(argument(0));
    events.accept(new UnwindEvent.Throw(argument(0), 0, site(), 0, "", origin));
  }

  /** A personality routine sets the pad's two registers, and then the pad's address. */
  private void setRegister(long register, long value) {
    int index = guest.isa().calls().landingData().indexOf((int) register);
    if (index == 0) {
      thread().landingException = primary(value);
    } else if (index == 1) {
      thread().landingSelector = (int) value;
      thread().aboutToLand = true;
    }
  }

  /** Under EHABI one function sets every register, also while a frame is being popped. */
  private void setVirtualRegister() {
    long value = word(word(guest.registers().get(Arm.SP)));
    if (argument(2) != Arm.PC) {
      setRegister(argument(2), value);
    } else if (thread().aboutToLand) {
      setLandingPad(
          new VirtualRegisters(guest, argument(0)), guest.isa().instructionAddress(value));
    }
  }

  /** The context is opaque, so the frame is found as the innermost whose call has this pad. */
  private void setLandingPad(Registers from, long pad) {
    ThreadState thread = thread();
    thread.announced = 0;
    thread.aboutToLand = false;
    inspector.walk(
        from,
        frame -> {
          boolean found = landingPad(frame) == pad;
          if (found) {
            events.accept(
                new UnwindEvent.Landing(
                    thread.landingException,
                    0,
                    frame.pc(),
                    frame.cfa(),
                    pad,
                    thread.landingSelector));
          }
          return !found;
        });
  }

  private long landingPad(StackFrame frame) {
    return frame
        .description()
        .flatMap(description -> CodeNotes.callSiteIn(guest, description, frame.pc()))
        .map(CallSite::landingPad)
        .orElse(0L);
  }

  private void beginCatch() {
    long exception = primary(argument(0));
    boolean cxx = !types.getOrDefault(exception, "").isEmpty();
    long adjusted = cxx ? word(argument(0) + offset(HeaderLayout.Part.ADJUSTED_POINTER)) : 0;
    thread().caught.push(exception);
    events.accept(new UnwindEvent.BeginCatch(exception, 0, site(), adjusted));
  }

  private void endCatch() {
    Long exception = thread().caught.poll();
    events.accept(new UnwindEvent.EndCatch(exception == null ? 0 : exception, 0, site()));
  }

  private void freeException() {
    long exception = argument(0) - offset(HeaderLayout.Part.OBJECT);
    if (types.remove(exception) != null) {
      events.accept(new UnwindEvent.Release(exception, site()));
    }
  }

  private void terminate() {
    ThreadState thread = thread();
    if (!thread.terminating) {
      thread.terminating = true;
      long exception = thread.caught.isEmpty() ? 0 : thread.caught.element();
      events.accept(
          new UnwindEvent.Terminate(exception, site(), UnwindEvent.TerminateReason.UNKNOWN));
    }
  }

  /** An address within the call to the observed function. */
  private long site() {
    List<StackFrame> frames = new ArrayList<>();
    inspector.walk(guest.registers(), frame -> frames.add(frame) && frames.size() < 2);
    return frames.size() < 2 ? 0 : frames.get(1).pc();
  }

  private long primary(long header) {
    return primaries.getOrDefault(header, header);
  }

  private ThreadState thread() {
    return threads.computeIfAbsent(guest.threadId(), id -> new ThreadState());
  }

  /** Both libraries have the parts that are read here in the same places. */
  private int offset(HeaderLayout.Part part) {
    return CxxLibrary.LIBSTDCXX.layout(guest.isa()).offset(part);
  }

  private String typeName(long typeInfo) {
    return new TypeInfoReader(guest.memory(), guest.isa()).name(typeInfo);
  }

  private long argument(int index) {
    return new FunctionEntry(guest).argument(index);
  }

  private long word(long address) {
    return guest.memory().read(address, guest.isa().wordSize());
  }
}
