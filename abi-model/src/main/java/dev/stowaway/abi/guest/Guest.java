package dev.stowaway.abi.guest;

import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.Memory;
import dev.stowaway.abi.memory.MemoryFault;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * What a machine offers to a runtime that is written in Java. Handlers run while the CPU is
 * stopped. A {@link MemoryFault} that leaves a handler is the running thread's SIGSEGV; any other
 * {@link dev.stowaway.abi.StowawayException} ends the run with its message.
 */
public interface Guest {
  /** The size of {@link #threadStorage}, in bytes. */
  int THREAD_STORAGE_SIZE = 256;

  Isa isa();

  Memory memory();

  /** The registers of whichever thread is running. */
  Registers registers();

  /** The objects that are mapped now. It is a new instance after each load and unload. */
  CodeMap code();

  /** Reports each mapped object, now and as more are loaded, before any of its code runs. */
  void onLoad(Consumer<LoadedObject> listener);

  /** Runs a handler on each new thread but the first, before its first instruction. */
  void onThreadStart(Runnable handler);

  /** Maps zeroed memory that can be read and written, but not executed. */
  long mapData(long size);

  /**
   * Maps a page whose loads and stores a handler carries out. It sees the registers as they are at
   * the instruction, and must not change them. From now on the guest may run more slowly.
   */
  long mapHandled(Memory handler);

  /** Maps room for code, to be filled with {@link #intercept}s at multiples of 16 bytes. */
  long mapCode(long size);

  /**
   * Runs a handler in place of the instruction at a code pointer, until that code is unmapped. The
   * handler sees the address as the PC and must {@link Registers#jump} elsewhere.
   */
  void intercept(long pointer, Runnable handler);

  /** Runs a handler each time before the instruction at an address, which runs unless it jumps. */
  void observe(long address, Runnable handler);

  /**
   * Runs a listener each time that a jump, a call or a return comes to an address. It may only
   * look, and changes neither the guest's time nor its schedule.
   *
   * @return what ends the listening
   */
  Runnable listenAt(long address, Runnable listener);

  /** Observes those of some functions that an object defines. */
  default void observe(LoadedObject object, List<String> functions, Runnable handler) {
    object.addressesOf(functions).forEach(address -> observe(address, handler));
  }

  /**
   * Asks a handler first when a thread jumps to memory that is not executable. If it returns true
   * it has chosen another PC, and no signal is raised.
   */
  void onBadJump(LongPredicate handler);

  /** Signs a pointer as the CPU does; the pointer itself on a CPU that cannot. */
  long sign(long pointer, long modifier, SigningKey key);

  /** The running thread's number: 1 for the first thread, then rising, never reused. */
  int threadId();

  /**
   * The running thread or task. It is for those who watch a run: no runtime could know its task.
   */
  default ExecutionContext context() {
    return new ExecutionContext(threadId(), 0);
  }

  /** The address of the running thread's own block of memory, zeroed when the thread starts. */
  long threadStorage();

  /** The end of the mapping that holds an address: as far as a stack there can reach. */
  long mappingEnd(long address);

  /** Whether instructions can be fetched from an address. */
  boolean isExecutable(long address);
}
