package dev.stowaway.abi.elf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.Asm;
import dev.stowaway.abi.Tools;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.lsda.Action;
import dev.stowaway.abi.lsda.Lsda;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompiledProgramTest {
  private static final String DYNAMIC = "x86_64-linux-gnu-g++ -O2 -gdwarf-4";
  private static final long BIAS = 0x5500000000L;

  @ParameterizedTest
  @ValueSource(
      strings = {
        DYNAMIC,
        "x86_64-linux-gnu-g++ -O2 -static",
        "x86_64-linux-gnu-g++ -O2 -static-pie",
        "x86_64-linux-gnu-g++ -O2 -fno-pie -no-pie",
        "aarch64-linux-gnu-g++ -O2 -gdwarf-5 -gz",
        "clang++-19 -O1 -gdwarf-5"
      })
  void namesCaughtTypesAndThePersonalityWithoutRunning(String compiler) {
    MappedElf program = new MappedElf(ElfImage.read(Tools.build("sample.cpp", compiler)), 0);
    FileMemory memory = program.image().memory();
    FrameDescription main =
        program.describe(program.symbol("main").orElseThrow().address()).orElseThrow();

    assertThat(Lsda.read(memory, program.image().isa(), main).callSites().get(0).actions())
        .map(action -> ((Action.Catch) action).typeInfo())
        .map(type -> type == 0 ? "..." : memory.typeName(type))
        .containsExactly("St13runtime_error", "N12_GLOBAL__N_15LocalE", "i", "...");
    long personality = main.personality().orElseThrow().resolve(memory, 8);
    assertThat(
            memory.importAt(personality).or(() -> program.symbolAt(personality).map(Symbol::name)))
        .contains("__gxx_personality_v0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        DYNAMIC,
        "x86_64-linux-gnu-g++ -O2 -fno-pie -no-pie",
        "x86_64-linux-gnu-g++ -O2 -fcf-protection -Wl,-z,ibtplt",
        "aarch64-linux-gnu-g++ -O2 -gdwarf-5 -gz",
        "aarch64-linux-gnu-g++ -O2 -no-pie -Wl,-z,force-bti,-z,pac-plt"
      })
  void namesThePltStubsAsObjdumpDoes(String compiler) {
    Path binary = Tools.build("sample.cpp", compiler);
    MappedElf program = new MappedElf(ElfImage.read(binary), 0);
    String listing = Tools.run(compiler.replaceFirst("g\\+\\+.*", "objdump -d ") + binary);

    assertThat(Pattern.compile("(?m)^(\\w+) <(\\w+)@plt>:").matcher(listing).results())
        .isNotEmpty()
        .allSatisfy(
            stub ->
                assertThat(program.symbolAt(Long.parseLong(stub.group(1), 16)).map(Symbol::name))
                    .contains(stub.group(2)));
  }

  @Test
  void readsADynamicProgram() {
    ElfImage image = ElfImage.read(Tools.build("sample.cpp", DYNAMIC));
    assertThat(image.positionIndependent()).isTrue();
    assertThat(image.interpreter()).contains("/lib64/ld-linux-x86-64.so.2");
    assertThat(image.needed()).contains("libstdc++.so.6", "libc.so.6");

    MappedElf program = new MappedElf(image, BIAS);
    Symbol thrower = program.symbol("__internal_thrower").orElseThrow();
    assertThat(program.symbolAt(thrower.address() + 1).map(Symbol::name)).contains("thrower");
    assertThat(program.section(".text").orElseThrow().contains(thrower.address())).isTrue();
    assertThat(program.text()).contains(program.section(".plt").orElseThrow());
    assertThat(program.imports("__cxa_throw")).isTrue();
  }

  @Test
  void findsTheDefaultVersionInALibrary() {
    String libc = Tools.run("x86_64-linux-gnu-g++ -print-file-name=libc.so.6").trim();
    String line =
        Tools.run("x86_64-linux-gnu-nm -D " + libc)
            .lines()
            .filter(each -> each.contains(" pthread_cond_wait@@"))
            .findFirst()
            .orElseThrow();
    assertThat(new MappedElf(ElfImage.read(Path.of(libc)), 0).symbol("pthread_cond_wait"))
        .map(Symbol::address)
        .contains(Long.parseLong(line.substring(0, 16), 16));
  }

  @Test
  void findsUnwindEntriesWithoutASectionTable() throws IOException {
    Path file = Tools.build("sample.cpp", DYNAMIC);
    MappedElf whole = new MappedElf(ElfImage.read(file), BIAS);
    byte[] noSections = new Asm().append(Files.readAllBytes(file)).patch(60, 2, 0).bytes();
    MappedElf bare = new MappedElf(ElfImage.parse("bare", noSections), BIAS);
    long main = whole.symbol("main").orElseThrow().address();
    assertThat(bare.image().sections()).isEmpty();
    assertThat(bare.describe(main)).isPresent().isEqualTo(whole.describe(main));
  }
}
