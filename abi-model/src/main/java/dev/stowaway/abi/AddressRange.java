package dev.stowaway.abi;

/** The addresses from {@code start} up to, and without, {@code end}. */
public record AddressRange(long start, long end) {
  public boolean contains(long address) {
    return Long.compareUnsigned(address - start, end - start) < 0;
  }

  public long size() {
    return end - start;
  }
}
