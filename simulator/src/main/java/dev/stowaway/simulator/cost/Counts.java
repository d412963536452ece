package dev.stowaway.simulator.cost;

import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.record.Operation;
import java.util.EnumMap;
import java.util.Map;

/** Work of the Java runtime. These are counts of steps, and none of them is of instructions. */
public record Counts(
    long calls,
    long framesWalked,
    long tableLookups,
    long wordsRead,
    long wordsWritten,
    long threadLocalAccesses,
    long textTests,
    long codeReadings,
    long traps) {
  public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** What a run has done so far, for the operations that it has used; nothing under stock. */
  public static Map<Operation, Counts> byOperation(Run run) {
    Map<Operation, Counts> counts = new EnumMap<>(Operation.class);
    if (run.runtime() instanceof JavaRuntime runtime) {
      for (Operation operation : Operation.values()) {
        counts.put(operation, of(runtime.meter().cost(operation)));
      }
      counts.values().removeIf(NONE::equals);
    }
    return counts;
  }

  private static Counts of(Cost cost) {
    return new Counts(
        cost.calls,
        cost.framesWalked,
        cost.tableLookups,
        cost.wordsRead,
        cost.wordsWritten,
        cost.threadLocalAccesses,
        cost.textTests,
        cost.codeReadings,
        cost.traps);
  }

  /** The words of guest memory that were read or written. */
  public long words() {
    return wordsRead + wordsWritten;
  }

  Counts minus(Counts earlier) {
    return new Counts(
        calls - earlier.calls,
        framesWalked - earlier.framesWalked,
        tableLookups - earlier.tableLookups,
        wordsRead - earlier.wordsRead,
        wordsWritten - earlier.wordsWritten,
        threadLocalAccesses - earlier.threadLocalAccesses,
        textTests - earlier.textTests,
        codeReadings - earlier.codeReadings,
        traps - earlier.traps);
  }
}
