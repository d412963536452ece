package dev.stowaway.emulator.cpu;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.emulator.unicorn.Engine;
import java.util.function.ToIntFunction;

/** Counts instructions a basic block at a time. */
final class InstructionCounter implements Engine.BlockListener {
  private static final AddressRange NO_BLOCK = new AddressRange(0, 0);

  private final ToIntFunction<AddressRange> instructionsIn;
  private final long routines;
  private AddressRange block = NO_BLOCK;
  private long count;

  /** Addresses include the Thumb bit. Code from {@code routines} up is ours, and not counted. */
  InstructionCounter(ToIntFunction<AddressRange> instructionsIn, long routines) {
    this.routines = routines;
    this.instructionsIn = instructionsIn;
  }

  @Override
  public void enter(long address, int size) {
    if (address < routines) {
      stoppedAt(block.end());
      block = new AddressRange(address, address + size);
    }
  }

  /** Counts the current block, as far as it ran. */
  void stoppedAt(long pc) {
    AddressRange ran = block.contains(pc) ? new AddressRange(block.start(), pc) : block;
    count += ran.size() == 0 ? 0 : instructionsIn.applyAsInt(ran);
    block = NO_BLOCK;
  }

  long count() {
    return count;
  }
}
