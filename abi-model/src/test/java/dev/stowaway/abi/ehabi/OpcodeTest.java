package dev.stowaway.abi.ehabi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.Asm;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.MalformedException;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.isa.Isa;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OpcodeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "00     | CFA=sp+4",
        "3f     | CFA=sp+256",
        "41     | CFA=sp-8",
        "8401   | CFA=sp+8, r4=[CFA-8], lr=[CFA-4]",
        "97     | CFA=r7",
        "a1     | CFA=sp+8, r4=[CFA-8], r5=[CFA-4]",
        "a8     | CFA=sp+8, r4=[CFA-8], lr=[CFA-4]",
        "b109   | CFA=sp+8, r0=[CFA-8], r3=[CFA-4]",
        "b28101 | CFA=sp+1032",
        "b381   | CFA=sp+20, d8=[CFA-20], d9=[CFA-12]",
        "b4     | CFA=sp+4",
        "b5     | CFA=sp",
        "b8     | CFA=sp+12, d8=[CFA-12]",
        "c1     | CFA=sp+16",
        "c612   | CFA=sp+24",
        "c705   | CFA=sp+8",
        "c801   | CFA=sp+16",
        "c971   | CFA=sp+16, d8=[CFA-8]",
        "d1     | CFA=sp+16, d8=[CFA-16], d9=[CFA-8]"
      })
  void eachInstructionHasItsEffectAndReadsNoFurther(String code, String row) {
    Cursor in = bytes(code + "ff");
    OpcodeReader.read(in);

    assertThat(in.remaining()).isOne();
    assertThat(text(code)).isEqualTo(row);
  }

  @ParameterizedTest
  @ValueSource(strings = {"9d", "9f", "b100", "b110", "b6", "c700", "ca", "d8", "e0", "ff", "84"})
  void spareAndTruncatedInstructionsAreRefused(String code) {
    assertThatThrownBy(() -> row(code)).isInstanceOf(MalformedException.class);
  }

  @Test
  void nothingAfterFinishCountsAndARefusalGivesNoRow() {
    assertThat(text("00b0ff")).isEqualTo("CFA=sp+4");
    assertThat(row("008000")).isEmpty();
  }

  @Test
  void offsetsCountFromTheFinalStackPointer() {
    // A variadic function: it pushed argument registers before its frame.
    assertThat(text("9701840801")).isEqualTo("CFA=r7+24, r7=[CFA-16], lr=[CFA-12]");
  }

  @Test
  void aPoppedPcIsTheReturnAddress() {
    assertThat(row("8800").orElseThrow().returnAddressColumn()).isEqualTo(Arm.PC);
    assertThat(row("8400").orElseThrow().returnAddressColumn()).isEqualTo(Arm.LR);
  }

  @Test
  void aStackPointerThatComesFromMemoryBecomesAnExpression() {
    assertThat(text("8600")).isEqualTo("CFA=[sp], lr=[sp+4]");
    assertThat(text("00a094a8")).isEqualTo("CFA=[sp+4]+8, r4=[CFA-8], lr=[CFA-4]");

    var cfa = (CfaRule.Expression) row("00a094a8").orElseThrow().cfa();
    Asm stack = new Asm(0x100).u32(0).u32(0x200);
    assertThat(cfa.expression().evaluate(register -> 0x100, stack, OptionalLong.empty()))
        .isEqualTo(0x208);
  }

  private static String text(String code) {
    return RowText.of(Isa.ARM, row(code).orElseThrow());
  }

  private static Optional<UnwindRow> row(String code) {
    return VirtualStack.row(new AddressRange(0, 2), OpcodeReader.readAll(bytes(code)));
  }

  private static Cursor bytes(String code) {
    return new Asm().hex(code).cursor(Integer.BYTES);
  }
}
