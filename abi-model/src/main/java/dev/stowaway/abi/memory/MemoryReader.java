package dev.stowaway.abi.memory;

/** Little-endian guest memory, for reading. A bad address is a {@link MemoryFault}. */
@FunctionalInterface
public interface MemoryReader {
  /** The 1, 2, 4 or 8 bytes at an address, zero-extended. */
  long read(long address, int size);

  default byte[] readBytes(long address, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) read(address + i, 1);
    }
    return bytes;
  }
}
