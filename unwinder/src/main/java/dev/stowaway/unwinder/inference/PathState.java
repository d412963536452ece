package dev.stowaway.unwinder.inference;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The registers and the stack on one path through a function. A null value is not known. */
final class PathState {
  /** Stands for no condition, as "always" does in ARM code. */
  static final int ALWAYS = 14;

  /** Keeps values small in code that follows a long chain of pointers. */
  private static final int MAX_LOADS = 3;

  /** The next instruction, as a code pointer. */
  long pointer;

  /** The ARM condition that this path takes to hold. */
  int assumed = ALWAYS;

  /** What is left of a Thumb IT block, as the processor's ITSTATE. */
  int itState;

  /** Whether the path has passed a call, which may be one that never returns. */
  boolean hasCalled;

  private final Map<Integer, Value> registers = new HashMap<>();

  /** By address, in the order of the stores. */
  private final Map<Value, Optional<Value>> stores = new LinkedHashMap<>();

  PathState(long pointer) {
    this.pointer = pointer;
  }

  PathState copy() {
    PathState copy = new PathState(pointer);
    copy.assumed = assumed;
    copy.itState = itState;
    copy.hasCalled = hasCalled;
    copy.registers.putAll(registers);
    copy.stores.putAll(stores);
    return copy;
  }

  @Nullable Value get(int register) {
    return registers.get(register);
  }

  void set(int register, @Nullable Value value) {
    registers.compute(register, (unused, old) -> value);
  }

  void clobber(int register) {
    registers.remove(register);
  }

  /** A register plus a constant. */
  @Nullable Value sum(int register, long offset) {
    Value value = get(register);
    return value == null ? null : value.plus(offset);
  }

  void assign(int target, int source, long offset) {
    set(target, sum(source, offset));
  }

  /** Adds one register to another, or with a sign of -1 subtracts it. */
  void add(int target, int source, int sign, int amount) {
    Value known = get(amount);
    set(target, known != null && known.isConstant() ? sum(source, sign * known.offset()) : null);
  }

  void load(int target, @Nullable Value address) {
    if (address == null || address.loads() == MAX_LOADS) {
      clobber(target);
    } else {
      set(target, stores.getOrDefault(address, Optional.of(Value.at(address))).orElse(null));
    }
  }

  void store(int source, @Nullable Value address) {
    if (address != null) {
      stores.put(address, Optional.ofNullable(get(source)));
    }
  }

  void transfer(boolean isLoad, int register, @Nullable Value address) {
    if (isLoad) {
      load(register, address);
    } else {
      store(register, address);
    }
  }

  /** The first place, relative to a register's first value, that holds another's first value. */
  Optional<Value> placeOf(int register, int base) {
    Optional<Value> wanted = Optional.of(Value.of(register));
    return stores.entrySet().stream()
        .filter(store -> store.getKey().register() == base && store.getValue().equals(wanted))
        .map(Map.Entry::getKey)
        .findFirst();
  }
}
