package dev.stowaway.emulator.cpu;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.unicorn.GuestHooks;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Listens at the targets of jumps, calls and returns, without stopping the CPU. Each target begins
 * a basic block, so other code runs at full speed.
 */
public final class JumpListeners {
  private record Arrival(long pc, long stackPointer) {}

  private static final long NOWHERE = -1;

  private final GuestHooks hooks;
  private final RegisterCache registers;
  private final AddressSpace space;

  private final Isa isa;

  /** The addresses whose code may have been translated without its hook. */
  private final List<Long> stale = new ArrayList<>();

  /**
   * A budget can end between a block's hook and its first instruction. The hook then runs again.
   */
  private final Set<Arrival> alreadyTold = new HashSet<>();

  private long lastArrival = NOWHERE;

  JumpListeners(GuestHooks hooks, RegisterCache registers, AddressSpace space, Isa isa) {
    this.hooks = hooks;
    this.registers = registers;
    this.space = space;
    this.isa = isa;
  }

  /** Sets the one listener of an address. Another listener may call this. */
  public void add(long address, Runnable listener) {
    if (hooks.listenAt(address, () -> arrive(address, listener))) {
      stale.add(address);
    }
  }

  public void remove(long address) {
    hooks.stopListeningAt(address);
    alreadyTold.removeIf(arrival -> arrival.pc == address);
  }

  /** Keeps the next arrival at an address with this stack pointer from its listener. */
  public void skipArrival(long address, long stackPointer) {
    if (hooks.isListeningAt(address)) {
      alreadyTold.add(new Arrival(address, stackPointer));
    }
  }

  public void forgetRun() {
    alreadyTold.clear();
  }

  void beforeRun() {
    lastArrival = NOWHERE;
    dropStaleCode();
  }

  void afterRun() {
    if (lastArrival != NOWHERE && lastArrival == registers.pc()) {
      alreadyTold.add(here());
    }
  }

  private void arrive(long address, Runnable listener) {
    try {
      registers.assumePc(address);
      if (alreadyTold.isEmpty() || !alreadyTold.remove(here())) {
        listener.run();
        dropStaleCode();
      }
      // A listener that has removed itself will not be called again to clear the mark.
      lastArrival = hooks.isListeningAt(address) ? address : NOWHERE;
    } finally {
      registers.invalidate();
    }
  }

  private Arrival here() {
    return new Arrival(registers.pc(), registers.get(isa.registers().stackPointer()));
  }

  private void dropStaleCode() {
    if (!stale.isEmpty()) {
      stale.forEach(address -> space.dropTranslations(address, address + 1));
      stale.clear();
    }
  }
}
