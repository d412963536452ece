package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.guest.Guest;
import dev.stowaway.unwinder.record.Operation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The calls in progress. A thread has several when a signal handler has interrupted one. */
final class Calls {
  private final Guest guest;
  private final Map<Integer, Deque<Call>> byThread = new HashMap<>();

  Calls(Guest guest) {
    this.guest = guest;
  }

  void enter(Operation operation) {
    ofThread().push(new Call(guest, operation, false));
  }

  /** An access to the block of {@code __cxa_get_globals} is a query in the middle of a function. */
  void enterAccess() {
    ofThread().push(new Call(guest, Operation.QUERY, true));
  }

  /** Whether the running thread stands where its innermost call began. */
  boolean isAtEntry() {
    return depth() > 0 && current().entry == guest.registers().pc();
  }

  void leave() {
    ofThread().pop();
  }

  /** The running thread's innermost call. */
  Call current() {
    return ofThread().getFirst();
  }

  int depth() {
    return ofThread().size();
  }

  /** How many calls the current one has interrupted. */
  int suspended() {
    return depth() - 1;
  }

  Stream<Call> interrupted() {
    return ofThread().stream().skip(1);
  }

  int inAllThreads() {
    return byThread.values().stream().mapToInt(Deque::size).sum();
  }

  private Deque<Call> ofThread() {
    return byThread.computeIfAbsent(guest.threadId(), thread -> new ArrayDeque<>());
  }
}
