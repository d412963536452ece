package dev.stowaway.unwinder.scheme;

import dev.stowaway.abi.event.SlotVerdict;
import dev.stowaway.abi.isa.Isa;

/**
 * A scheme's only way to the guest. Each access is counted as cost, and is a step at which another
 * thread or a signal handler may run.
 */
public interface Port {
  /** The size of {@link #globals}, in bytes. */
  int GLOBALS_SIZE = 65536;

  /** The guest's instruction set. */
  Isa isa();

  /** The size of a pointer, and so of each load and store, in bytes. */
  int wordSize();

  /** Reads a word. At an address that is not mapped, the guest gets a segmentation fault. */
  long load(long address);

  /** Writes a word. */
  void store(long address, long value);

  /** Atomically stores a word if the expected one is there, and says whether it was. */
  boolean compareAndSwap(long address, long expected, long value);

  /** Reads a field of a record. */
  default long load(long record, Field field) {
    return load(record + (long) field.ordinal() * wordSize());
  }

  /** Writes a field of a record. */
  default void store(long record, Field field, long value) {
    store(record + (long) field.ordinal() * wordSize(), value);
  }

  /**
   * Reads one of the running thread's registers, by its DWARF number. One that is not callee-saved
   * stays with the thread when stacks are switched, so it counts as a thread-local access.
   */
  long loadRegister(int register);

  /** Writes a register, which counts as for {@link #loadRegister}. */
  void storeRegister(int register, long value);

  /** The address of the scheme's process-wide memory, zeroed at the start. */
  long globals();

  /** The running thread. This is the only way to it, and counts as a thread-local access. */
  GuestThread thread();

  /** Loads the number of records that exist in the process. */
  long liveRecords();

  /** The address of a word in a C++ exception's header that a scheme may use; 0 if foreign. */
  long spareWord(long exception);

  /** Starts a walk at the frame of the entry point that the guest called. */
  Frame stack();

  /** How far a stack reaches. A real runtime needs TLS to know, so this counts as such. */
  long stackEnd(long stackPointer);

  /** Whether an address is that of a record in the arena, be it live or free. */
  boolean isInArena(long address);

  /** Whether an address lies in the code of any loaded object. */
  boolean isText(long address);

  /** Whether an address lies in a section of that name, in any loaded object. */
  boolean isInSection(String name, long address);

  /** A pointer without its signature. */
  long strip(long pointer);

  /** Tells whoever traces the run what the scheme made of the value in a frame's slot. */
  void reportSlotTest(Frame frame, long value, SlotVerdict verdict);
}
