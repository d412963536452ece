package dev.stowaway.emulator.memory;

/** The page size, and the protection bits, which Linux and Unicorn number alike. */
public final class Pages {
  public static final int SHIFT = 12;
  public static final int SIZE = 1 << SHIFT;

  public static final int NONE = 0;
  public static final int READ = 1;
  public static final int WRITE = 2;
  public static final int EXECUTE = 4;
  public static final int DATA = READ | WRITE;
  public static final int CODE = READ | EXECUTE;

  private Pages() {}

  public static long floor(long address) {
    return address & -SIZE;
  }

  public static long ceil(long address) {
    return floor(address + SIZE - 1);
  }
}
