package dev.stowaway.simulator.cost;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.emulator.cpu.BlockObserver;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.unwinder.record.AccessListener;
import dev.stowaway.unwinder.record.Operation;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the counters at the probe's calls of {@code cost_mark}, and keeps the differences. */
final class Marks implements Instrument {
  private static final String MARK = "cost_mark";

  /** The limit on a run's instructions, which is about ten times what stock needs. */
  private static final long BUDGET = 100_000_000;

  private final SortedMap<Integer, Sample> byDepth = new TreeMap<>();
  private final Set<Long> written = new HashSet<>();
  private final GuestProfiler profiler = new GuestProfiler();
  private Sample start = new Sample(0, Map.of(), Map.of(), 0);
  private int writtenAtStart;
  private @Nullable Run run;
  private @Nullable BlockObserver blocks;
  private int warmUps;

  /**
   * Reads nothing yet.
   *
   * @param warmUps how many measurements to leave without instructions, since counting is slow
   */
  Marks(int warmUps) {
    this.warmUps = warmUps;
  }

  /** The last sample at each depth, so that a first round can warm the program's runtime up. */
  List<Sample> samples() {
    return List.copyOf(byDepth.values());
  }

  /** How many words of the runtime's memory were first written after the last opening mark. */
  int newWords() {
    return written.size() - writtenAtStart;
  }

  @Override
  public void started(Run started) {
    run = started;
    started.machine().limitInstructions(BUDGET);
    if (started.spec().scheme().runsInGuest()) {
      blocks = profiler.watchCalls(started);
    }
    Guest guest = started.guest();
    guest.observe(guest.code().symbol(MARK).orElseThrow().address(), () -> mark(started));
  }

  @Override
  public void ended(Run ended, Outcome outcome) {
    profiler.ended(ended, outcome);
  }

  @Override
  public AccessListener accesses() {
    return (access, address) -> {
      if (access != AccessListener.Access.LOAD && isRuntimeMemory(address)) {
        written.add(address);
      }
    };
  }

  private boolean isRuntimeMemory(long address) {
    Run current = Objects.requireNonNull(run);
    long storage = current.guest().threadStorage();
    return new AddressRange(storage, storage + Guest.THREAD_STORAGE_SIZE).contains(address)
        || (current.runtime() instanceof JavaRuntime java
            && java.arena().extent().contains(address));
  }

  private void mark(Run current) {
    Guest guest = current.guest();
    int depth = (int) new FunctionEntry(guest).argument(0);
    if (depth != 0 && blocks != null && warmUps-- == 0) {
      current.machine().countInstructions();
      current.machine().observeBlocks(blocks);
    }
    long instructions =
        current.spec().scheme().runsInGuest() ? current.machine().instructionCount() : 0;
    Map<Operation, Counts> counts = Counts.byOperation(current);
    Map<Operation, GuestCounts> inGuest = profiler.take();
    if (depth != 0) {
      start = new Sample(depth, counts, Map.of(), instructions);
      writtenAtStart = written.size();
      return;
    }
    counts.replaceAll((each, now) -> now.minus(start.operations().getOrDefault(each, Counts.NONE)));
    counts.values().removeIf(Counts.NONE::equals);
    byDepth.put(
        start.depth(),
        new Sample(start.depth(), counts, inGuest, instructions - start.instructions()));
  }
}
