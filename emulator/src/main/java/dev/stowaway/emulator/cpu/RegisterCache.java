package dev.stowaway.emulator.cpu;

import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.unicorn.Engine;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** The stopped CPU's registers: read when first asked for, and written back only if changed. */
final class RegisterCache implements Registers {
  private final Isa isa;
  private final Engine engine;
  private final int[] slots;
  private final int[] engineIds;
  private final long[] values;
  private final int pcRegister;
  private final long allSlots;
  private long known;
  private long changed;

  /** {@code ids} maps each DWARF register number to the engine's id for it. */
  RegisterCache(Engine engine, Map<Integer, Integer> ids, Isa isa) {
    this.isa = isa;
    this.engine = engine;
    this.pcRegister = isa.registers().programCounter();
    slots = new int[Collections.max(ids.keySet()) + 1];
    engineIds = new int[ids.size()];
    values = new long[ids.size()];
    allSlots = (1L << ids.size()) - 1;
    Arrays.fill(slots, -1);
    int slot = 0;
    for (var entry : new TreeMap<>(ids).entrySet()) {
      slots[entry.getKey()] = slot;
      engineIds[slot++] = entry.getValue();
    }
  }

  private RegisterCache(RegisterCache original) {
    isa = original.isa;
    engine = original.engine;
    pcRegister = original.pcRegister;
    slots = original.slots;
    engineIds = original.engineIds;
    values = original.values.clone();
    allSlots = original.allSlots;
    known = allSlots;
  }

  @Override
  public long get(int register) {
    return valueIn(slots[register]);
  }

  @Override
  public void set(int register, long value) {
    int slot = slots[register];
    long bit = 1L << slot;
    if ((known & bit) == 0 || values[slot] != value) {
      values[slot] = value;
      known |= bit;
      changed |= bit;
    }
  }

  @Override
  public long pc() {
    return isa.instructionAddress(get(pcRegister));
  }

  @Override
  public void jump(long address) {
    set(pcRegister, address);
  }

  /** Corrects the PC for a listener: a block that is chained to the next does not update it. */
  void assumePc(long address) {
    long thumbBit = get(pcRegister) - pc();
    values[slots[pcRegister]] = address | thumbBit;
  }

  /** A complete copy, which never reads from the engine. */
  RegisterCache snapshot() {
    for (int slot = 0; slot < values.length; slot++) {
      valueIn(slot);
    }
    return new RegisterCache(this);
  }

  void restore(RegisterCache snapshot) {
    System.arraycopy(snapshot.values, 0, values, 0, values.length);
    known = allSlots;
    changed = allSlots;
  }

  /** Writes the changed registers to the engine. */
  void flush() {
    if (changed != 0) {
      engine.writeSlots(engineIds, values, changed);
      changed = 0;
    }
  }

  /** Flushes and empties the cache before a run, and returns the PC to start at. */
  long flushForRun() {
    long pc = get(pcRegister);
    changed &= ~(1L << slots[pcRegister]);
    flush();
    invalidate();
    return pc;
  }

  /** Empties the cache. It must be called whenever the engine's registers have changed. */
  void invalidate() {
    known = 0;
    changed = 0;
  }

  private long valueIn(int slot) {
    if ((known & (1L << slot)) == 0) {
      known |= engine.readSlots(engineIds, values, slot, allSlots & ~known);
    }
    return values[slot];
  }
}
