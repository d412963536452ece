package dev.stowaway.emulator.cpu;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.emulator.unicorn.Engine;
import java.util.ArrayList;
import java.util.List;

/** Works out how much of each basic block has run, from where blocks begin and the CPU stops. */
final class BlockTracker implements Engine.BlockListener {
  private static final AddressRange NO_BLOCK = new AddressRange(0, 0);

  private final List<BlockObserver> observers = new ArrayList<>();
  private final long routines;
  private AddressRange block = NO_BLOCK;

  /** Addresses include the Thumb bit. Code from {@code routines} up is ours, and not reported. */
  BlockTracker(long routines) {
    this.routines = routines;
  }

  void add(BlockObserver observer) {
    observers.add(observer);
  }

  @Override
  public void enter(long address, int size) {
    if (address < routines) {
      stoppedAt(block.end());
      block = new AddressRange(address, address + size);
      for (BlockObserver observer : observers) {
        observer.entering(address);
      }
    }
  }

  /** Reports the current block, as far as it ran. */
  void stoppedAt(long pc) {
    AddressRange ran = block.contains(pc) ? new AddressRange(block.start(), pc) : block;
    block = NO_BLOCK;
    if (ran.size() != 0) {
      for (BlockObserver observer : observers) {
        observer.ran(ran);
      }
    }
  }
}
