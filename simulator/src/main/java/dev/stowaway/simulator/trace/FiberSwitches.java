package dev.stowaway.simulator.trace;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Sees a thread go from one fiber to another. The machine knows nothing of fibers, so this listens
 * to the functions that switch them, and to the places where a fiber can begin or go on.
 */
final class FiberSwitches {
  /** Each of these may return later, with the stack pointer that it was called with. */
  private static final List<String> SAVING =
      List.of("getcontext", "setjmp", "_setjmp", "__sigsetjmp");

  private static final List<String> JUMPING =
      List.of("setcontext", "longjmp", "_longjmp", "siglongjmp", "__longjmp_chk");
  private static final List<String> SWAPPING = List.of("swapcontext", "jump_fcontext");

  /** Boost.Context ends a fiber by running one of these on the next one's stack. */
  private static final Pattern BOOST_EXIT = Pattern.compile("_ZN5boost.*(fiber|context)_exit.*");

  private static final class Fiber {
    final int number;

    /** The stack pointer with which its function returns. */
    final long top;

    boolean ended;

    Fiber(int number, long top) {
      this.number = number;
      this.top = top;
    }
  }

  private final Guest guest;
  private final Runnable onLeaving;
  private final Consumer<MachineEvent.FiberSwitch> out;
  private final Map<Integer, Fiber> running = new HashMap<>();
  private final Map<Long, Fiber> savedByStackPointer = new HashMap<>();
  private final Set<Integer> leaving = new HashSet<>();
  private final Set<Long> entries = new HashSet<>();
  private final Set<Long> returns = new HashSet<>();
  private final Set<Long> onTop = new HashSet<>();
  private int count;

  /** Starts to listen. {@code onLeaving} runs while a fiber is in the function that switches it. */
  static void watch(Guest guest, Runnable onLeaving, Consumer<MachineEvent.FiberSwitch> out) {
    guest.onLoad(new FiberSwitches(guest, onLeaving, out)::watch);
  }

  private FiberSwitches(Guest guest, Runnable onLeaving, Consumer<MachineEvent.FiberSwitch> out) {
    this.guest = guest;
    this.onLeaving = onLeaving;
    this.out = out;
  }

  private void watch(LoadedObject object) {
    listen(
        object, List.of("makecontext"), call -> listenOnce(entries, call.argument(1), this::begin));
    listen(
        object,
        List.of("make_fcontext"),
        call -> listenOnce(entries, call.argument(2), this::begin));
    listen(object, SAVING, this::save);
    listen(object, JUMPING, call -> leave());
    listen(object, SWAPPING, this::swap);
    listen(object, List.of("ontop_fcontext"), this::swapAndCall);
  }

  private void listen(LoadedObject object, List<String> functions, Consumer<FunctionEntry> how) {
    object
        .addressesOf(functions)
        .forEach(address -> guest.listenAt(address, () -> how.accept(new FunctionEntry(guest))));
  }

  private void listenOnce(Set<Long> known, long pointer, Runnable listener) {
    if (known.add(pointer)) {
      guest.listenAt(guest.isa().instructionAddress(pointer), listener);
    }
  }

  private void save(FunctionEntry call) {
    savedByStackPointer.put(call.cfa(), current());
    listenOnce(returns, call.returnAddress(), this::returned);
  }

  private void swap(FunctionEntry call) {
    save(call);
    leave();
  }

  private void swapAndCall(FunctionEntry call) {
    swap(call);
    // On 32-bit ARM the address for the result comes first.
    long function = call.argument(guest.isa().wordSize() == Long.BYTES ? 2 : 3);
    current().ended |= BOOST_EXIT.matcher(guest.code().nameAt(function)).matches();
    listenOnce(
        onTop, function, () -> resume(new FunctionEntry(guest).cfa(), guest.registers().pc()));
  }

  private void leave() {
    if (!entries.isEmpty()) {
      leaving.add(guest.threadId());
      onLeaving.run();
    }
  }

  private void begin() {
    if (leaving.remove(guest.threadId())) {
      FunctionEntry entry = new FunctionEntry(guest);
      listenOnce(returns, entry.returnAddress(), this::returned);
      switchTo(new Fiber(++count, entry.cfa()), guest.registers().pc());
    }
  }

  private void returned() {
    long stackPointer = guest.registers().get(guest.isa().registers().stackPointer());
    resume(stackPointer, guest.isa().withinCall(guest.registers().pc()));
    current().ended |= stackPointer == current().top;
  }

  private void resume(long stackPointer, long pc) {
    Fiber saved = savedByStackPointer.get(stackPointer);
    if (saved != null && leaving.remove(guest.threadId()) && saved != current()) {
      switchTo(saved, pc);
    }
  }

  private void switchTo(Fiber next, long pc) {
    Fiber old = current();
    running.put(guest.threadId(), next);
    out.accept(new MachineEvent.FiberSwitch(old.number, next.number, pc, old.ended));
  }

  private Fiber current() {
    return running.computeIfAbsent(guest.threadId(), thread -> new Fiber(0, 0));
  }
}
