package dev.stowaway.abi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.Arrays;
import java.util.HexFormat;

/** Builds little-endian bytes, and serves as the memory that holds them. */
public final class Asm implements MemoryReader {
  private final long origin;
  private byte[] bytes = new byte[64];
  private int size;

  public Asm() {
    this(0);
  }

  public Asm(long origin) {
    this.origin = origin;
  }

  /** The address of the next byte. */
  public long here() {
    return origin + size;
  }

  public Asm number(int width, long value) {
    if (size + width > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * bytes.length);
    }
    size += width;
    return patch(here() - width, width, value);
  }

  public Asm patch(long address, int width, long value) {
    for (int i = 0; i < width; i++) {
      bytes[(int) (address - origin) + i] = (byte) (value >> (8 * i));
    }
    return this;
  }

  public Asm u8(long value) {
    return number(1, value);
  }

  public Asm u16(long value) {
    return number(2, value);
  }

  public Asm u32(long value) {
    return number(4, value);
  }

  public Asm u64(long value) {
    return number(8, value);
  }

  public Asm uleb(long value) {
    return value >>> 7 == 0 ? u8(value) : u8(value | 0x80).uleb(value >>> 7);
  }

  public Asm sleb(long value) {
    return value >= -64 && value < 64 ? u8(value & 0x7f) : u8(value | 0x80).sleb(value >> 7);
  }

  public Asm string(String text) {
    return append(text.getBytes(UTF_8)).u8(0);
  }

  /** Appends bytes that are written like {@code 0c 07 08}. */
  public Asm hex(String digits) {
    return append(HexFormat.of().parseHex(digits.replace(" ", "")));
  }

  public Asm append(byte[] more) {
    for (byte each : more) {
      u8(each);
    }
    return this;
  }

  /** Appends a part after its length, which takes {@code width} bytes. */
  public Asm sized(int width, Asm part) {
    return number(width, part.size).append(part.bytes());
  }

  public byte[] bytes() {
    return Arrays.copyOf(bytes, size);
  }

  public Cursor cursor() {
    return cursor(8);
  }

  public Cursor cursor(int wordSize) {
    return Cursor.of("test", bytes(), wordSize).movedTo(origin);
  }

  @Override
  public long read(long address, int width) {
    if (address < origin || address > here() - width) {
      throw new MemoryFault(address);
    }
    long value = 0;
    for (int i = 0; i < width; i++) {
      value |= (bytes[(int) (address - origin) + i] & 0xffL) << (8 * i);
    }
    return value;
  }
}
