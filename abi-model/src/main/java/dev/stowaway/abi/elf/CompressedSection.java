package dev.stowaway.abi.elf;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.bytes.Cursor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.InflaterInputStream;

/** A section with the flag SHF_COMPRESSED, as {@code -gz} makes (System V gABI, chapter 4). */
final class CompressedSection {
  private static final int ELFCOMPRESS_ZLIB = 1;
  private static final int MAX_SIZE = 128 << 20;

  private CompressedSection() {}

  /**
   * Unpacks a section.
   *
   * @param stored its bytes, with positions that are indexes of {@code file}
   */
  static Cursor inflate(String name, byte[] file, Cursor stored) {
    int type = (int) stored.word();
    long size = stored.word();
    stored.skip(stored.wordSize()); // ch_addralign
    if (type != ELFCOMPRESS_ZLIB || size < 0 || size > MAX_SIZE) {
      throw new StowawayException(
          "%s is not compressed with zlib, or unpacks to over %d MiB; link with -gz=none"
              .formatted(name, MAX_SIZE >> 20));
    }
    try (InputStream in =
        new InflaterInputStream(
            new ByteArrayInputStream(file, (int) stored.position(), (int) stored.remaining()))) {
      return Cursor.of(name, in.readNBytes((int) size), stored.wordSize());
    } catch (IOException e) {
      throw stored.malformed("its compressed data is damaged");
    }
  }
}
