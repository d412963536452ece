package dev.stowaway.emulator.unicorn;

import com.sun.jna.Callback;
import dev.stowaway.abi.StowawayException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import unicorn.UnicornConst;

/**
 * An M-profile core, with the two things that a board needs: memory-mapped registers, and an exact
 * count of instructions for its timers. Unicorn counts under a budget, but has no call to read the
 * count, so it is read from the engine ({@code emu_counter} and {@code emu_count} in uc_priv.h).
 */
public final class CortexMEngine extends ArmEngine {
  /** Memory-mapped registers. They are called in mid-instruction, and must not throw. */
  public interface Bus {
    /** Returns a negative number to make this a bad access. */
    long read(long address, int size);

    /** Returns false to make this a bad access. */
    boolean write(long address, int size, long value);
  }

  /** {@code uc_cb_mmio_read_t}. */
  public interface ReadCallback extends Callback {
    long invoke(long uc, long offset, int size, long page);
  }

  /** {@code uc_cb_mmio_write_t}. */
  public interface WriteCallback extends Callback {
    void invoke(long uc, long offset, int size, long value, long page);
  }

  /** A budget by which the two fields are found. */
  private static final long MARKER = 0x5707_a3a7_c0de_f1a9L;

  private static final int COUNTER = 0;
  private static final int BUDGET = Long.BYTES;

  private final ByteBuffer fields;
  private final List<Long> pages = new ArrayList<>();

  // JNA frees a callback that Java no longer refers to.
  private final ReadCallback onRead = (uc, offset, size, page) -> load(page + offset, size);
  private final WriteCallback onWrite =
      (uc, offset, size, value, page) -> store(page + offset, size, value);

  private @Nullable Bus bus;
  private long instructions;
  private long startedAt;

  /** How many instructions the last run began, which is one more than a budget that ran out. */
  private long begun;

  public CortexMEngine() {
    super(UnicornConst.UC_MODE_THUMB | UnicornConst.UC_MODE_MCLASS);
    // Nothing is mapped yet, so this run only stores its budget.
    super.start(1, MARKER);
    traps.take();
    ByteBuffer engine = HostMemory.view(uc, PAGE_SIZE);
    for (int at = 0; at + BUDGET < PAGE_SIZE; at += Long.BYTES) {
      if (engine.getLong(at + BUDGET) == MARKER && engine.getLong(at + COUNTER) == 0) {
        fields = HostMemory.view(uc + at, 2L * Long.BYTES);
        return;
      }
    }
    throw new StowawayException("this build of Unicorn keeps no count of instructions");
  }

  /** Sends the accesses to some pages to a bus, in place of any earlier one. */
  public void connect(List<Long> busPages, Bus newBus) {
    bus = newBus;
    for (long page : busPages) {
      if (!pages.contains(page)) {
        require(call("uc_mmio_map", uc, page, (long) PAGE_SIZE, onRead, page, onWrite, page));
        pages.add(page);
      }
    }
  }

  /** The instructions run so far under a budget. A {@link Bus} may ask too. */
  public long instructions() {
    return instructions + fields.getLong(COUNTER);
  }

  /** Whether the last run ended before its budget did. */
  public boolean stoppedEarly() {
    return begun <= fields.getLong(BUDGET);
  }

  /** Whether the last run failed at its very first instruction. */
  public boolean stoppedAtStart(long pc) {
    return begun <= 1 && pc == startedAt;
  }

  @Override
  void start(long pc, long budget) {
    startedAt = pc;
    super.start(pc, budget);
    begun = fields.getLong(COUNTER);
    // An instruction is counted before a hook stops the CPU at it, and again when it runs.
    boolean byHook = exit() == Exit.WATCHED || exit() == Exit.REQUESTED;
    instructions += Math.min(byHook ? begun - 1 : begun, fields.getLong(BUDGET));
    fields.putLong(COUNTER, 0);
  }

  private long load(long address, int size) {
    long value = bus == null || exit() == Exit.BAD_ACCESS ? -1 : bus.read(address, size);
    afterAccess(address, value >= 0);
    return value;
  }

  private void store(long address, int size, long value) {
    afterAccess(
        address, bus != null && exit() != Exit.BAD_ACCESS && bus.write(address, size, value));
  }

  /**
   * An access may make an interrupt due, so it uses up the budget. {@link #stop} would leave the
   * instruction half done, to be run again.
   */
  private void afterAccess(long address, boolean accepted) {
    if (accepted) {
      fields.putLong(BUDGET, Math.min(fields.getLong(COUNTER), fields.getLong(BUDGET)));
    } else {
      exitWith(Exit.BAD_ACCESS, address);
      stop();
    }
  }
}
