package dev.stowaway.abi.cfi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.Asm;
import dev.stowaway.abi.frame.EncodedPointer;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.isa.Isa;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EhFrameTest {
  private static final long SECTION = 0x8000;

  /** A section with one CIE, whose row is CFA=rsp+8, rip=[CFA-8]. */
  private static Asm section(String augmentation, String data) {
    Asm cie = new Asm().u32(0).u8(1).string(augmentation).uleb(1).sleb(-8).u8(16);
    return new Asm(SECTION).sized(4, cie.sized(1, new Asm().hex(data)).hex("0c 07 08 90 01"));
  }

  /** Adds an FDE for 0x100 bytes of code. */
  private static Asm fde(Asm section, long start, String data, String instructions) {
    Asm fde = new Asm().u32(section.here() + 4 - SECTION).u64(start).u64(0x100);
    return section.sized(4, fde.sized(1, new Asm().hex(data)).hex(instructions));
  }

  private static EhFrame table(Asm section) {
    return new EhFrame(Isa.X86_64, section.cursor(), Optional.empty());
  }

  private static FrameDescription describe(String instructions, long offset) {
    Asm section = fde(section("z", ""), 0x1000, "", instructions);
    return table(section).describe(0x1000 + offset, 0).orElseThrow();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the CIE's row       | 44 0e 10             | 3 | CFA=rsp+8, rip=[CFA-8]
          a later row         | 44 0e 10 86 02       | 4 | CFA=rsp+16, rbp=[CFA-16], rip=[CFA-8]
          a new CFA register  | 0e 10 0d 06          | 0 | CFA=rbp+16, rip=[CFA-8]
          restore             | 90 04 86 02 d0 c6    | 0 | CFA=rsp+8, rip=[CFA-8]
          remembered state    | 0e 20 0a 0e 08 86 02 0b | 0 | CFA=rsp+32, rip=[CFA-8]
          nested states       | 0a 0e 10 0a 0e 18 0b | 0 | CFA=rsp+16, rip=[CFA-8]
          a realigned stack   | 0f 03 767806 10 06 02 7600 | 0 | CFA=[rbp-8], rbp=[rbp], rip=[CFA-8]
          after an expression | 0f 01 30 0d 06       | 0 | CFA=rbp+8, rip=[CFA-8]
          other rules         | 07 10 08 03 09 06 00 14 07 01 | 0 | CFA=rsp+8, rbx=same, rbp=rax, rsp=CFA-8, rip=undefined
          args_size stays     | 0a 2e 10 0b          | 0 | CFA=rsp+8, rip=[CFA-8], args_size=16
          signed              | 2d                   | 0 | CFA=rsp+8, rip=[CFA-8], signed with key A
          authenticated       | 2d 2d                | 0 | CFA=rsp+8, rip=[CFA-8]
          signed again        | 2d 0a 2d 0b          | 0 | CFA=rsp+8, rip=[CFA-8], signed with key A
          """)
  void buildsARow(String name, String instructions, long offset, String row) {
    assertThat(RowText.of(Isa.X86_64, describe(instructions, offset).row())).isEqualTo(row);
  }

  @Test
  void aRowReachesToTheNextOrToTheEnd() {
    String instructions = "44 0e 10 01 1010000000000000 0e 08";
    assertThat(describe(instructions, 8).row().range()).isEqualTo(new AddressRange(0x1004, 0x1010));
    assertThat(describe(instructions, 16).row().range())
        .isEqualTo(new AddressRange(0x1010, 0x1100));
  }

  @Test
  void readsAugmentationsAndAddsTheBias() {
    Asm section = fde(section("zPLRSB", "82 0030 02 00"), 0x1000, "0040", "2d");
    FrameDescription frame = table(section).describe(0x51000, 0x50000).orElseThrow();
    assertThat(frame.function()).isEqualTo(new AddressRange(0x51000, 0x51100));
    assertThat(frame.row().range()).isEqualTo(frame.function());
    assertThat(frame.personality()).contains(new EncodedPointer(0x53000, true));
    assertThat(frame.lsda()).contains(new EncodedPointer(0x54000, false));
    assertThat(frame.signalFrame()).isTrue();
    assertThat(frame.row().signedWith()).isEqualTo(SigningKey.B);
  }

  @Test
  void aNullLsdaIsNone() {
    Asm section = fde(section("zL", "1b"), 0x1000, "00000000", "");
    assertThat(table(section).describe(0x1000, 0).orElseThrow().lsda()).isEmpty();
  }

  @Test
  void indexesUnsortedEntriesUpToTheTerminator() {
    Asm section = fde(fde(section("z", ""), 0x2000, "", ""), 0x1000, "", "").u32(0).hex("ee");
    EhFrame table = table(section);
    assertThat(table.describe(0x10ff, 0).orElseThrow().function().start()).isEqualTo(0x1000);
    assertThat(table.describe(0x2000, 0).orElseThrow().function().start()).isEqualTo(0x2000);
    assertThat(table.describe(0x0fff, 0)).isEmpty();
    assertThat(table.describe(0x1100, 0)).isEmpty();
  }

  @Test
  void readsExtendedLengthsAndVersion4() {
    Asm cie = new Asm().u32(0).u8(4).string("").u8(8).u8(0).uleb(1).sleb(-8).uleb(16);
    Asm section = new Asm(SECTION).u32(-1).sized(8, cie.hex("0c 07 08"));
    section.u32(-1).sized(8, new Asm().u32(section.here() + 8 - SECTION).u64(0x1000).u64(1));
    assertThat(RowText.of(Isa.X86_64, table(section).describe(0x1000, 0).orElseThrow().row()))
        .isEqualTo("CFA=rsp+8");
  }

  @Test
  void searchesTheHeaderInsteadOfTheSection() {
    Asm section = section("z", "").hex("ff ff ff 7f"); // This would stop a scan.
    long entry = section.here();
    fde(section, 0x1000, "", "");
    Asm header = new Asm(0x7000).hex("01 03 03 3b").u32(SECTION).u32(1);
    header.u32(0x1000 - 0x7000).u32(entry - 0x7000);
    EhFrame table =
        new EhFrame(Isa.X86_64, section.cursor(), Optional.of(new EhFrameHeader(header.cursor())));
    assertThat(table.describe(0x1080, 0)).isPresent();
    assertThat(table.describe(0x0fff, 0)).isEmpty();
    assertThat(table.describe(0x1100, 0)).isEmpty();
  }

  @Test
  void scansWhenTheHeaderHasNoTable() {
    Asm section = fde(section("z", ""), 0x1000, "", "");
    EhFrameHeader header = new EhFrameHeader(new Asm().hex("01 03 ff ff").u32(SECTION).cursor());
    assertThat(new EhFrame(Isa.X86_64, section.cursor(), Optional.of(header)).describe(0x1000, 0))
        .isPresent();
  }

  @ParameterizedTest
  @CsvSource({
    "0b, restores a state that it did not remember",
    "3f, unknown call-frame instruction 0x3f",
    "07 ff7f, unknown register 16383",
    "01 0100000000000000, moves backwards",
    "0c 07, cut short"
  })
  void names(String instructions, String failure) {
    assertThatThrownBy(() -> describe(instructions, 0)).hasMessageContaining(failure);
  }

  @Test
  void limitsRememberedStates() {
    assertThatThrownBy(() -> describe("0a".repeat(257), 0)).hasMessageContaining("256 states");
  }
}
