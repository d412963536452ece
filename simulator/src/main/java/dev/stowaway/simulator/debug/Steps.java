package dev.stowaway.simulator.debug;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Knows which position of a run is one step back for each thread. An intercepted call is one step,
 * though the runtime may call a destructor or the allocator in the guest before it is over.
 */
final class Steps {
  /** A call, as it is at its first instruction. */
  record Call(long position, int thread, long stackPointer, long returnAddress) {}

  private final Map<Integer, Long> latest = new HashMap<>();
  private final Map<Integer, Deque<Call>> calls = new HashMap<>();
  private int thread = 1;
  private long position;
  private boolean wasInstruction;

  /**
   * Takes note of a position. Those between it and the last one were instructions of the thread
   * that ran then.
   */
  void reach(long now, int running, boolean instruction) {
    if (now - 1 > position || wasInstruction) {
      latest.put(thread, now - 1);
    }
    position = now;
    thread = running;
    wasInstruction = instruction;
  }

  /** An intercepted call begins here. Its return address must be heard of. */
  void enter(Call call) {
    open(thread).push(call);
  }

  LongStream returnAddresses() {
    return calls.values().stream().flatMap(Deque::stream).mapToLong(Call::returnAddress);
  }

  boolean isInCall() {
    return !open(thread).isEmpty();
  }

  /**
   * Ends the calls that have returned to this instruction, or landed here, or been left earlier.
   */
  void leave(long pc, long stackPointer, boolean landed) {
    for (Deque<Call> open = open(thread); !open.isEmpty(); open.pop()) {
      Call call = open.element();
      boolean justNow = landed || pc == call.returnAddress();
      if (stackPointer < call.stackPointer() || (stackPointer == call.stackPointer() && !justNow)) {
        return;
      }
      if (justNow) {
        latest.put(thread, call.position());
      }
    }
  }

  /** Whether a thread is still in an intercepted call that began at a position, or later. */
  boolean isInCallFrom(int of, long start) {
    return open(of).stream().anyMatch(call -> call.position() >= start);
  }

  /** The thread of the last position that was heard of. */
  int thread() {
    return thread;
  }

  /** Where a thread began its last step, or 0 if it has made none. */
  long previous(int of) {
    return latest.getOrDefault(of, 0L);
  }

  private Deque<Call> open(int of) {
    return calls.computeIfAbsent(of, unused -> new ArrayDeque<>());
  }
}
