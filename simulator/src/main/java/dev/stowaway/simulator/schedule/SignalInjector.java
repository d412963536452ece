package dev.stowaway.simulator.schedule;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.unwinder.hooks.InjectedHandler;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Delivers SIGUSR1 to a {@link InjectedHandler}. The variant is the probe's ordinal. */
final class SignalInjector implements Injector {
  private static final int SIGUSR1 = 10;
  private static final List<Choice.Inject> ANY = offer(InjectedHandler.values());

  /** A throw calls malloc, which is not safe in a handler that may have interrupted it. */
  private static final List<Choice.Inject> QUERY_ONLY = offer(InjectedHandler.QUERY);

  private final ScheduleDriver driver;
  private final Set<Long> landedIn = new HashSet<>();
  private final Set<Long> observed = new HashSet<>();
  private @Nullable Guest guest;
  private @Nullable JavaRuntime runtime;

  SignalInjector(ScheduleDriver driver) {
    this.driver = driver;
  }

  @Override
  public void started(Run run) {
    if (!(run.runtime() instanceof JavaRuntime java)) {
      throw new StowawayException(
          "signals are delivered inside the Java runtime, which stock does not use; choose another scheme");
    }
    guest = run.guest();
    runtime = java;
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
      case ENTRY, LOAD, STORE, COMPARE_AND_SWAP, RETURN, INSTRUCTION -> ANY;
      case SYSTEM_RETURN -> anyRecord() ? QUERY_ONLY : List.of();
      case SYSTEM_CALL, POLL, YIELD, STOP -> List.of();
    };
  }

  @Override
  public void inject(int variant) {
    driver.signal(SIGUSR1, runtime().addressOf(InjectedHandler.values()[variant]));
  }

  private void observeTailCalls(long landingPad) {
    for (long address : TailCalls.around(guest(), landingPad)) {
      if (observed.add(address)) {
        guest().observe(address, this::atInstruction);
      }
    }
  }

  private void atInstruction() {
    if (anyRecord()) {
      driver.reach(ThreadStep.of(ThreadStep.Kind.INSTRUCTION));
    }
  }

  private boolean anyRecord() {
    return runtime().arena().liveRecords(guest().memory()) > 0;
  }

  private Guest guest() {
    return Objects.requireNonNull(guest);
  }

  private JavaRuntime runtime() {
    return Objects.requireNonNull(runtime);
  }

  private static List<Choice.Inject> offer(InjectedHandler... probes) {
    return Stream.of(probes)
        .map(each -> new Choice.Inject(Injection.SIGNALS, each.ordinal()))
        .toList();
  }
}
