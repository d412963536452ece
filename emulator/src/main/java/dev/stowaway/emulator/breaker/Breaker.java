package dev.stowaway.emulator.breaker;

import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import dev.stowaway.abi.event.BreakerEvent.WorkKind;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/**
 * One thread's breaker word, after CPython's {@code eval_breaker}. The low byte has a bit for each
 * kind of work that the thread should look for, and the rest is the instrumentation version. Work
 * that the thread has masked sets no bit, so a poll never needs to read the mask.
 */
public final class Breaker {
  public static final int ANY_THREAD_BITS = bit(WorkKind.COLLECTION) | bit(WorkKind.PENDING_CALL);
  public static final int ONE_THREAD_BITS =
      bit(WorkKind.SIGNAL) | bit(WorkKind.INTERRUPT) | bit(WorkKind.YIELD);

  private static final int VERSION_SHIFT = Byte.SIZE;
  private static final int ALL_BITS = ANY_THREAD_BITS | ONE_THREAD_BITS;

  private final int thread;
  private final Map<WorkKind, WorkQueue> queues;
  private long word;

  /** The word's value when no work waits: no bit set, and the version last seen. */
  private long idleWord;

  MaskLevel mask = MaskLevel.NONE;
  boolean tracing;

  /** A thread sees the queues of the process, and has its own for the other kinds of work. */
  Breaker(int thread, Map<WorkKind, WorkQueue> shared) {
    this.thread = thread;
    queues = new EnumMap<>(shared);
    queues.put(WorkKind.INTERRUPT, new WorkQueue());
    queues.put(WorkKind.YIELD, new WorkQueue());
  }

  public static int bit(WorkKind kind) {
    return 1 << kind.ordinal();
  }

  /** The fast path of a poll: whether there is nothing to do. */
  public boolean isQuiet() {
    return word == idleWord;
  }

  public int thread() {
    return thread;
  }

  public MaskLevel mask() {
    return mask;
  }

  /** Whether tracing was on in the version that this thread last saw. */
  public boolean isTracing() {
    return tracing;
  }

  public int bits() {
    return (int) word & ALL_BITS;
  }

  public void set(int bits) {
    word |= bits;
  }

  /** Clears some bits, and returns those of them that were set. */
  public int clear(int bits) {
    int taken = bits() & bits;
    word ^= taken;
    return taken;
  }

  /** Returns those of the given bits that have queued work which this thread's mask allows. */
  public int accepted(int bits) {
    int accepted = 0;
    for (WorkKind kind : WorkKind.values()) {
      if ((bits & bit(kind)) != 0 && !queue(kind).next(mask).isEmpty()) {
        accepted |= bit(kind);
      }
    }
    return accepted;
  }

  /** Takes work off its queue, so that no other thread finds it. */
  public void dequeue(Work work) {
    queue(work.kind()).remove(work);
  }

  WorkQueue queue(WorkKind kind) {
    return Objects.requireNonNull(queues.get(kind));
  }

  void setVersion(int version) {
    word = (long) version << VERSION_SHIFT | bits();
  }

  /** Records the word's version as seen, and returns whether it is a new one. */
  boolean noticeVersion() {
    long before = idleWord;
    idleWord = word & ~ALL_BITS;
    return idleWord != before;
  }
}
