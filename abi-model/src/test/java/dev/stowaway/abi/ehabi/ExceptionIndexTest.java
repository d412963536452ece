package dev.stowaway.abi.ehabi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.Asm;
import dev.stowaway.abi.Tools;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.FileMemory;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.Arm;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.lsda.Action;
import dev.stowaway.abi.lsda.Lsda;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExceptionIndexTest {
  private static final String OPTIONS = " -std=c++14 -w -O2";
  private static final String DYNAMIC = "arm-linux-gnueabihf-g++" + OPTIONS;
  private static final String STATIC = DYNAMIC + " -static";
  private static final String CLANG = "clang++-19 --target=arm-linux-gnueabihf" + OPTIONS;
  private static final String FIRMWARE =
      "arm-none-eabi-g++ -mcpu=cortex-m4 -mfloat-abi=hard --specs=rdimon.specs" + OPTIONS;

  @ParameterizedTest
  @ValueSource(strings = {STATIC, FIRMWARE})
  void everyEntryAgreesWithReadelf(String compiler) {
    Path file = Tools.build("ehabi.cpp", compiler);
    ExceptionIndex index = ElfImage.read(file).exceptionIndex().orElseThrow();
    List<String> theirs =
        Tools.run("arm-linux-gnueabihf-readelf -u " + file)
            .lines()
            .map(line -> line.replaceAll(" <.*>", "").replaceFirst("^ +(0x.. )+ *", "").strip())
            .map(line -> line.replaceFirst("^(0x\\w+:) @?0x\\w+$", "$1"))
            .filter(line -> !line.matches("|finish|Unwind section .*"))
            .toList();

    assertThat(index.size()).isGreaterThan(compiler.equals(STATIC) ? 300 : 50);
    assertThat(IntStream.range(0, index.size()).boxed().flatMap(n -> asReadelf(index.entry(n))))
        .containsExactlyElementsOf(theirs);
  }

  private static Stream<String> asReadelf(IndexEntry entry) {
    String start = "0x%x:".formatted(entry.code().start());
    List<String> lines = new ArrayList<>();
    if (entry.model() instanceof IndexEntry.Compact compact) {
      lines.addAll(List.of(start, "Compact model index: " + compact.index()));
    } else if (entry.model() instanceof IndexEntry.Generic generic) {
      lines.addAll(List.of(start, "Personality routine: 0x%x".formatted(generic.personality())));
    } else {
      lines.add(start + " 0x1 [cantunwind]");
    }
    entry.opcodes().forEach(opcode -> lines.add(asReadelf(opcode)));
    return lines.stream();
  }

  private static String asReadelf(Opcode opcode) {
    if (opcode instanceof Opcode.Advance by) {
      return "vsp = vsp %s %d".formatted(by.bytes() < 0 ? "-" : "+", Math.abs(by.bytes()));
    } else if (opcode instanceof Opcode.SetFrom set) {
      return "vsp = r" + set.register();
    }
    List<Integer> popped = ((Opcode.Pop) opcode).registers();
    if (popped.get(0) < Arm.D0) {
      return popped.stream().map(n -> "r" + n).collect(Collectors.joining(", ", "pop {", "}"));
    }
    return Stream.of(popped.get(0), popped.get(popped.size() - 1))
        .distinct()
        .map(n -> "D" + (n - Arm.D0))
        .collect(Collectors.joining("-", "pop {", "}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {STATIC, DYNAMIC, CLANG, FIRMWARE})
  void typesAndSpecificationsAreReadOnEveryPlatform(String compiler) {
    ElfImage image = ElfImage.read(Tools.build("ehabi.cpp", compiler));
    MappedElf program = new MappedElf(image, 0);
    FileMemory memory = image.memory();
    FrameDescription frame = body(program, "promises");
    long personality = frame.personality().orElseThrow().address();
    List<String> types = new ArrayList<>();
    for (var site : Lsda.read(memory, image.isa(), frame).callSites()) {
      for (Action action : site.actions()) {
        if (action instanceof Action.Catch handler) {
          types.add("catch " + memory.typeName(handler.typeInfo()));
        } else if (action instanceof Action.Specification allowed) {
          types.add(
              "allow " + allowed.typeInfos().stream().map(memory::typeName).sorted().toList());
        }
      }
    }

    assertThat(image.isa()).isEqualTo(compiler.equals(FIRMWARE) ? Isa.CORTEX_M : Isa.ARM);
    assertThat(program.symbolAt(personality).map(Symbol::name))
        .contains(AbiFunction.CXX_PERSONALITY.symbol());
    assertThat(types).containsOnly("catch 3Own", "allow [d, i]");
  }

  @Test
  void onlyTheFirstInstructionOfACantunwindFunctionIsDescribed() {
    MappedElf program = new MappedElf(ElfImage.read(Tools.build("ehabi.cpp", FIRMWARE)), 0);
    Symbol quiet = program.symbol("quiet").orElseThrow();

    assertThat(quiet.pointer()).isOdd().isEqualTo(quiet.address() + 1);
    assertThat(program.describe(quiet.address()).map(each -> RowText.of(Isa.ARM, each.row())))
        .contains("CFA=sp");
    assertThat(program.describe(quiet.address() + 2)).isEmpty();
    assertThat(RowText.of(Isa.ARM, body(program, "keeps_doubles").row()))
        .contains("lr=[CFA-4]", "d8=");
  }

  @ParameterizedTest
  @CsvSource({"0x8100b0b0, 0x00040002, Arm's own compiler", "0x8300b0b0, 0, index 3 is reserved"})
  void entriesThatCannotBeFollowedAreNamed(String first, String second, String message) {
    Cursor file =
        new Asm().u32(0).u32(4).u32(Long.decode(first)).u32(Long.decode(second)).cursor(4);
    ExceptionIndex index = new ExceptionIndex(file.copy().take(8), file::at, 0x100);

    assertThatThrownBy(() -> index.describe(2, 0)).hasMessageContaining(message);
    assertThat(index.describe(0x100, 0)).isEmpty();
  }

  private static FrameDescription body(MappedElf program, String function) {
    return program.describe(program.symbol(function).orElseThrow().address() + 1).orElseThrow();
  }
}
