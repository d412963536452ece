package dev.stowaway.emulator.disassembly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.isa.Isa;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DisassemblerTest {
  private static final long ADDRESS = 0x400000;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a9be7bfd | stp x29, x30, [sp, #-0x20]! |
          d65f03c0 | ret                         |
          d63f0060 | blr x3                      |
          d503201f | nop                         |
          d503233f | paciasp                     |
          d50323bf | autiasp                     |
          d503237f | pacibsp                     |
          d50320ff | xpaclri                     |
          d503245f | bti c                       |
          d65f0bff | retaa                       |
          90000000 | adrp x0, #0x400000          |
          94000004 | bl #0x400010                | 0x400010
          17ffffff | b #0x3ffffc                 | 0x3ffffc
          54ffffc1 | b.ne #0x3ffff8              | 0x3ffff8
          b4000040 | cbz x0, #0x400008           | 0x400008
          b7ffffe1 | tbnz x1, #0x3f, #0x3ffffc   | 0x3ffffc
          """)
  void arm64(String word, String text, Long target) {
    assertThat(disassemble(Isa.ARM64, words(Integer.parseUnsignedInt(word, 16))))
        .containsExactly(line(4, text, target));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          55             | push %rbp               |
          4883ec08       | sub $0x8,%rsp           |
          8b45ec         | mov -0x14(%rbp),%eax    |
          488d0510000000 | lea 0x10(%rip),%rax     |
          488d0418       | lea (%rax,%rbx),%rax    |
          48c70000000000 | movq $0x0,(%rax)        |
          f30f1efa       | endbr64                 |
          c3             | ret                     |
          ffd3           | call *%rbx              |
          e80b000000     | call 0x400010           | 0x400010
          ebfc           | jmp 0x3ffffe            | 0x3ffffe
          0f8500010000   | jne 0x400106            | 0x400106
          """)
  void x64(String bytes, String text, Long target) {
    byte[] code = HexFormat.of().parseHex(bytes);
    assertThat(disassemble(Isa.X86_64, code)).containsExactly(line(code.length, text, target));
  }

  @Test
  void arm64GoesOnAfterAnUnknownWordAndKeepsAPartOfOne() {
    byte[] code = Arrays.copyOf(words(0xffffffff, 0xd65f03c0, 0xd503201f), 10);
    assertThat(disassemble(Isa.ARM64, code))
        .extracting(DisassemblyLine::text)
        .containsExactly(".inst 0xffffffff", "ret", ".byte 0x1f", ".byte 0x20");
  }

  @Test
  void x64GoesOnAfterAnUnknownByteAndKeepsAnInstructionCutShort() {
    assertThat(disassemble(Isa.X86_64, HexFormat.of().parseHex("06c3e800")))
        .extracting(DisassemblyLine::text)
        .containsExactly(".byte 0x06", "ret", ".byte 0xe8", ".byte 0x00");
  }

  @ParameterizedTest
  @EnumSource
  void theLinesCoverAnyBytesExactlyOnce(Isa isa) {
    byte[] noise = new byte[4099];
    new Random(1).nextBytes(noise);
    long next = ADDRESS;
    for (DisassemblyLine line : disassemble(isa, noise)) {
      assertThat(line.address()).isEqualTo(next);
      assertThat(line.text()).isNotBlank();
      next += line.length();
    }
    assertThat(next).isEqualTo(ADDRESS + noise.length);
    assertThat(disassemble(isa, new byte[0])).isEmpty();
  }

  private static DisassemblyLine line(int length, String text, Long target) {
    return new DisassemblyLine(
        ADDRESS, length, text, target == null ? OptionalLong.empty() : OptionalLong.of(target));
  }

  private static byte[] words(int... words) {
    ByteBuffer code = ByteBuffer.allocate(4 * words.length).order(ByteOrder.LITTLE_ENDIAN);
    code.asIntBuffer().put(words);
    return code.array();
  }

  @Test
  void thumbCodeKeepsItsConditionsTargetsAndConstants() {
    // it eq; moveq r0, #1; ldr r1, [pc, #4]; cbz r0; bl; then the constant
    byte[] code = HexFormat.of().parseHex("08bf0120014908b100f002f8efbeadde");
    try (Disassembler disassembler = Disassembler.of(Isa.ARM)) {
      List<DisassemblyLine> lines = disassembler.disassemble(code, 0x1001);

      assertThat(lines)
          .extracting(DisassemblyLine::text)
          .containsExactly(
              "it eq",
              "moveq r0, #1",
              "ldr r1, [pc, #4]",
              "cbz r0, #0x100c",
              "bl #0x1010",
              ".word 0xdeadbeef");
      assertThat(lines.stream().flatMapToLong(line -> line.target().stream()))
          .containsExactly(0x100cL, 0x1010L);
    }
  }

  @Test
  void anEvenPointerMeansArmCode() {
    assertThat(disassemble(Isa.ARM, words(0xe92d4010)))
        .extracting(DisassemblyLine::text)
        .containsExactly("push {r4, lr}");
  }

  private static List<DisassemblyLine> disassemble(Isa isa, byte[] code) {
    try (Disassembler disassembler = Disassembler.of(isa)) {
      return disassembler.disassemble(code, ADDRESS);
    }
  }
}
