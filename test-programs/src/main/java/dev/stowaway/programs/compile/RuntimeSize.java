package dev.stowaway.programs.compile;

import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The bytes of exception runtime in a program, as the linker's map lists them.
 *
 * @param proposal those of a native runtime that was linked in
 * @param toolchain those of the toolchain's unwinder and its C++ library's exception support
 */
public record RuntimeSize(Bytes proposal, Bytes toolchain) {
  /** An input section, its address, its size and its file. A long name has a line to itself. */
  private static final Pattern SECTION =
      Pattern.compile("(?m)^ ([.\\w]\\S*)\\s+0x(\\p{XDigit}+)\\s+0x(\\p{XDigit}+) (\\S.*)$");

  /** The members of libgcc, libstdc++, libc++abi and libunwind that throw, catch and unwind. */
  private static final Pattern TOOLCHAIN =
      Pattern.compile(
          "/lib[\\w+]+\\.a\\((eh_|unwind-|pr-support|libunwind|Unwind|cxa_(exception|personality|handlers)|fallback_malloc)[^/]*\\)$");

  private static final Pattern CONSTANTS =
      Pattern.compile(
          "\\.(rodata|data\\.rel\\.ro|eh_frame|gcc_except_table|ARM\\.ex|(pre)?init_array|fini_array).*");
  private static final Pattern DATA = Pattern.compile("\\.t?(data|bss).*|\\.noinit.*|COMMON");
  private static final Pattern UNLOADED =
      Pattern.compile(
          "\\.(debug|comment|note|ARM\\.attributes|group|stapsdt|rela?\\.|got|i?plt|igot).*");

  /**
   * Sizes by kind.
   *
   * @param constants read-only data, with unwind entries and exception tables
   * @param data writable data, with one thread's copy of what is thread-local
   */
  public record Bytes(long code, long constants, long data) {}

  /**
   * Reads a map that GNU ld wrote.
   *
   * @param proposal the path of the native runtime's object or archive
   */
  static RuntimeSize of(String map, Optional<String> proposal) {
    return new RuntimeSize(
        bytes(map, file -> proposal.filter(file::startsWith).isPresent()),
        bytes(map, TOOLCHAIN.asPredicate()));
  }

  private static Bytes bytes(String map, Predicate<String> files) {
    long code = 0;
    long constants = 0;
    long data = 0;
    for (Matcher section = SECTION.matcher(map); section.find(); ) {
      String name = section.group(1);
      // A section that was discarded has no address.
      if (section.group(2).matches("0+")
          || !files.test(section.group(4))
          || UNLOADED.matcher(name).matches()) {
        continue;
      }
      long size = Long.parseLong(section.group(3), 16);
      if (CONSTANTS.matcher(name).matches()) {
        constants += size;
      } else if (DATA.matcher(name).matches()) {
        data += size;
      } else {
        code += size;
      }
    }
    return new Bytes(code, constants, data);
  }
}
