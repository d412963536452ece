package dev.stowaway.simulator.schedule;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.simulator.observe.AbiCall;
import dev.stowaway.simulator.observe.AbiObserver;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.unwinder.hooks.InjectedHandler;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Delivers SIGUSR1 to a handler that uses the runtime. The variant is the handler's place in a
 * list.
 */
final class SignalInjector implements Injector {
  private static final int SIGUSR1 = 10;

  /**
   * What a program that was linked with a native proposal has: one that asks, and one that throws.
   */
  private static final List<String> LINKED =
      List.of("stowaway_signal_asks", "stowaway_signal_throws");

  /** Any other program's own queries serve as handlers, since they take no argument. */
  private static final List<AbiFunction> QUERIES =
      List.of(
          AbiFunction.CURRENT_EXCEPTION_TYPE,
          AbiFunction.UNCAUGHT_EXCEPTIONS,
          AbiFunction.CXA_UNCAUGHT_EXCEPTIONS,
          AbiFunction.UNCAUGHT_EXCEPTION);

  /** A handler, by its code pointer. */
  private record Handler(long pointer, boolean throwsItself) {}

  private final ScheduleDriver driver;
  private final Set<Long> landedIn = new HashSet<>();
  private final Set<Long> observed = new HashSet<>();
  private @Nullable Run run;
  private List<Handler> handlers = List.of();

  SignalInjector(ScheduleDriver driver) {
    this.driver = driver;
  }

  @Override
  public void started(Run started) {
    run = started;
    // It must watch from the start, to know later whether any exception is active.
    started.runtime().observer();
  }

  @Override
  public EventSink events() {
    return event -> {
      if (event instanceof UnwindEvent.Landing landing && landedIn.add(landing.landingPad())) {
        observeTailCalls(landing.landingPad());
      }
    };
  }

  @Override
  public List<Choice.Inject> offers(ThreadStep step) {
    if (driver.control().blocksSignal(SIGUSR1)) {
      return List.of();
    }
    return switch (step.kind()) {
      case ENTRY, LOAD, STORE, COMPARE_AND_SWAP, RETURN, INSTRUCTION -> offer(!isInAllocator());
      case SYSTEM_RETURN -> observer().isAnythingActive() ? offer(false) : List.of();
      case SYSTEM_CALL, POLL, YIELD, STOP -> List.of();
    };
  }

  @Override
  public void inject(int variant) {
    driver.signal(SIGUSR1, handlers().get(variant).pointer);
  }

  /** A throw calls malloc, which is not safe in a handler that may have interrupted it. */
  private List<Choice.Inject> offer(boolean mayThrow) {
    return IntStream.range(0, handlers().size())
        .filter(variant -> mayThrow || !handlers.get(variant).throwsItself)
        .mapToObj(variant -> new Choice.Inject(Injection.SIGNALS, variant))
        .toList();
  }

  private boolean isInAllocator() {
    return observer()
        .latestCall()
        .map(AbiCall::function)
        .filter(
            each -> each == AbiFunction.ALLOCATE_EXCEPTION || each == AbiFunction.FREE_EXCEPTION)
        .isPresent();
  }

  /** A dynamic program's library is loaded by the time of its first step. */
  private List<Handler> handlers() {
    if (handlers.isEmpty()) {
      handlers = findHandlers();
    }
    return handlers;
  }

  private List<Handler> findHandlers() {
    if (run().runtime() instanceof JavaRuntime java) {
      return Stream.of(InjectedHandler.values())
          .map(each -> new Handler(java.addressOf(each), each == InjectedHandler.THROW_AND_CATCH))
          .toList();
    }
    CodeMap code = run().guest().code();
    boolean linked = LINKED.stream().allMatch(name -> code.symbol(name).isPresent());
    List<Handler> found =
        (linked ? LINKED.stream() : QUERIES.stream().map(AbiFunction::symbol))
            .flatMap(name -> code.symbol(name).stream())
            .limit(LINKED.size())
            .map(symbol -> new Handler(symbol.pointer(), symbol.name().equals(LINKED.get(1))))
            .toList();
    if (found.isEmpty()) {
      throw new StowawayException(
          "the program has no function for a signal handler to ask; call std::uncaught_exceptions() in it, and do not strip it");
    }
    return found;
  }

  private void observeTailCalls(long landingPad) {
    for (long address : TailCalls.around(run().guest(), landingPad)) {
      if (observed.add(address)) {
        run().guest().observe(address, this::atInstruction);
      }
    }
  }

  private void atInstruction() {
    if (observer().isAnythingActive()) {
      driver.reach(ThreadStep.of(ThreadStep.Kind.INSTRUCTION));
    }
  }

  private AbiObserver observer() {
    return run().runtime().observer();
  }

  private Run run() {
    return Objects.requireNonNull(run);
  }
}
