package dev.stowaway.simulator.run;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.simulator.observe.AbiObserver;
import dev.stowaway.unwinder.frames.StackInspector;
import dev.stowaway.unwinder.hooks.ExceptionRuntime;
import dev.stowaway.unwinder.hooks.InjectedHandler;
import dev.stowaway.unwinder.hooks.RuntimeHooks;
import dev.stowaway.unwinder.record.Arena;
import dev.stowaway.unwinder.record.Meter;
import dev.stowaway.unwinder.record.Observers;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The Java runtime, connected to a guest. */
public final class JavaRuntime implements GuestRuntime {
  private final Guest guest;
  private final RuntimeHooks hooks;
  private final Supplier<Scheme> schemes;
  private final Observers observers;
  private final ExceptionRuntime runtime;
  private final Lazy<AbiObserver> observer;
  private boolean forgetful;

  JavaRuntime(Guest guest, Limits limits, Supplier<Scheme> schemes, Observers observers) {
    this.guest = guest;
    this.schemes = schemes;
    this.observers = observers;
    hooks = new RuntimeHooks(guest, limits.get(Limit.WALK_DEPTH), this::current);
    runtime = fresh();
    observer =
        new Lazy<>(() -> new AbiObserver(guest, inspector(), Optional.of(hooks::catchAllAt)));
  }

  @Override
  public AbiObserver observer() {
    return observer.get();
  }

  /** Uses a new runtime and scheme for each call, which shows whether either keeps state. */
  public void forgetBetweenCalls() {
    forgetful = true;
  }

  public Arena arena() {
    return hooks.arena();
  }

  public long addressOf(InjectedHandler handler) {
    return hooks.addressOf(handler);
  }

  public Meter meter() {
    return observers.meter();
  }

  @Override
  public StackInspector inspector() {
    return runtime.inspector();
  }

  @Override
  public RuntimeCounts statistics() {
    Meter meter = meter();
    return new RuntimeCounts(
        meter.throwCount(),
        meter.stashes(),
        meter.restores(),
        meter.total(cost -> cost.framesWalked),
        meter.total(cost -> cost.tableLookups),
        meter.total(cost -> cost.wordsRead),
        meter.total(cost -> cost.wordsWritten),
        meter.total(cost -> cost.threadLocalAccesses),
        arena().liveRecords(guest.memory()),
        meter.total(cost -> cost.textTests),
        meter.total(cost -> cost.codeReadings),
        meter.total(cost -> cost.traps));
  }

  @Override
  public BooleanSupplier watchCleanups() {
    return () -> current().isUnwinding();
  }

  private ExceptionRuntime current() {
    return forgetful ? fresh() : runtime;
  }

  private ExceptionRuntime fresh() {
    return new ExceptionRuntime(hooks, schemes.get(), observers);
  }
}
