package dev.stowaway.emulator.linux;

import dev.stowaway.emulator.Control;
import dev.stowaway.emulator.Controller;
import dev.stowaway.emulator.Relay;
import java.util.List;
import java.util.Set;

/** The kernel's side of a {@link Controller}. */
final class ThreadControl implements Control {
  /** The calls for which it matters whether another thread gets in just before. */
  private static final Set<String> VISIBLE =
      Set.of("futex", "read", "readv", "write", "writev", "kill", "tkill", "tgkill", "exit_group");

  private final GuestProcess process;
  private final Scheduler scheduler;
  private final Signals signals;
  private final Controller controller;
  private final Relay relay;

  ThreadControl(GuestProcess process, Signals signals, Controller controller, Relay relay) {
    this.process = process;
    this.scheduler = process.scheduler;
    this.signals = signals;
    this.controller = controller;
    this.relay = relay;
    scheduler.setPolicy(controller);
    scheduler.sliceAlways();
  }

  void around(String name, Runnable systemCall) {
    if (VISIBLE.contains(name)) {
      controller.beforeSystemCall(name);
    }
    systemCall.run();
    if (scheduler.currentGoesOn()) {
      controller.afterSystemCall(name);
    }
  }

  @Override
  public List<Integer> runnable() {
    return scheduler.pinned() ? List.of(scheduler.current().number) : scheduler.runnable();
  }

  @Override
  public void preempt() {
    scheduler.preempt();
  }

  @Override
  public void giveWay() {
    scheduler.yieldCpu();
  }

  @Override
  public boolean blocksSignal(int number) {
    return (scheduler.current().signals.blocked & SignalInfo.bit(number)) != 0;
  }

  @Override
  public void signal(int number, long handler) {
    signals.inject(number, handler);
  }

  @Override
  public void suspend(Runnable interruption) {
    GuestThread thread = scheduler.current();
    Relay.Place place = Relay.Place.of(thread.number, process.cpu);
    interruption.run();
    thread.suspendedCalls++;
    relay.park(place);
    thread.suspendedCalls--;
  }
}
