package dev.stowaway.abi.elf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.Asm;
import dev.stowaway.abi.Limit;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.isa.Isa;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ElfImageTest {
  /** An ARM64 program of two headers and nothing else. */
  private static Asm smallest() {
    Asm file = new Asm().hex("7f 45 4c 46 02 01 01 00").u64(0).u16(2).u16(183).u32(1);
    file.u64(0x400078).u64(64).u64(0).u32(0).u16(64).u16(56).u16(1).u16(0).u16(0).u16(0);
    return file.u32(1).u32(5).u64(0).u64(0x400000).u64(0).u64(120).u64(0x200).u64(0x1000);
  }

  private static void assertRefused(ThrowingCallable reading, String cause) {
    assertThatThrownBy(reading)
        .isInstanceOf(StowawayException.class)
        .hasMessageContaining(cause)
        .hasMessageMatching(".+; .+");
  }

  @Test
  void readsTheHeaders() {
    ElfImage image = ElfImage.parse("a.out", smallest().bytes());
    assertThat(image.isa()).isEqualTo(Isa.ARM64);
    assertThat(image.entry()).isEqualTo(0x400078);
    assertThat(image.positionIndependent()).isFalse();
    assertThat(image.interpreter()).isEmpty();
    assertThat(image.segments())
        .containsExactly(new Segment(1, 0, 0x400000, 0, 120, 0x200, 5, 0x1000));
    assertThat(image.programHeaderAddress()).isEqualTo(0x400040);
    assertThat(image.symbols()).isEmpty();
    assertThat(new MappedElf(image, 0).text())
        .containsExactly(new AddressRange(0x400000, 0x400200));
    assertThat(image.memory().read(0x400076, 4)).as("the file's end, then zeroes").isZero();
  }

  @Test
  void readsTheLayoutsOfElf32() {
    Asm file = new Asm().hex("7f 45 4c 46 01 01 01 00").u64(0).u16(2).u16(40).u32(1);
    file.u32(0x8001).u32(52).u32(0).u32(0).u16(52).u16(32).u16(1).u16(0).u16(0).u16(0);
    file.u32(1).u32(0).u32(0x8000).u32(0).u32(84).u32(0x200).u32(5).u32(0x1000);
    ElfHeader header = ElfHeader.read("a.out", file.bytes());
    assertThat(header.entry()).isEqualTo(0x8001);
    assertThat(header.segments(file.cursor(4)))
        .containsExactly(new Segment(1, 0, 0x8000, 0, 84, 0x200, 5, 0x1000));

    Cursor symbol = new Asm().u32(0).u32(0x8001).u32(12).u8(0x12).u8(0).u16(3).cursor(4);
    assertThat(SymbolTable.entry("f@V1", symbol.at(symbol.position() + Integer.BYTES), false))
        .isEqualTo(new ElfSymbol("f", 0x8001, 12, ElfSymbol.STT_FUNC, 1, 3, false));
  }

  @ParameterizedTest
  @CsvSource({
    "4, 1, 3, unknown ELF class 3",
    "4, 1, 1, built for arm64 (ELF32)",
    "5, 1, 2, is big-endian",
    "16, 2, 1, is an object file",
    "16, 2, 4, is a core dump",
    "18, 2, 243, built for RISC-V",
    "18, 2, 9999, built for ELF machine 9999",
    "56, 2, 9, the program header table ends past the end",
    "64, 4, 4, no segment to load",
    "80, 8, -4096, impossible address or size",
    "96, 8, -1, segment 0 ends past the end",
    "104, 8, 1, impossible address or size"
  })
  void refusesABadField(int offset, int width, long value, String cause) {
    byte[] bytes = smallest().patch(offset, width, value).bytes();
    assertRefused(() -> ElfImage.parse("a.out", bytes), cause);
  }

  @ParameterizedTest
  @CsvSource({"'', is empty", "'#!/bin/sh', is a script", "MZ, is not an ELF file"})
  void refusesOtherFiles(String text, String cause) {
    assertRefused(() -> ElfImage.parse("a.out", text.getBytes(UTF_8)), cause);
  }

  @Test
  void refusesAFileThatIsCutAnywhere() {
    byte[] whole = smallest().bytes();
    for (int length = 4; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertRefused(() -> ElfImage.parse("a.out", cut), "cut short");
    }
  }

  @Test
  void refusesSymbolsThatMultiplyOneLongName() {
    Asm file = smallest();
    long strings = file.here();
    long symbols = file.string("").string("a".repeat(10_000) + "@V1").here();
    for (int i = 0; i < 100; i++) {
      file.u32(1).u32(0).u64(0).u64(0);
    }
    long sections = file.here();
    file.u32(0).u32(3).u64(0).u64(0).u64(strings).u64(symbols - strings).u32(0);
    file.u32(0).u32(2).u64(0).u64(0).u64(symbols).u64(sections - symbols).u32(0);
    file.patch(40, 8, sections).patch(58, 2, 44).patch(60, 2, 2);
    assertRefused(ElfImage.parse("a.out", file.bytes())::symbols, "far longer than the file");
  }

  @Test
  void refusesMoreProgramHeadersThanLinuxDoes() {
    Asm file = smallest().append(new byte[56 * 1170]);
    assertThat(ElfImage.parse("a.out", file.patch(56, 2, 1170).bytes()).segments()).hasSize(1170);
    assertRefused(() -> ElfImage.parse("a.out", file.patch(56, 2, 1171).bytes()), "over 64 KiB");
  }

  @Test
  void refusesCompressedSymbols() {
    Asm file = smallest();
    long name = file.here();
    long section = file.string(".debug_line").here();
    file.u32(0).u32(2).u64(0x800).u64(0).u64(name).u64(section - name).u32(0);
    file.patch(40, 8, section).patch(58, 2, 44).patch(60, 2, 1);
    assertRefused(ElfImage.parse("a.out", file.bytes())::symbols, "only debug information");
  }

  @Test
  void readsOnlyRegularFilesWithinTheLimit(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("my program");
    assertRefused(() -> ElfImage.read(folder), "is a folder");
    assertRefused(() -> ElfImage.read(file), "does not exist");
    Files.write(file, smallest().bytes());
    assertThat(ElfImage.read(file).name()).isEqualTo("my program");
    try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength(Limit.PROGRAM_SIZE.usual() + 1);
    }
    assertRefused(() -> ElfImage.read(file), "over the limit of 512 MiB");
  }
}
