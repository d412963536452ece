package dev.stowaway.abi;

import java.util.Locale;

/** How values are written in messages, reports and options. */
public final class Spelling {
  private Spelling() {}

  public static String hex(long word) {
    return "0x" + Long.toHexString(word);
  }

  /** {@code END_CATCH} as {@code end-catch}. */
  public static String key(Enum<?> constant) {
    return words(constant).replace(' ', '-');
  }

  /** {@code PENDING_CALL} as {@code pending call}. */
  public static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
