package dev.stowaway.simulator.interrupt;

import dev.stowaway.abi.event.BreakerEvent.Obstacle;
import dev.stowaway.abi.event.BreakerEvent.WorkKind;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.Work;
import dev.stowaway.emulator.linux.BreakerWaits;
import dev.stowaway.emulator.machine.Machine;
import dev.stowaway.unwinder.frames.StackInspector;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Joins the machine's breaker words to the exception runtime, for a program that has included
 * {@code stowaway.h}. For any other program nothing is watched, and no word exists.
 */
public final class Interrupts {
  /** The mangled names of the header's functions, operator new and the standard library. */
  private static final Pattern LIBRARY =
      Pattern.compile("stowaway_|_ZZ?N8stowaway|_Zn[wa]|_Z(NK?)?(S[tsaiod]|9__gnu_cxx)");

  /** What std::thread and std::function make of the program's lambdas, in either library. */
  private static final Pattern HOLDS_LAMBDA =
      Pattern.compile("11_State_impl|17_Function_handler|14__thread_proxy|10__function6__func");

  private static final int SITE_DEPTH = 16;

  private final Guest guest;
  private final StackInspector inspector;
  private final InterruptSettings settings;
  private final Breakers breakers;
  private final Hooks hooks;
  private final HandlerLookahead lookahead;
  private final BooleanSupplier cleanupRunning;
  private final Polls polls;
  private final BreakerWaits waits;

  /** The number of the work that {@link #inject} last posted. */
  private int injected;

  private Interrupts(
      Machine machine,
      StackInspector inspector,
      BooleanSupplier cleanupRunning,
      InterruptSettings settings,
      EventSink events,
      Hooks hooks) {
    this.settings = settings;
    this.hooks = hooks;
    guest = machine.guest();
    this.inspector = inspector;
    lookahead = new HandlerLookahead(guest, inspector);
    this.cleanupRunning = cleanupRunning;
    breakers =
        new Breakers(machine.threads(), guest.threadId(), settings.mode().handOver(events), events);
    polls = new Polls(breakers, events, this::obstacle, this::site, this::yieldCpu);
    LibraryPolls library = new LibraryPolls(guest, inspector, breakers, hooks, polls::test);
    waits = machine.useBreakers(breakers, library);
    Requests requests = new Requests(guest, breakers, waits, polls, library, events, this::site);
    guest.onLoad(
        object -> {
          library.watch(object);
          object
              .symbol(Requests.SYMBOL)
              .ifPresent(symbol -> guest.intercept(symbol.pointer(), requests::serve));
        });
  }

  /** Connects to the program, if it includes {@code stowaway.h}. */
  public static Optional<Interrupts> connect(
      Machine machine,
      StackInspector inspector,
      Supplier<BooleanSupplier> watchCleanups,
      InterruptSettings settings,
      EventSink events) {
    LoadedObject program = machine.guest().code().objects().get(0);
    return program
        .symbol(Hooks.SYMBOL)
        .map(symbol -> new Hooks(machine.guest(), symbol.address()))
        .map(
            hooks ->
                new Interrupts(machine, inspector, watchCleanups.get(), settings, events, hooks));
  }

  /** Adds a listener, and returns it. */
  public <T extends PollListener> T listen(T listener) {
    polls.listeners.add(listener);
    return listener;
  }

  /** False if a {@code stowaway::Interrupt} would pass every frame of the running thread. */
  public boolean wouldBeCaught() {
    return !lookahead.forInterrupt().equals(Optional.of(Obstacle.NO_HANDLER));
  }

  /** Interrupts the running thread with a callback that throws {@code stowaway::Interrupt}. */
  public void inject() {
    var callback = new Work.Callback(hooks.throwInterrupt(), 0, true);
    breakers.postTo(guest.threadId(), WorkKind.INTERRUPT, callback);
    injected = breakers.posted();
  }

  /** Where the running thread is, leaving out the header and the standard library. */
  public long site() {
    long[] site = {guest.registers().pc()};
    int[] left = {SITE_DEPTH};
    inspector.walk(
        guest.registers(),
        frame -> {
          String name = inspector.code().nameAt(frame.pc());
          boolean skip =
              (LIBRARY.matcher(name).lookingAt() && !HOLDS_LAMBDA.matcher(name).find())
                  || frame.description().filter(each -> each.signalFrame()).isPresent();
          site[0] = frame.pc();
          return skip && --left[0] > 0;
        });
    return site[0];
  }

  private Optional<Obstacle> obstacle(Work work) {
    if (cleanupRunning.getAsBoolean()) {
      return settings.raiseInCleanup() ? Optional.empty() : Optional.of(Obstacle.CLEANUP);
    }
    return work.number() == injected ? lookahead.forInterrupt() : lookahead.forAnyType();
  }

  private void yieldCpu() {
    waits.yieldCpu();
  }
}
