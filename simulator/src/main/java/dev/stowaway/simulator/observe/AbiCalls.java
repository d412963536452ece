package dev.stowaway.simulator.observe;

import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.abi.guest.Guest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The calls into the runtime that have begun and not ended. */
final class AbiCalls {
  /** More than the frames of any runtime, between its entry point and its next inner call. */
  private static final long RUNTIME_FRAMES = 16 << 10;

  private final Guest guest;
  private final AbiListener listener;
  private final Map<ExecutionContext, List<AbiCall>> byContext = new HashMap<>();

  /** Several have the same CFA if one has tail-called the next. */
  private final Map<Long, List<AbiCall>> byFrame = new HashMap<>();

  AbiCalls(Guest guest, AbiListener listener) {
    this.guest = guest;
    this.listener = listener;
  }

  void begin(AbiCall call) {

    byContext.computeIfAbsent(call.context, unused -> new ArrayList<>()).add(call);
    byFrame.computeIfAbsent(call.cfa, unused -> new ArrayList<>()).add(call);
    listener.entered(call);
  }

  void end(AbiCall call) {
    List<AbiCall> ofThread = byContext.getOrDefault(call.context, List.of());
    int index = ofThread.lastIndexOf(call);
    if (index >= 0) {
      ofThread.remove(index);
      byFrame.computeIfPresent(
          call.cfa, (cfa, all) -> all.remove(call) && all.isEmpty() ? null : all);
      call.listening.forEach(Runnable::run);
      listener.left(call);
    }
  }

  /** Runs an action when a call returns, and then ends it. */
  void onReturn(AbiCall call, Runnable action) {
    listen(
        call,
        guest.isa().instructionAddress(call.returnAddress),
        call.cfa,
        () -> {
          action.run();
          end(call);
        });
  }

  /** Runs an action if a call comes to an address with a stack pointer. */
  void listen(AbiCall call, long address, long stackPointer, Runnable action) {
    int register = guest.isa().registers().stackPointer();
    Runnable ifSameFrame =
        () -> {
          if (guest.registers().get(register) == stackPointer
              && withFrame(call.cfa).contains(call)) {
            action.run();
          }
        };
    call.listening.add(guest.listenAt(address, ifSameFrame));
  }

  List<AbiCall> withFrame(long cfa) {
    List<AbiCall> calls = byFrame.get(cfa);
    return calls == null ? List.of() : List.copyOf(calls);
  }

  /**
   * Those of the running thread or task, oldest first. With fibers, they may be on several stacks.
   */
  List<AbiCall> ofThread() {
    return byContext.getOrDefault(guest.context(), List.of());
  }

  /** The innermost call of the running thread whose frames may hold a stack pointer. */
  Optional<AbiCall> around(long stackPointer) {
    AbiCall nearest = null;
    for (AbiCall call : ofThread()) {
      boolean holds = call.cfa >= stackPointer && call.cfa - stackPointer < RUNTIME_FRAMES;
      nearest = holds && (nearest == null || call.cfa <= nearest.cfa) ? call : nearest;
    }
    return Optional.ofNullable(nearest);
  }

  /** Whether two calls are close enough to be on one stack. */
  boolean isNear(AbiCall one, AbiCall other) {
    return Math.abs(one.cfa - other.cfa) < RUNTIME_FRAMES;
  }
}
