package dev.stowaway.abi.rtti;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.Tools;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Matches real type_info objects, and expects what the compiler says of the same types. */
class CompilerComparisonTest {
  private static final String GCC = "aarch64-linux-gnu-g++ -static-pie";
  private static final int ROW_SIZE = 8 + 64;

  private static MappedElf build(String compiler) {
    return new MappedElf(ElfImage.read(Tools.build("conversions.cpp", compiler)), 0);
  }

  @ParameterizedTest
  @CsvSource({GCC + ", BY_NAME", "clang++-19 -stdlib=libc++ -static, BY_ADDRESS"})
  void agreesOnEveryPair(String compiler, TypeIdentity identity) {
    MappedElf program = build(compiler);
    MemoryReader memory = program.image().memory();
    TypeInfoReader reader = new TypeInfoReader(memory, program.image().isa());
    long table = program.symbol("table").orElseThrow().address();
    List<TypeInfo> types =
        LongStream.range(0, memory.read(table, 8))
            .mapToObj(row -> reader.read(memory.read(table + 8 + row * ROW_SIZE, 8)))
            .toList();

    List<String> expected = new ArrayList<>();
    List<String> matched = new ArrayList<>();
    for (int caught = 0; caught < types.size(); caught++) {
      for (int thrown = 0; thrown < types.size(); thrown++) {
        String pair = types.get(caught).name() + " takes " + types.get(thrown).name();
        if (memory.read(table + 16 + caught * ROW_SIZE + thrown, 1) != 0) {
          expected.add(pair);
        }
        new CatchMatcher(identity)
            .match(types.get(caught), types.get(thrown))
            .ifPresent(adjustment -> matched.add(pair));
      }
    }
    assertThat(matched).hasSizeGreaterThan(150).containsExactlyElementsOf(expected);
  }

  @Test
  void aStreamFailureIsCaughtUnderBothStringAbis() {
    MappedElf program = build(GCC);
    TypeInfoReader reader = new TypeInfoReader(program.image().memory(), program.image().isa());
    List<TypeInfo> types =
        List.of("St13__ios_failure", "NSt8ios_base7failureB5cxx11E", "NSt8ios_base7failureE")
            .stream()
            .map(name -> reader.read(program.symbol("_ZTI" + name).orElseThrow().address()))
            .toList();
    CatchMatcher matcher = new CatchMatcher(TypeIdentity.BY_NAME);
    assertThat(matcher.match(types.get(1), types.get(0))).isPresent();
    assertThat(matcher.match(types.get(2), types.get(0))).contains(new Adjustment.ToMember(4));
  }
}
