package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.unwinder.record.Operation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * The calls in progress. A thread or task has several when a signal handler has interrupted one.
 */
final class JavaCalls {
  private final Guest guest;
  private final Map<ExecutionContext, Deque<JavaCall>> byContext = new HashMap<>();

  JavaCalls(Guest guest) {
    this.guest = guest;
  }

  void enter(Operation operation) {
    ofThread().push(new JavaCall(guest, operation));
  }

  void leave() {
    ofThread().pop();
  }

  /** The running thread's innermost call. */
  JavaCall current() {
    return ofThread().getFirst();
  }

  int depth() {
    return ofThread().size();
  }

  int inAllThreads() {
    return byContext.values().stream().mapToInt(Deque::size).sum();
  }

  private Deque<JavaCall> ofThread() {
    return byContext.computeIfAbsent(guest.context(), unused -> new ArrayDeque<>());
  }
}
