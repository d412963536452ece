package dev.stowaway.abi.cfi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.Asm;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.frame.EncodedPointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PointerEncodingTest {
  /** The field is at 0x1004, the function at 0x2000 and the data at 0x3000. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "absptr, 0x00, 01 00 00 00 02 00 00 00, 0x200000001, false",
    "uleb128, 0x01, ff 01, 0xff, false",
    "udata2, 0x02, fe ff, 0xfffe, false",
    "udata4, 0x03, fe ff ff ff, 0xfffffffe, false",
    "udata8, 0x04, 01 00 00 00 02 00 00 00, 0x200000001, false",
    "signed, 0x08, fe ff ff ff ff ff ff ff, -2, false",
    "sleb128, 0x09, 7e, -2, false",
    "sdata2, 0x0a, fe ff, -2, false",
    "sdata4, 0x0b, fe ff ff ff, -2, false",
    "sdata8, 0x0c, fe ff ff ff ff ff ff ff, -2, false",
    "pcrel, 0x1b, fc ff ff ff, 0x1000, false",
    "textrel, 0x22, 08 00, 8, false",
    "datarel, 0x32, 08 00, 0x3008, false",
    "funcrel, 0x42, 08 00, 0x2008, false",
    "aligned, 0x50, ee ee ee ee 08 00 00 00 00 00 00 00, 8, false",
    "indirect, 0x9b, 04 00 00 00, 0x1008, true",
    "null, 0x9b, 00 00 00 00, 0, false"
  })
  void reads(String name, int bits, String bytes, long address, boolean indirect) {
    Cursor in = new Asm(0x1004).hex(bytes).u8(0xaa).cursor();
    assertThat(new PointerEncoding(bits).pointer(in, 0x2000, 0x3000))
        .isEqualTo(new EncodedPointer(address, indirect));
    assertThat(in.remaining()).isEqualTo(1);
  }

  @Test
  void wrapsAroundInASmallAddressSpace() {
    Cursor in = new Asm(0x1004).u32(-4).cursor(4);
    assertThat(new PointerEncoding(0x10).pointer(in, 0).address()).isEqualTo(0x1000);
  }

  @ParameterizedTest
  @ValueSource(ints = {0x05, 0x0f, 0x63, 0xff})
  void refusesOtherBytes(int bits) {
    assertThatThrownBy(() -> new PointerEncoding(bits).pointer(new Asm().u64(1).cursor(), 0))
        .hasMessageContaining("pointer encoding 0x" + Integer.toHexString(bits));
  }
}
