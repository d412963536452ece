package dev.stowaway.emulator;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.PageChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Serves one machine after another, and keeps the translated code.
 *
 * <p>What the CPU does before the runs can differ, such as dynamic linking, is noted in the first
 * run and only played back in the others. The kernel still serves each system call, so that all
 * state in Java comes about as it would on new hardware.
 */
final class WarmHardware extends Hardware {
  private static final Set<Stop> REPEATABLE =
      Set.of(Stop.PAUSED, Stop.SYSTEM_CALL, Stop.COUNTER_READ);
  private static final int MAX_STRETCHES = 1000;

  /** The effect of the instructions between two stops. */
  private record Stretch(List<PageChanges.Page> pages, long context, Stop stop) {}

  private final List<Stretch> start = new ArrayList<>();
  private final long powerOn;
  private @Nullable PageChanges recorder;
  private int played;
  private boolean live;

  WarmHardware(Isa isa, Limits limits) {
    super(isa, limits);
    powerOn = keepState();
    space.markPermanent();
    recorder = new PageChanges(space);
  }

  @Override
  Stop run(long budget, boolean common) {
    if (recorder != null && common && start.size() < MAX_STRETCHES && recorder.catchUp()) {
      return record(recorder, budget);
    }
    if (recorder == null && !live && played < start.size()) {
      return play(start.get(played++));
    }
    goLive();
    return cpu.run(budget);
  }

  @Override
  void release() {
    recorder = null;
    played = 0;
    live = false;
    engine.forgetRun();
    space.rewind();
    cpu.loadContext(powerOn);
  }

  private Stop record(PageChanges changes, long budget) {
    Stop stop = cpu.run(budget);
    if (REPEATABLE.contains(stop)) {
      start.add(new Stretch(changes.take(), keepState(), stop));
    } else {
      goLive();
    }
    return stop;
  }

  private Stop play(Stretch stretch) {
    stretch.pages.forEach(page -> space.memory().load(page.address(), page.bytes()));
    cpu.loadContext(stretch.context);
    return stretch.stop;
  }

  private void goLive() {
    if (!live) {
      live = true;
      recorder = null;
      space.resume();
    }
  }

  private long keepState() {
    long context = cpu.suspend();
    engine.keepContext(context);
    return context;
  }
}
