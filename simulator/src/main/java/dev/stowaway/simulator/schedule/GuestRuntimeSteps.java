package dev.stowaway.simulator.schedule;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.simulator.observe.AbiCall;
import dev.stowaway.simulator.observe.AbiListener;
import dev.stowaway.simulator.observe.AbiObserver;
import dev.stowaway.simulator.run.Run;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes steps inside a runtime that runs in the guest: the entry and the end of each call, and each
 * access that its instructions make to memory that threads can share. That is the variables of the
 * loaded objects and the headers of exceptions. A choice takes effect after the instruction.
 */
final class GuestRuntimeSteps implements AbiListener {
  /** How far under its stack pointer an instruction may store, as a push or into a red zone. */
  private static final long UNDER_STACK_POINTER = 256;

  /** What a runtime calls that keeps its state under a lock of its own. These have no steps. */
  private static final List<String> LOCKED =
      List.of("_Unwind_Find_FDE", "malloc", "calloc", "free");

  private final ScheduleDriver driver;
  private final Guest guest;
  private final AbiObserver observer;
  private final Set<AddressRange> shared = new HashSet<>();

  /** They are watched from the next call on, so that the start of a run can be played back. */
  private final List<LoadedObject> notYetWatched = new ArrayList<>();

  /** The threads and tasks that are in one of {@link #LOCKED}. */
  private final Set<ExecutionContext> inLibrary = new HashSet<>();

  private final Set<Long> returns = new HashSet<>();

  private GuestRuntimeSteps(ScheduleDriver driver, Run run) {
    this.driver = driver;
    guest = run.guest();
    observer = run.runtime().observer();
  }

  /** Takes whether stores into the frames of the runtime's callers are steps too. */
  static void install(ScheduleDriver driver, Run run, boolean withSlots) {
    GuestRuntimeSteps steps = new GuestRuntimeSteps(driver, run);
    steps.observer.listen(steps);
    driver.control().prepareForListeners();
    run.guest().onLoad(steps.notYetWatched::add);
    FrameRegistry.sortBeforeMain(run.guest());
    if (withSlots) {
      // Only a signal handler can see a thread's own stack change.
      driver.control().listenOn(new AddressRange(0, Long.MAX_VALUE), false, steps::storedAnywhere);
    }
  }

  private void watch(LoadedObject object) {
    Stream.of(".data", ".bss").flatMap(name -> object.section(name).stream()).forEach(this::share);
    LOCKED.stream()
        .flatMap(name -> object.symbol(name).stream())
        .forEach(symbol -> guest.listenAt(symbol.address(), this::enterLibrary));
  }

  private void enterLibrary() {
    if (observer.latestCall().isPresent() && inLibrary.add(guest.context())) {
      long back = guest.isa().instructionAddress(new FunctionEntry(guest).returnAddress());
      if (returns.add(back)) {
        guest.listenAt(back, () -> inLibrary.remove(guest.context()));
      }
    }
  }

  @Override
  public void entered(AbiCall call) {
    notYetWatched.forEach(this::watch);
    notYetWatched.clear();
    driver.reachInGuest(ThreadStep.of(ThreadStep.Kind.ENTRY));
  }

  @Override
  public void left(AbiCall call) {
    driver.reachInGuest(ThreadStep.of(ThreadStep.Kind.RETURN));
  }

  @Override
  public void event(UnwindEvent event) {
    if (event instanceof UnwindEvent.Throw thrown && thrown.object() != 0) {
      share(observer.exceptions().headerBefore(thrown.object()));
    }
  }

  private void share(AddressRange range) {
    if (range.size() != 0 && !isShared(range.start())) {
      shared.add(range);
      driver.control().listenOn(range, true, this::accessed);
    }
  }

  private boolean isShared(long address) {
    return shared.stream().anyMatch(range -> range.contains(address));
  }

  private void storedAnywhere(long address, boolean isStore) {
    Optional<AbiCall> call = observer.latestCall();
    // On x86-64 a tail-called function finds a record in its own return address, under its CFA.
    long lowest = call.map(AbiCall::cfa).orElse(0L) - guest.isa().wordSize();
    if (call.isPresent()
        && address >= lowest
        && address < guest.mappingEnd(lowest)
        && !isShared(address)) {
      accessed(address, isStore);
    }
  }

  private void accessed(long address, boolean isStore) {
    Optional<AbiCall> call = observer.latestCall().flatMap(any -> observer.enclosingCall());
    if (call.isEmpty() || inLibrary.contains(guest.context())) {
      return;
    }
    long stackPointer = guest.registers().get(guest.isa().registers().stackPointer());
    long frameEnd = call.get().cfa() - guest.isa().wordSize();
    if (address >= stackPointer - UNDER_STACK_POINTER && address < frameEnd) {
      return; // A task's stack may be a variable too.
    }
    ThreadStep.Kind kind = ThreadStep.Kind.LOAD;
    if (isStore) {
      kind =
          isSeenOutsideRuntime(address) ? ThreadStep.Kind.COMPARE_AND_SWAP : ThreadStep.Kind.STORE;
    }
    driver.reachInGuest(new ThreadStep(kind, address, "", true));
  }

  /**
   * Such a store is never skipped. The program's own code shares the reference count of an
   * exception_ptr, and an RTOS's kernel shares variables, such as the lock that malloc takes.
   */
  private boolean isSeenOutsideRuntime(long address) {
    return observer.exceptions().isInHeader(address)
        ? observer.exceptions().isInSharedHeader(address)
        : guest.isa() == Isa.CORTEX_M;
  }
}
