package dev.stowaway.abi.line;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.bytes.MalformedException;
import dev.stowaway.abi.bytes.StringTable;
import dev.stowaway.abi.elf.ElfImage;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * A file's debug sections, and the limits on reading them. Units may share their tables, and an
 * attribute may take no bytes, so a small file could otherwise ask for any amount of work.
 */
final class DebugSections {
  private static final long MAX_READ_PER_BYTE = 64;
  private static final long MAX_KEPT_PER_BYTE = 2;
  private static final long MAX_KEPT = 4_000_000;

  private final Function<String, Cursor> source;
  private final Map<String, Cursor> loaded = new HashMap<>();
  private final FileTable.Strings strings =
      new FileTable.Strings(
          new Lazy<>(() -> new StringTable(at(".debug_str", 0))),
          new Lazy<>(() -> new StringTable(at(".debug_line_str", 0))));
  private long bytes;
  private long read;
  private long kept;

  /** Takes the contents of sections by name. A missing one is empty. */
  DebugSections(Function<String, Cursor> source) {
    this.source = source;
  }

  static Function<String, Cursor> of(ElfImage image) {
    Cursor missing = Cursor.of(image.name(), new byte[0], image.isa().wordSize());
    return name -> image.section(name).map(image::contents).orElse(missing);
  }

  Cursor at(String name, long offset) {
    Cursor section = loaded.get(name);
    if (section == null) {
      section = source.apply(name);
      loaded.put(name, section);
      bytes += section.remaining();
    }
    return section.at(section.position() + offset);
  }

  FileTable.Strings strings() {
    return strings;
  }

  /** Counts attributes that were read in a pass over a unit, or for a look-up. */
  void countRead(int attributes) {
    read += attributes;
    if (read > MAX_READ_PER_BYTE * bytes) {
      throw tooMuch("more than " + MAX_READ_PER_BYTE + " attributes for each byte");
    }
  }

  /** Each look-up has an allowance of its own, since there may be any number of them. */
  void beginLookUp() {
    read = 0;
  }

  /** Counts an address range, a scope or a field of an abbreviation, which stay in memory. */
  void countKept() {
    long limit = Math.min(MAX_KEPT, MAX_KEPT_PER_BYTE * bytes);
    if (++kept > limit) {
      throw tooMuch("more than " + limit + " ranges, scopes and abbreviations");
    }
  }

  private MalformedException tooMuch(String what) {
    return at(".debug_info", 0).malformed("it has " + what);
  }
}
