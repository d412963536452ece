package dev.stowaway.emulator.memory;

import dev.stowaway.abi.memory.Memory;
import dev.stowaway.abi.memory.MemoryFault;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The bytes of an address space. Accesses obey page protections, as the guest's own do. */
public final class GuestMemory implements Memory {
  /** Is called when Java writes to memory, because the engine cannot notice changed code. */
  @FunctionalInterface
  interface CodeListener {
    void changed(long start, long end);
  }

  /** In place of a protection: a data page that has to be charged before it is used. */
  static final int RESERVED = 8;

  private static final ByteBuffer ZERO_PAGE = ByteBuffer.allocate(Pages.SIZE);
  private static final int ADDRESS_BITS = 43;
  private static final int DIRECTORY_SHIFT = 36;
  private static final int BANKS_PER_DIRECTORY = 1 << (DIRECTORY_SHIFT - Bank.SHIFT);

  private final @Nullable Bank[] @Nullable [] directories =
      new Bank[1 << (ADDRESS_BITS - DIRECTORY_SHIFT)][];
  private final List<Bank> banks = new ArrayList<>();
  private final CodeListener codeListener;

  private final LongConsumer chargeReserved;

  GuestMemory(CodeListener codeListener, LongConsumer chargeReserved) {
    this.chargeReserved = chargeReserved;
    this.codeListener = codeListener;
  }

  /** A little-endian buffer in which to lay out a structure for {@link #writeBytes}. */
  public static ByteBuffer structure(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** All the bytes of a {@link #structure}. */
  @SuppressWarnings("ByteBufferBackingArray") // A structure has its array to itself.
  public static byte[] bytesOf(ByteBuffer structure) {
    return structure.array();
  }

  @Override
  public long read(long address, int size) {
    Bank bank = find(address);
    int at = Bank.offset(address);
    if (bank == null || bank.protections[at >>> Pages.SHIFT] == 0 || crossesPage(at, size)) {
      return structure(Long.BYTES).put(readBytes(address, size)).getLong(0);
    }
    return switch (size) {
      case Long.BYTES -> bank.bytes.getLong(at);
      case Integer.BYTES -> Integer.toUnsignedLong(bank.bytes.getInt(at));
      case Short.BYTES -> Short.toUnsignedLong(bank.bytes.getShort(at));
      default -> Byte.toUnsignedLong(bank.bytes.get(at));
    };
  }

  @Override
  public void write(long address, int size, long value) {
    Bank bank = find(address);
    int at = Bank.offset(address);
    if (bank == null
        || bank.protections[at >>> Pages.SHIFT] != Pages.DATA
        || crossesPage(at, size)) {
      writeBytes(address, Arrays.copyOf(structure(Long.BYTES).putLong(value).array(), size));
      return;
    }
    switch (size) {
      case Long.BYTES -> bank.bytes.putLong(at, value);
      case Integer.BYTES -> bank.bytes.putInt(at, (int) value);
      case Short.BYTES -> bank.bytes.putShort(at, (short) value);
      default -> bank.bytes.put(at, (byte) value);
    }
  }

  @Override
  public byte[] readBytes(long address, int length) {
    require(address, length, Pages.READ);
    return dump(address, length);
  }

  /** Reads mapped memory whatever its protection. */
  public byte[] dump(long address, int length) {
    byte[] bytes = new byte[length];
    for (long at = address, end = address + length; at < end; at = Bank.endWithin(at, end)) {
      int count = (int) (Bank.endWithin(at, end) - at);
      bank(at).bytes.get(Bank.offset(at), bytes, (int) (at - address), count);
    }
    return bytes;
  }

  /** A little-endian copy of a structure. */
  public ByteBuffer readStructure(long address, int size) {
    return ByteBuffer.wrap(readBytes(address, size)).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The bytes of a C string without its terminator, or the first {@code most} of them. */
  public byte[] readString(long address, int most) {
    int length = 0;
    while (length < most && read(address + length, 1) != 0) {
      length++;
    }
    return readBytes(address, length);
  }

  /** Writes all of the bytes, or none. */
  public void writeBytes(long address, byte[] bytes) {
    require(address, bytes.length, Pages.WRITE);
    load(address, ByteBuffer.wrap(bytes));
  }

  /** Fills mapped memory whatever its protection, as a loader or a debugger does. */
  public void load(long address, ByteBuffer source) {
    long end = address + source.remaining();
    for (long at = address; at < end; at = Bank.endWithin(at, end)) {
      int count = (int) (Bank.endWithin(at, end) - at);
      bank(at).bytes.put(Bank.offset(at), source, source.position() + (int) (at - address), count);
    }
    codeListener.changed(address, end);
  }

  /** Changes a mapped byte whatever its protection, and keeps the code translated from it. */
  public void patchUnnoticed(long address, byte value) {
    bank(address).bytes.put(Bank.offset(address), value);
  }

  /** Copies whole pages to new memory, leaving untouched those that would stay zero. */
  public void copyToZeroed(long from, long to, long size) {
    for (long done = 0; done < size; done += Pages.SIZE) {
      if (!isZeroPage(from + done)) {
        load(to + done, page(from + done));
      }
    }
  }

  public boolean isZeroPage(long address) {
    return page(address).equals(ZERO_PAGE);
  }

  /** Throws a {@link MemoryFault} for the first address of a range that lacks a protection. */
  public void require(long address, long size, int protection) {
    for (long at = address; at - address < size; at = Pages.floor(at) + Pages.SIZE) {
      if (!allows(at, protection)) {
        throw new MemoryFault(at);
      }
    }
  }

  public boolean allows(long address, int protection) {
    Bank bank = find(address);
    int page = Bank.offset(address) >>> Pages.SHIFT;
    if (bank != null && bank.protections[page] == RESERVED) {
      chargeReserved.accept(address);
    }
    return bank != null && (bank.protections[page] & protection) == protection;
  }

  /** Zeroes a range whatever its protection. */
  public void zero(long start, long end) {
    zero(start, end, false);
  }

  void zero(long start, long end, boolean keepPages) {
    for (long at = start; at < end; at = Bank.endWithin(at, end)) {
      Bank bank = find(at);
      if (bank != null) {
        bank.zero(Bank.offset(at), Bank.offset(Bank.endWithin(at, end) - 1) + 1, keepPages);
      }
    }
    codeListener.changed(start, end);
  }

  void protect(long start, long end, int protection) {
    for (long at = start; at < end; at = Bank.endWithin(at, end)) {
      Bank bank = protection == Pages.NONE ? find(at) : bank(at);
      if (bank != null) {
        int first = Bank.offset(at) >>> Pages.SHIFT;
        int count = (int) ((Bank.endWithin(at, end) - at) >>> Pages.SHIFT);
        // Copying doubles what is filled. Java's quick compiler would fill a byte at a time.
        bank.protections[first] = (byte) protection;
        for (int done = 1; done < count; done *= 2) {
          System.arraycopy(
              bank.protections,
              first,
              bank.protections,
              first + done,
              Math.min(done, count - done));
        }
      }
    }
  }

  /** A view of one page, whatever its protection. */
  ByteBuffer page(long address) {
    return bank(address).bytes.slice(Bank.offset(address), Pages.SIZE);
  }

  long hostAddress(long address) {
    return bank(address).host + Bank.offset(address);
  }

  /** Frees the host's memory. Any later access is a fault. */
  void release() {
    Arrays.fill(directories, null);
    banks.forEach(Bank::release);
    banks.clear();
  }

  private static boolean crossesPage(int offset, int size) {
    return (offset & (Pages.SIZE - 1)) > Pages.SIZE - size;
  }

  private @Nullable Bank find(long address) {
    long index = address >>> DIRECTORY_SHIFT;
    @Nullable Bank[] directory = index < directories.length ? directories[(int) index] : null;
    return directory == null ? null : directory[indexInDirectory(address)];
  }

  private Bank bank(long address) {
    Bank bank = find(address);
    if (bank == null) {
      int index = (int) (address >>> DIRECTORY_SHIFT);
      @Nullable Bank[] directory = directories[index];
      if (directory == null) {
        directory = new Bank[BANKS_PER_DIRECTORY];
        directories[index] = directory;
      }
      bank = new Bank();
      banks.add(bank);
      directory[indexInDirectory(address)] = bank;
    }
    return bank;
  }

  private static int indexInDirectory(long address) {
    return (int) (address >>> Bank.SHIFT) & (BANKS_PER_DIRECTORY - 1);
  }
}
