package dev.stowaway.abi.memory;

/** Little-endian guest memory. A bad address is a {@link MemoryFault}. */
public interface Memory extends MemoryReader {
  /** Stores the low 1, 2, 4 or 8 bytes of a value. */
  void write(long address, int size, long value);
}
