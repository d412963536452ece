package dev.stowaway.programs.toolchain;

import dev.stowaway.programs.ProgramException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The linker options that a source file may ask for. As with {@link Flags}, this is a list of what
 * is allowed, and nothing on it names a file or a program.
 */
public final class LinkOptions {
  private static final String DRIVER_PREFIX = "-Wl,";
  private static final String SYMBOL = "[A-Za-z_][\\w.$]*";

  private static final Pattern ALLOWED =
      Pattern.compile(
          String.join(
              "|",
              "--(wrap|undefined|require-defined|export-dynamic-symbol)=" + SYMBOL,
              "--defsym=" + SYMBOL + "=" + SYMBOL,
              "--(gc-sections|export-dynamic|eh-frame-hdr|allow-multiple-definition)"));

  private LinkOptions() {}

  /**
   * Checks options, and writes them as the compiler takes them.
   *
   * @param words each as the linker takes it, or as a list that starts with {@code -Wl,}
   */
  public static List<String> forCompiler(List<String> words) {
    return words.stream().flatMap(LinkOptions::split).map(LinkOptions::checked).toList();
  }

  private static Stream<String> split(String word) {
    return word.startsWith(DRIVER_PREFIX)
        ? Stream.of(word.substring(DRIVER_PREFIX.length()).split(",", -1))
        : Stream.of(word);
  }

  private static String checked(String option) {
    if (!ALLOWED.matcher(option).matches()) {
      throw new ProgramException(
          "'%s' is not an allowed link option (see docs/test-programs.md); write one such as --wrap=SYMBOL, or link the program yourself and give the binary"
              .formatted(option));
    }
    return DRIVER_PREFIX + option;
  }
}
