package dev.stowaway.abi.elf;

import static dev.stowaway.abi.elf.ElfSymbol.STT_FUNC;
import static dev.stowaway.abi.elf.ElfSymbol.STT_NOTYPE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SymbolsTest {
  private static final int STT_TLS = 6;

  private static final List<Section> SECTIONS =
      List.of(new Section("", 0, 0, 0, 0, 0, 0), new Section(".text", 1, 6, 0x100, 0, 0x100, 0));

  private static final List<ElfSymbol> SYMBOLS =
      List.of(
          new ElfSymbol("$x", 0x100, 0, STT_NOTYPE, 0, 1, true),
          new ElfSymbol("__libc_write", 0x110, 0x10, STT_FUNC, 1, 1, true),
          new ElfSymbol("write", 0x110, 0x10, STT_FUNC, 2, 1, true),
          new ElfSymbol("label", 0x118, 0, STT_NOTYPE, 0, 1, true),
          new ElfSymbol("errno", 0x120, 4, STT_TLS, 1, 1, true),
          new ElfSymbol("copy", 0x130, 8, STT_FUNC, 0, 1, true),
          new ElfSymbol("copy", 0x140, 8, STT_FUNC, 1, 1, false),
          new ElfSymbol("copy", 0x150, 8, STT_FUNC, 1, 1, true),
          new ElfSymbol("copy", 0x160, 8, STT_FUNC, 1, 1, false),
          new ElfSymbol("unsized", 0x180, 0, STT_FUNC, 0, 1, true),
          new ElfSymbol("in_plt", 0x300, 0, STT_FUNC, 1, 0, true),
          new ElfSymbol("puts", 0, 0, STT_FUNC, 1, 0, true));

  @ParameterizedTest
  @CsvSource({
    "0, ",
    "0x100, ",
    "0x110, write",
    "0x11f, write",
    "0x120, ",
    "0x1ff, unsized",
    "0x200, ",
    "0x300, in_plt"
  })
  void namesAnAddress(long address, String name) {
    assertThat(
            new SymbolAddresses(SYMBOLS, SECTIONS).find(address).map(ElfSymbol::name).orElse(null))
        .isEqualTo(name);
  }

  @Test
  void findsLocalsAndDefaultVersionsByName() {
    SymbolNames names = new SymbolNames(SYMBOLS);
    assertThat(names.definition("unsized")).isPresent();
    assertThat(names.definition("copy").map(ElfSymbol::value)).contains(0x150L);
    assertThat(names.definition("in_plt")).isEmpty();
    assertThat(names.imports("puts")).isTrue();
    assertThat(names.imports("write")).isFalse();
  }
}
