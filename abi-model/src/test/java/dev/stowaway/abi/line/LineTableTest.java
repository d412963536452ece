package dev.stowaway.abi.line;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.Asm;
import dev.stowaway.abi.Tools;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.Symbol;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LineTableTest {
  /** Instructions of 2 bytes, line base -5, line range 14, and 12 standard opcodes. */
  private static final String PARAMETERS = "02 01 01 fb 0e 0d 00 01 01 01 01 00 00 00 01 00 00 01";

  private static final String START_AT_0X1000 = "00 05 02 00100000";
  private static final String ADVANCE_AND_END = "02 40 00 01 01";

  /** The table of an ELF32 file. */
  private static LineTable table(Asm section) {
    return new LineTable(name -> section.cursor(4));
  }

  private static LineTable version4(String program) {
    Asm header = new Asm().hex(PARAMETERS).string("/inc").u8(0);
    header.string("a.cpp").hex("00 00 00").string("b.h").hex("01 00 00").u8(0);
    Asm unit = new Asm().u16(4).sized(4, header);
    return table(new Asm().sized(4, unit.hex(START_AT_0X1000 + program + ADVANCE_AND_END)));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "copy, 01, 0x1000, a.cpp, 1",
    "before a special opcode, 01 30, 0x1003, a.cpp, 1",
    "special opcode, 01 30, 0x1004, a.cpp, 3",
    "advance_line, 03 0a 03 7f 01, 0x1000, a.cpp, 10",
    "advance_pc, 01 02 03 13, 0x1006, a.cpp, 2",
    "before advance_pc, 01 02 03 13, 0x1005, a.cpp, 1",
    "const_add_pc, 01 08 13, 0x1022, a.cpp, 2",
    "before const_add_pc, 01 08 13, 0x1021, a.cpp, 1",
    "fixed_advance_pc, 01 09 0300 13, 0x1003, a.cpp, 2",
    "set_file, 04 02 01, 0x1000, /inc/b.h, 1",
    "columns and flags, 05 13 06 07 0a 0b 0c 13 00 02 04 13 01, 0x1000, a.cpp, 1",
    "the last row at an address, 13 13, 0x1000, a.cpp, 3"
  })
  void runs(String name, String program, long address, String file, int line) {
    assertThat(version4(program).lineAt(address)).contains(new SourceLine(file, line));
  }

  @Test
  void hasNothingOutsideASequenceOrForLineZero() {
    assertThat(version4("01").lineAt(0x0fff)).isEmpty();
    assertThat(version4("01").lineAt(0x107f)).isPresent();
    assertThat(version4("01").lineAt(0x1080)).isEmpty();
    assertThat(version4("11").lineAt(0x1000)).isEmpty();
  }

  @Test
  void namesAMissingFile() {
    assertThatThrownBy(() -> version4("04 09 01").lineAt(0x1000))
        .hasMessageContaining("no file or folder 9");
  }

  @Test
  void readsVersion5InThe64BitFormat() {
    Asm header = new Asm().hex(PARAMETERS).hex("01 01 08 02").string("/home").string("src");
    header.hex("03 01 08 02 0b 05 1e 01").string("a.cpp").u8(1).u64(0).u64(0);
    Asm unit = new Asm().u16(5).hex("04 00").sized(8, header);
    unit.hex(START_AT_0X1000 + "04 00 01" + ADVANCE_AND_END);
    assertThat(table(new Asm().u32(-1).sized(8, unit)).lineAt(0x1000))
        .contains(new SourceLine("/home/src/a.cpp", 1));
  }

  @Test
  void refusesEntriesThatTakeNoBytes() {
    Asm header = new Asm().hex(PARAMETERS).u8(0).uleb(99_999).u8(0).uleb(99_999);
    Asm unit = new Asm().u16(5).hex("04 00").sized(4, header);
    unit.hex(START_AT_0X1000 + "01" + ADVANCE_AND_END);
    assertThatThrownBy(() -> table(new Asm().sized(4, unit)).lineAt(0x1000))
        .hasMessageContaining("have no fields");
  }

  @ParameterizedTest
  @CsvSource({
    "x86_64-linux-gnu-g++ -O2 -gdwarf-4, x86_64",
    "aarch64-linux-gnu-g++ -O2 -gdwarf-5 -gz, aarch64",
    "clang++-19 -O1 -gdwarf-5, x86_64"
  })
  void agreesWithAddr2line(String compiler, String machine) {
    Path file = Tools.build("sample.cpp", compiler);
    MappedElf program = new MappedElf(ElfImage.read(file), 0);
    List<Long> addresses =
        Stream.of("main", "thrower", "realigned")
            .map(name -> program.symbol(name).orElseThrow())
            .flatMap(LineTableTest::addresses)
            .toList();
    String answers =
        Tools.run(
            machine + "-linux-gnu-addr2line -e " + file,
            addresses.stream().map(Long::toHexString).toList());
    LineTable table = LineTable.of(program.image());
    assertThat(addresses.stream().map(table::lineAt).map(LineTableTest::text))
        .hasSizeGreaterThan(100)
        .containsExactlyElementsOf(
            answers.lines().map(line -> line.replaceAll(" \\(disc.*|.*:[?0]( .*)?$", "")).toList());
  }

  private static Stream<Long> addresses(Symbol function) {
    return LongStream.range(function.address(), function.address() + function.size()).boxed();
  }

  private static String text(Optional<SourceLine> found) {
    return found.map(line -> Path.of(line.file()).toAbsolutePath() + ":" + line.line()).orElse("");
  }
}
