package dev.stowaway.abi.line;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.Asm;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InlinedCallsTest {
  private static final int UNIT = 1;
  private static final int FUNCTION = 2;
  private static final int INLINED = 3;
  private static final int DECLARATION = 4;
  private static final int NAMESPACE = 5;
  private static final int EMPTY = 6;

  /** Where the unit's first child is: after a header of 11 bytes and the unit's own entry. */
  private static final int FIRST_CHILD = 20;

  /** The code, tag, children flag and attributes of each kind of entry (DWARF 4, section 7.5.3). */
  private static final String ABBREVIATIONS =
      "01 11 01  11 01 12 06 00 00" // low_pc, high_pc
          + "02 2e 01  6e 08 11 01 12 06 00 00" // linkage_name, low_pc, high_pc
          + "03 1d 01  31 13 55 17 58 0b 59 0b 00 00" // abstract_origin, ranges, call_file,
          // call_line
          + "04 2e 00  03 08 00 00" // name
          + "05 39 01  03 08 00 00" // name
          + "06 34 00" // a variable with many flags, which take no bytes
          + "3f 19".repeat(1000)
          + "00 00 00";

  /** Two lists of ranges, at offsets 0 and 24. They count from the unit's start. */
  private static final String RANGES =
      "10000000 20000000  40000000 50000000  00000000 00000000  44000000 48000000  00000000 00000000";

  private static InlinedCalls calls(Asm children) {
    Asm unit =
        new Asm()
            .u16(4)
            .u32(0)
            .u8(4)
            .u8(UNIT)
            .u32(0x1000)
            .u32(0x100)
            .append(children.bytes())
            .u8(0);
    Asm files = new Asm().hex("01 01 01 fb 0e 01 00").string("a.cpp").hex("00 00 00 00");
    Map<String, Asm> sections =
        Map.of(
            ".debug_info", new Asm().sized(4, unit),
            ".debug_abbrev", new Asm().hex(ABBREVIATIONS),
            ".debug_ranges", new Asm().hex(RANGES),
            ".debug_line", new Asm().sized(4, new Asm().u16(4).sized(4, files)));
    return new InlinedCalls(name -> sections.getOrDefault(name, new Asm()).cursor(4));
  }

  private static Asm function(Asm entries) {
    return entries.u8(FUNCTION).string("_Z1fv").u32(0x1000).u32(0x80);
  }

  @ParameterizedTest
  @CsvSource({
    "0x0fff, ''",
    "0x1000, _Z1fv",
    "0x1010, _Z1fv; n::g at a.cpp:7",
    "0x1020, _Z1fv",
    "0x1044, _Z1fv; n::g at a.cpp:7; h at a.cpp:9",
    "0x1048, _Z1fv; n::g at a.cpp:7",
    "0x1080, ''"
  })
  void givesTheCallsAtAnAddressFromTheOutsideIn(long address, String expected) {
    Asm entries = new Asm(FIRST_CHILD).u8(NAMESPACE).string("n");
    long outer = entries.here();
    long inner = entries.u8(DECLARATION).string("g").u8(0).here();
    function(entries.u8(DECLARATION).string("h"));
    entries.u8(INLINED).u32(outer).u32(0).u8(1).u8(7);
    entries.u8(INLINED).u32(inner).u32(24).u8(1).u8(9).hex("00 00 00");

    assertThat(
            calls(entries).scopesAt(address).stream()
                .map(
                    each ->
                        each.function()
                            + each.call()
                                .map(at -> " at " + at.file() + ":" + at.line())
                                .orElse(""))
                .collect(Collectors.joining("; ")))
        .isEqualTo(expected);
  }

  @Test
  void namesAnEntryThatIsItsOwnOrigin() {
    Asm entries = function(new Asm(FIRST_CHILD));
    long self = entries.here();
    entries.u8(INLINED).u32(self).u32(0).u8(1).u8(7).hex("00 00");
    assertThatThrownBy(() -> calls(entries).scopesAt(0x1010)).hasMessageContaining("lead nowhere");
  }

  @Test
  void limitsNestingAndTheWorkForEachByte() {
    Asm deep = new Asm().hex("05 00".repeat(1000));
    assertThatThrownBy(() -> calls(deep).scopesAt(0x1000))
        .hasMessageContaining("more than 1000 deep");

    Asm wide = new Asm();
    IntStream.range(0, 1000).forEach(i -> wide.u8(EMPTY));
    assertThatThrownBy(() -> calls(wide).scopesAt(0x1000))
        .hasMessageContaining("more than 64 attributes for each byte");
  }
}
