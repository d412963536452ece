package dev.stowaway.emulator.x64;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.icedland.iced.x86.EncodingKind;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.dec.ByteArrayCodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class EncodingTest {
  private static final List<String> PREFIXES =
      List.of("", "66", "67", "48", "6648", "4866", "f2", "f3");
  private static final List<String> ESCAPES = List.of("", "0f", "0f38", "0f3a");

  @Test
  void findsTheSameLengthsAsAFullDecoder() {
    var random = new SplittableRandom(1);
    int compared = 0;
    for (int i = 0; i < 100_000; i++) {
      byte[] code = new byte[3 * Encoding.MAX_LENGTH];
      random.nextBytes(code);
      String start =
          PREFIXES.get(i % PREFIXES.size()) + ESCAPES.get(random.nextInt(ESCAPES.size()));
      System.arraycopy(HexFormat.of().parseHex(start), 0, code, 0, start.length() / 2);
      Instruction full = new Decoder(Long.SIZE, new ByteArrayCodeReader(code)).decode();
      Encoding encoding = Encoding.at(code, 0);
      if (!full.isInvalid()
          && full.getOpCode().getEncoding() == EncodingKind.LEGACY
          && isOurs(encoding)) {
        assertThat(encoding.length())
            .as(HexFormat.of().formatHex(code))
            .isEqualTo(full.getLength());
        compared++;
      }
    }
    assertThat(compared).isGreaterThan(40_000);
  }

  /** Leaves out moves of control registers, which fault, and SSE4a and PadLock, which we lack. */
  private static boolean isOurs(Encoding encoding) {
    return !Set.of(0x0f20, 0x0f21, 0x0f22, 0x0f23, 0x0f78, 0x0fa6, 0x0fa7)
        .contains(encoding.opcode());
  }
}
