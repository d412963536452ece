package dev.stowaway.abi.cfi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.isa.Isa;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class RegisteredFramesTest {
  private static final long FUNCTION = 0x400;
  private static final int LIST = 8;

  /** Version 1, no augmentation, factors of 1 and -8, and the return address in column 16. */
  private static final byte[] CIE = HexFormat.of().parseHex("09000000" + "00000000" + "0100017810");

  private final ByteBuffer out =
      ByteBuffer.allocate(1 << 20).order(ByteOrder.LITTLE_ENDIAN).position(LIST);
  private final Cursor in = Cursor.of("memory", out.array(), Long.BYTES);
  private final RegisteredFrames tables =
      new RegisteredFrames(Isa.X86_64, (address, size) -> in.at(address).unsigned(size));

  @Test
  void anOlderTableCountsAgainWhenTheNewerIsDeregistered() {
    long older = list(1, 1);
    long newer = list(1, 1);
    tables.registerList(older, 1);
    tables.registerList(newer, 2);
    tables.registerList(newer, 3);

    assertThat(tables.deregister(newer)).isEqualTo(3);
    assertThat(tables.locate(FUNCTION).orElseThrow().entry()).isEqualTo(newer + CIE.length);
    assertThat(tables.deregister(newer)).isEqualTo(2);
    assertThat(tables.locate(FUNCTION).orElseThrow().entry()).isEqualTo(older + CIE.length);
    assertThat(tables.deregister(older)).isEqualTo(1);
    assertThat(tables.locate(FUNCTION)).isEmpty();
  }

  @Test
  void anArrayThatRepeatsAListEndsAtALimit() {
    long ofFdes = array(list(1, 1000), 1000);
    long ofCies = array(list(10_000, 0), 10_000);

    assertThatThrownBy(() -> tables.registerArray(ofFdes, 0))
        .isInstanceOf(LimitException.class)
        .hasMessageStartingWith("more than 524288 tables and FDEs");
    assertThatThrownBy(() -> tables.registerArray(ofCies, 0))
        .isInstanceOf(LimitException.class)
        .hasMessageContaining("over 16777216 reads");
    assertThat(tables.locate(FUNCTION)).isEmpty();
  }

  private long list(int cies, int fdes) {
    int start = out.position();
    for (int i = 0; i < cies; i++) {
      out.put(CIE);
    }
    for (int i = 0; i < fdes; i++) {
      out.putInt(Integer.BYTES + 2 * Long.BYTES);
      out.putInt(out.position() - start).putLong(FUNCTION + i).putLong(1);
    }
    out.putInt(0);
    return start;
  }

  private long array(long list, int times) {
    int start = out.position();
    for (int i = 0; i < times; i++) {
      out.putLong(list);
    }
    out.putLong(0);
    return start;
  }
}
