package dev.stowaway.emulator.cortexm;

import static dev.stowaway.abi.isa.CortexMException.FIRST_INTERRUPT;
import static dev.stowaway.abi.isa.CortexMException.HARD_FAULT;
import static dev.stowaway.abi.isa.CortexMException.NMI;
import static dev.stowaway.abi.isa.CortexMException.PEND_SV;
import static dev.stowaway.abi.isa.CortexMException.SV_CALL;
import static dev.stowaway.abi.isa.CortexMException.SYS_TICK;

import dev.stowaway.emulator.arm.CortexMCpu.Masks;
import java.util.BitSet;
import java.util.List;

/**
 * The state and the priority of every exception (Armv7-M ARM, B1.5.4), and the registers for those
 * of the interrupts (B3.4). A lower number is a higher priority.
 */
final class Nvic implements Device {
  /** The exceptions of a Cortex-M4 with all of its 240 interrupts. */
  static final int EXCEPTIONS = 256;

  /** The priority of Thread mode, which every exception preempts. */
  static final int BASE_LEVEL = 256;

  static final int NONE = 0;
  static final int STIR = 0xe000_ef00;

  private static final int ICTR = 0xe000_e004;
  private static final int ISER = 0xe000_e100;
  private static final int ICER = 0xe000_e180;
  private static final int ISPR = 0xe000_e200;
  private static final int ICPR = 0xe000_e280;
  private static final int IABR = 0xe000_e300;
  private static final int IPR = 0xe000_e400;
  private static final int IPR_END = 0xe000_e5f0;
  private static final int BANK_SIZE = 0x80;
  private static final int STIR_INTID = 0x1ff;

  private final BitSet enabled = new BitSet();
  private final BitSet pending = new BitSet();
  private final BitSet active = new BitSet();

  /** The interrupts whose device holds its line high. */
  private final BitSet asserted = new BitSet();

  private final int[] priorities = new int[EXCEPTIONS];
  private int priorityGroup;

  Nvic() {
    List.of(NMI, HARD_FAULT, SV_CALL, PEND_SV, SYS_TICK).forEach(enabled::set);
    priorities[NMI] = -2;
    priorities[HARD_FAULT] = -1;
  }

  boolean isEnabled(int number) {
    return enabled.get(number);
  }

  void setEnabled(int number, boolean value) {
    enabled.set(number, value);
  }

  boolean isPending(int number) {
    return pending.get(number);
  }

  /** A level-sensitive interrupt stays pending until its handler is entered (B3.4.1). */
  void setPending(int number, boolean value) {
    pending.set(number, value || (asserted.get(number) && !active.get(number)));
  }

  boolean isInterruptPending() {
    return pending.nextSetBit(FIRST_INTERRUPT) >= 0;
  }

  void setLine(int number, boolean high) {
    asserted.set(number, high);
    setPending(number, isPending(number));
  }

  boolean isActive(int number) {
    return active.get(number);
  }

  void setActive(int number, boolean value) {
    active.set(number, value);
    setPending(number, isPending(number));
  }

  int activeCount() {
    return active.cardinality();
  }

  /** AIRCR.PRIGROUP. */
  int priorityGroup() {
    return priorityGroup;
  }

  void setPriorityGroup(int value) {
    priorityGroup = value;
  }

  /** The enabled, pending exception of the highest priority and lowest number, or {@link #NONE}. */
  int firstPending() {
    int first = NONE;
    for (int n = pending.nextSetBit(0); n >= 0; n = pending.nextSetBit(n + 1)) {
      if (enabled.get(n) && (first == NONE || priorities[n] < priorities[first])) {
        first = n;
      }
    }
    return first;
  }

  boolean preempts(int number, int executionPriority) {
    return enabled.get(number) && group(priorities[number]) < executionPriority;
  }

  /** The execution priority that the active exceptions alone give. */
  int activePriority() {
    int highest = BASE_LEVEL;
    for (int n = active.nextSetBit(0); n >= 0; n = active.nextSetBit(n + 1)) {
      // An injected interrupt has a number past the last, and nothing configurable preempts it.
      highest = Math.min(highest, n < EXCEPTIONS ? group(priorities[n]) : 0);
    }
    return highest;
  }

  /** The manual's {@code ExecutionPriority()}. */
  int executionPriority(Masks masks) {
    int boosted = masks.basepri() == 0 ? BASE_LEVEL : group(masks.basepri());
    return Math.min(activePriority(), masks.faultmask() ? -1 : masks.primask() ? 0 : boosted);
  }

  /** The priorities of four exceptions, as an IPR or an SHPR holds them. */
  long readPriorities(int first) {
    long word = 0;
    for (int i = 0; i < Integer.BYTES && first + i < EXCEPTIONS; i++) {
      word |= (long) priorities[first + i] << (i * Byte.SIZE);
    }
    return word;
  }

  void writePriorities(int first, int value, int mask) {
    for (int i = 0; i < Integer.BYTES && first + i < EXCEPTIONS; i++) {
      if (Device.isSet(mask, i * Byte.SIZE)) {
        priorities[first + i] = Byte.toUnsignedInt((byte) (value >> (i * Byte.SIZE)));
      }
    }
  }

  @Override
  public long read(int address) {
    if (address >= IPR && address < IPR_END) {
      return readPriorities(FIRST_INTERRUPT + address - IPR);
    }
    return switch (address & -BANK_SIZE) {
      case ISER, ICER -> readBits(enabled, address);
      case ISPR, ICPR -> readBits(pending, address);
      case IABR -> readBits(active, address);
      default -> address == ICTR ? (EXCEPTIONS - FIRST_INTERRUPT - 1) / Integer.SIZE : ABSENT;
    };
  }

  @Override
  public boolean write(int address, int value, int mask) {
    int bank = address & -BANK_SIZE;
    if (address >= IPR && address < IPR_END) {
      writePriorities(FIRST_INTERRUPT + address - IPR, value, mask);
    } else if (address == STIR) {
      int number = FIRST_INTERRUPT + (value & STIR_INTID);
      pending.set(number, number < EXCEPTIONS);
    } else if (bank >= ISER && bank <= ICPR) {
      for (int i = 0, n = firstIn(address); i < Integer.SIZE && n < EXCEPTIONS; i++, n++) {
        if (Device.isSet(value, i) && bank <= ICER) {
          setEnabled(n, bank == ISER);
        } else if (Device.isSet(value, i)) {
          setPending(n, bank == ISPR);
        }
      }
    } else {
      return read(address) != ABSENT;
    }
    return true;
  }

  private static long readBits(BitSet bits, int address) {
    long word = 0;
    for (int i = 0, n = firstIn(address); i < Integer.SIZE && n < EXCEPTIONS; i++, n++) {
      word |= bits.get(n) ? 1L << i : 0;
    }
    return word;
  }

  private static int firstIn(int address) {
    return FIRST_INTERRUPT + (address & (BANK_SIZE - 1)) * Byte.SIZE;
  }

  /** Only the group priority decides preemption. The bits below it order pending exceptions. */
  private int group(int priority) {
    return priority < 0 ? priority : priority & -(2 << priorityGroup);
  }
}
