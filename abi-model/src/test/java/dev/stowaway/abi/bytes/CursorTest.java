package dev.stowaway.abi.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.Asm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CursorTest {
  @ParameterizedTest
  @CsvSource({
    "02, 2, 2",
    "7f, 127, -1",
    "ff 00, 127, 127",
    "80 7f, 16256, -128",
    "85 80 80 00, 5, 5",
    "ff ff ff ff ff ff ff ff ff 01, -1, -1"
  })
  void readsLeb128(String bytes, long unsigned, long signed) {
    assertThat(new Asm().hex(bytes).cursor().uleb()).isEqualTo(unsigned);
    assertThat(new Asm().hex(bytes).cursor().sleb()).isEqualTo(signed);
  }

  @Test
  void refusesAnEndlessNumber() {
    Cursor in = Cursor.of("test", (address, size) -> 0x80, 8, 0);
    assertThatThrownBy(in::uleb).hasMessageContaining("endless LEB128");
  }

  @Test
  void refusesAnEndlessString() {
    Cursor in = Cursor.of("test", (address, size) -> 'a', 8, 0);
    assertThatThrownBy(in::string).hasMessageContaining("longer than 1 MiB");
  }

  @Test
  void aPartCannotReadBeyondItself() {
    Cursor whole = new Asm(0x100).hex("01 02 03").cursor();
    Cursor part = whole.take(2);
    assertThat(whole.u8()).isEqualTo(3);
    assertThat(part.u8()).isEqualTo(1);
    assertThatThrownBy(part::u16).hasMessageContaining("cut short at 0x101");
    assertThatThrownBy(() -> part.at(0xff)).hasMessageContaining("out of range");
    assertThatThrownBy(() -> part.skip(-1)).hasMessageContaining("cut short");
  }

  @Test
  void aStringTableRefusesToMultiplyItself() {
    StringTable table = new StringTable(new Asm().string("a".repeat(1000)).cursor());
    assertThatThrownBy(
            () -> {
              for (int offset = 0; offset < 1000; offset++) {
                table.get(offset);
              }
            })
        .hasMessageContaining("names overlap");
  }
}
