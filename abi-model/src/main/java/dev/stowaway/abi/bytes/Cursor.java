package dev.stowaway.abi.bytes;

import static dev.stowaway.abi.Spelling.hex;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.memory.MemoryReader;
import java.util.Arrays;

/**
 * Reads the fields of a little-endian table one after another, from a file or from guest memory,
 * and never past the table's end.
 */
public final class Cursor {
  private static final int LEB_BITS = 7;
  private static final int LEB_PAYLOAD = 0x7f;
  private static final int LEB_MORE = 0x80;

  /** Ten bytes hold any value, but assemblers pad a number to align what follows it. */
  private static final int MAX_LEB_BYTES = 32;

  private static final int MAX_STRING_BYTES = 1 << 20;

  /** An array in which the byte of an address is at that address plus {@code shift}. */
  private static final class Array implements MemoryReader {
    private final byte[] bytes;
    private final long shift;

    Array(byte[] bytes, long shift) {
      this.bytes = bytes;
      this.shift = shift;
    }

    @Override
    public long read(long address, int size) {
      long value = 0;
      for (int i = size - 1; i >= 0; i--) {
        value = value << Byte.SIZE | (bytes[(int) (address + shift) + i] & 0xff);
      }
      return value;
    }

    /** The address of the first zero byte in a range, or else the end of the range. */
    long findZero(long from, long to) {
      int at = (int) (from + shift);
      for (int stop = at + (int) Math.max(to - from, 0); at < stop && bytes[at] != 0; ) {
        at++;
      }
      return at - shift;
    }

    @Override
    public byte[] readBytes(long address, int length) {
      int first = (int) (address + shift);
      return Arrays.copyOfRange(bytes, first, first + length);
    }
  }

  private final String table;
  private final MemoryReader memory;
  private final int wordSize;
  private final long start;
  private final long end;
  private long position;

  private Cursor(String table, MemoryReader memory, int wordSize, long start, long end) {
    this.table = table;
    this.memory = memory;
    this.wordSize = wordSize;
    this.start = start;
    this.end = end;
    this.position = start;
  }

  /** Reads an array. Positions are its indexes. */
  public static Cursor of(String table, byte[] bytes, int wordSize) {
    return new Cursor(table, new Array(bytes, 0), wordSize, 0, bytes.length);
  }

  /** Reads a table of unknown size in memory. Positions are addresses. */
  public static Cursor of(String table, MemoryReader memory, int wordSize, long address) {
    return new Cursor(table, memory, wordSize, 0, Long.MAX_VALUE).at(address);
  }

  /** The same table under another name for messages. */
  public Cursor named(String name) {
    return new Cursor(name, memory, wordSize, start, end).at(position);
  }

  /** The bytes that are left, as if the first were at an address. */
  public Cursor movedTo(long address) {
    long shift = position - address;
    MemoryReader moved =
        memory instanceof Array array
            ? new Array(array.bytes, array.shift + shift)
            : (at, size) -> memory.read(at + shift, size);
    return new Cursor(table, moved, wordSize, address, address + remaining());
  }

  /** A second cursor at any position of the same table. */
  public Cursor at(long target) {
    if (Long.compareUnsigned(target - start, end - start) > 0) {
      throw malformed(hex(target) + " is out of range");
    }
    Cursor other = new Cursor(table, memory, wordSize, start, end);
    other.position = target;
    return other;
  }

  public Cursor copy() {
    return at(position);
  }

  /** Passes some bytes, and gives a cursor that reads only those. */
  public Cursor take(long length) {
    long first = position;
    skip(length);
    return new Cursor(table, memory, wordSize, first, position);
  }

  public void skip(long length) {
    if (Long.compareUnsigned(length, remaining()) > 0) {
      throw malformed("cut short at " + hex(position));
    }
    position += length;
  }

  public long position() {
    return position;
  }

  public long remaining() {
    return end - position;
  }

  public boolean hasMore() {
    return position != end;
  }

  public int wordSize() {
    return wordSize;
  }

  /** The next 1, 2, 4 or 8 bytes, zero-extended. */
  public long unsigned(int size) {
    skip(size);
    return memory.read(position - size, size);
  }

  public long signed(int size) {
    return signExtend(unsigned(size), size * Byte.SIZE);
  }

  public int u8() {
    return (int) unsigned(1);
  }

  public int u16() {
    return (int) unsigned(2);
  }

  public long u32() {
    return unsigned(4);
  }

  public long word() {
    return unsigned(wordSize);
  }

  /** Wraps the result of address arithmetic around, as the guest's words do. */
  public long wrap(long value) {
    return value & (-1L >>> (Long.SIZE - wordSize * Byte.SIZE));
  }

  /** An unsigned LEB128 number (DWARF 5, section 7.6). */
  public long uleb() {
    long value = 0;
    for (int shift = 0; shift < MAX_LEB_BYTES * LEB_BITS; shift += LEB_BITS) {
      int next = u8();
      if (shift < Long.SIZE) {
        value |= (long) (next & LEB_PAYLOAD) << shift;
      }
      if ((next & LEB_MORE) == 0) {
        return value;
      }
    }
    throw malformed("endless LEB128 number before " + hex(position));
  }

  public long sleb() {
    long first = position;
    long value = uleb();
    return signExtend(value, (int) Math.min(Long.SIZE, (position - first) * LEB_BITS));
  }

  /** A string that ends with a zero byte. */
  public String string() {
    long first = position;
    if (memory instanceof Array array) {
      // Symbol tables are mostly strings, and this loop is several times faster than the next.
      position = array.findZero(first, Math.min(end, first + MAX_STRING_BYTES));
    }
    while (u8() != 0) {
      if (position - first > MAX_STRING_BYTES) {
        throw malformed("the string at " + hex(first) + " is longer than 1 MiB");
      }
    }
    return new String(memory.readBytes(first, (int) (position - first - 1)), UTF_8);
  }

  /** A failure of this table, for the caller to throw. */
  public MalformedException malformed(String problem) {
    return new MalformedException(table, problem);
  }

  /** Reads the low bits of a value as a two's complement number. */
  public static long signExtend(long value, int bits) {
    return value << (Long.SIZE - bits) >> (Long.SIZE - bits);
  }
}
