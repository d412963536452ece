package dev.stowaway.abi;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A limit that an option can raise or lower. Sizes are in bytes. See docs/limits.md. */
public enum Limit {
  /** Of a program or a shared library, which is read into one array. */
  PROGRAM_SIZE("max-program-size", true, 512L << 20, 2047L << 20),

  /** Of accessible mappings, touched or not. The CPU engine holds 900 regions of 64 MiB. */
  MEMORY("max-memory", true, 4L << 30, 48L << 30),

  /** Alive at once. */
  THREADS("max-threads", false, 256, 900),

  /** To standard output and standard error together. */
  OUTPUT("max-output", true, 1L << 30, 1L << 50),

  /** The frames of one walk up a stack. The default is four times what 8 MiB can hold. */
  WALK_DEPTH("max-walk-depth", false, 1 << 21, 1 << 30),

  /** Of one line of a trace that is read. */
  TRACE_LINE("max-trace-line", true, 8L << 20, 1L << 30);

  private static final String UNITS = "KMGT";
  private static final int UNIT_BITS = 10;
  private static final Pattern VALUE = Pattern.compile("(\\d{1,18}) ?(?:([KMGT])(?:I?B)?)?");

  private final String key;
  private final boolean isSize;
  private final long usual;
  private final long most;

  Limit(String key, boolean isSize, long usual, long most) {
    this.key = key;
    this.isSize = isSize;
    this.usual = usual;
    this.most = most;
  }

  /** Its name in a trace's header. */
  public String key() {
    return key;
  }

  public String option() {
    return "--" + key;
  }

  /** The default. */
  public long usual() {
    return usual;
  }

  /** Reads a value as an option takes it: a number, or for a size also the likes of 64M. */
  public long parse(String text) {
    Matcher value = VALUE.matcher(text.toUpperCase(Locale.ROOT));
    if (value.matches() && (isSize || value.group(2) == null)) {
      long number = Long.parseLong(value.group(1));
      int shift = value.group(2) == null ? 0 : UNIT_BITS * (UNITS.indexOf(value.group(2)) + 1);
      if (number > 0 && number <= most >> shift) {
        return number << shift;
      }
    }
    throw new StowawayException(
        "%s takes a %s from 1 to %s, such as %s"
            .formatted(option(), isSize ? "size" : "number", format(most), format(usual)));
  }

  /** The shortest text that {@link #parse} reads as this value. */
  public String format(long value) {
    int unit = isSize ? Math.min(Long.numberOfTrailingZeros(value) / UNIT_BITS, UNITS.length()) : 0;
    return (value >> (UNIT_BITS * unit)) + (unit == 0 ? "" : UNITS.substring(unit - 1, unit));
  }

  /** A value for a sentence, such as "64 MiB". */
  public String describe(long value) {
    String text = format(value);
    return isSize && text.matches("\\d+") ? text + " bytes" : text.replaceFirst("\\D", " $0iB");
  }
}
