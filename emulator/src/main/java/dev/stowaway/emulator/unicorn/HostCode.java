package dev.stowaway.emulator.unicorn;

import com.sun.jna.Platform;
import java.util.HexFormat;

/**
 * A short routine for the host's own processor, for a hook that would be too slow in Java. Each
 * line of a listing has the bytes of an instruction and then its text; a test assembles the text.
 */
record HostCode(String x64, String arm64) {
  static byte[] bytesOf(String listing) {
    StringBuilder digits = new StringBuilder();
    for (String line : listing.split("\n", -1)) {
      digits.append(line, 0, Math.max(line.indexOf(' '), 0));
    }
    return HexFormat.of().parseHex(digits);
  }

  byte[] bytes() {
    return bytesOf(Platform.isARM() ? arm64 : x64);
  }
}
