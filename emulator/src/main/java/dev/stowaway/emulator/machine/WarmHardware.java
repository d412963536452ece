package dev.stowaway.emulator.machine;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.PageChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Hardware that one machine after another uses, so that translated code is kept.
 *
 * <p>What the CPU does before the runs can differ, such as dynamic linking, is recorded in the
 * first run and replayed in the others. The platform still handles each system call, so that all
 * state in Java is built as it would be on new hardware.
 */
final class WarmHardware extends Hardware {
  private static final Set<Stop> REPEATABLE =
      Set.of(Stop.PAUSED, Stop.SYSTEM_CALL, Stop.COUNTER_READ, Stop.WATCHED);
  private static final int MAX_INTERVALS = 1000;

  /** The effect of the instructions between two stops. */
  private record Interval(List<PageChanges.ChangedPage> pages, long context, Stop stop) {}

  private final List<Interval> start = new ArrayList<>();
  private final long resetContext;
  private @Nullable PageChanges recorder;
  private int played;
  private boolean live;

  WarmHardware(Isa isa, Limits limits) {
    super(isa, limits);
    resetContext = keepState();
    space.markPermanent();
    recorder = new PageChanges(space);
  }

  @Override
  Stop run(long budget, boolean sameInEveryRun) {
    if (recorder != null
        && sameInEveryRun
        && start.size() < MAX_INTERVALS
        && recorder.takeBaseline()) {
      return record(recorder, budget);
    }
    if (recorder == null && !live && played < start.size()) {
      return play(start.get(played++));
    }
    stopReplaying();
    return cpu.run(budget);
  }

  @Override
  void release() {
    recorder = null;
    played = 0;
    live = false;
    engine.releaseRunState();
    cpu.jumpListeners().forgetRun();
    cpu.reset();
    space.reset();
    cpu.loadContext(resetContext);
  }

  private Stop record(PageChanges changes, long budget) {
    Stop stop = cpu.run(budget);
    // A listener would not hear an interval that is played back.
    if (REPEATABLE.contains(stop) && !engine.hooks().wereHeard()) {
      start.add(new Interval(changes.take(), keepState(), stop));
    } else {
      stopReplaying();
    }
    return stop;
  }

  private Stop play(Interval interval) {
    interval.pages.forEach(page -> space.memory().load(page.address(), page.bytes()));
    cpu.loadContext(interval.context);
    engine.hooks().stepOverNothing();
    return interval.stop;
  }

  private void stopReplaying() {
    if (!live) {
      live = true;
      recorder = null;
      space.endReload();
    }
  }

  private long keepState() {
    long context = cpu.saveContext();
    engine.keepContext(context);
    return context;
  }
}
