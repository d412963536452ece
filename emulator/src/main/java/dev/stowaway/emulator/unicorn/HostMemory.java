package dev.stowaway.emulator.unicorn;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.stowaway.abi.StowawayException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Anonymous memory of the host, which Java and the engine both use directly. */
public final class HostMemory {
  private static final int READ_WRITE = 3;
  private static final int READ_EXECUTE = 5;
  private static final int MAP_FIXED = 0x10;

  /** MAP_PRIVATE, MAP_ANONYMOUS and MAP_NORESERVE. */
  private static final int LAZY = Platform.isMac() ? 0x1042 : 0x4022;

  static {
    Native.register(HostMemory.class, NativeLibraries.open(Platform.C_LIBRARY_NAME));
  }

  private HostMemory() {}

  /** Maps zeroed pages and returns their address. A nonzero address replaces the pages there. */
  public static long map(long address, int size) {
    long result = mmap(address, size, READ_WRITE, address == 0 ? LAZY : LAZY | MAP_FIXED, -1, 0);
    if (result == -1) {
      throw new StowawayException(
          "the host refused more memory for the guest; free some, or raise `ulimit -v`");
    }
    return result;
  }

  /** Maps instructions for the host's own processor, and returns their address. */
  static long mapCode(byte[] code) {
    long address = map(0, code.length);
    view(address, code.length).put(code);
    if (mprotect(address, code.length, READ_EXECUTE) != 0) {
      throw new StowawayException("the host refuses executable memory; allow it for java");
    }
    return address;
  }

  public static ByteBuffer view(long address, long size) {
    return new Pointer(address).getByteBuffer(0, size).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** All of a block that the C library's allocator has returned. */
  static ByteBuffer allocationAt(long address) {
    String sizeOf = Platform.isMac() ? "malloc_size" : "malloc_usable_size";
    Function function = NativeLibraries.open(Platform.C_LIBRARY_NAME).getFunction(sizeOf);
    return view(address, function.invokeLong(new Object[] {address}));
  }

  public static native int munmap(long address, long size);

  private static native int mprotect(long address, long size, int protection);

  private static native long mmap(long at, long size, int prot, int flags, int fd, long offset);
}
