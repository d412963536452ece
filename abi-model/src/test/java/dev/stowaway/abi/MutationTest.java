package dev.stowaway.abi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.FileMemory;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.line.LineTable;
import dev.stowaway.abi.lsda.Lsda;
import dev.stowaway.abi.rtti.CatchMatcher;
import dev.stowaway.abi.rtti.TypeIdentity;
import dev.stowaway.abi.rtti.TypeInfoReader;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damages a program's tables at random. Each reader must give a result or a named error. */
class MutationTest {
  private static final int ROUNDS = Integer.getInteger("mutations", 1500);
  private static final long[] EDGES = {0, 1, -1, 0x7f, 0x80, Integer.MAX_VALUE, Long.MIN_VALUE};
  private static final String TABLES =
      "\\.(ARM|plt|rel|eh_fr|gcc_ex|debug_line|dyn|sym|data.rel|gnu.v).*";

  private int refusals;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x86_64-linux-gnu-g++ -O2 -gdwarf-4 -static-libstdc++ -Wl,--gc-sections,--no-eh-frame-hdr",
        "x86_64-linux-gnu-g++ -O2 -gdwarf-5",
        "aarch64-linux-gnu-g++ -O2 -gdwarf-5 -gz",
        "arm-linux-gnueabihf-g++ -O2 -gdwarf-5"
      })
  @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void anyDamageIsNamed(String compiler) throws IOException {
    byte[] whole = Files.readAllBytes(Tools.build("sample.cpp", compiler));
    MappedElf original = new MappedElf(ElfImage.parse("sample", whole), 0);
    List<AddressRange> regions = regions(original.image(), whole.length);
    readEverything(whole, original);
    int refusalsOfWhole = refusals;

    for (int seed = 0; seed < ROUNDS; seed++) {
      byte[] damaged = mutate(whole, regions, new Random(seed));
      assertThatCode(() -> attempt(() -> readEverything(damaged, original)))
          .as("seed %d", seed)
          .doesNotThrowAnyException();
    }
    assertThat(refusalsOfWhole).isZero();
    assertThat(refusals).isGreaterThan(ROUNDS / 20);
  }

  /** The tables, and the headers at either end of the file. */
  private static List<AddressRange> regions(ElfImage image, int size) {
    List<AddressRange> regions = new ArrayList<>();
    regions.add(new AddressRange(0, 64 + 56L * image.segments().size()));
    regions.add(new AddressRange(size - 64L * image.sections().size(), size));
    image.sections().stream()
        .filter(section -> section.name().matches(TABLES) && section.size() > 0)
        .forEach(each -> regions.add(new AddressRange(each.offset(), each.offset() + each.size())));
    return regions;
  }

  private static byte[] mutate(byte[] whole, List<AddressRange> regions, Random random) {
    byte[] bytes = whole.clone();
    for (int left = 1 + random.nextInt(6); left > 0; left--) {
      AddressRange region = regions.get(random.nextInt(regions.size()));
      int place = (int) random.nextLong(region.start(), region.end());
      long value = random.nextBoolean() ? random.nextLong() : EDGES[random.nextInt(EDGES.length)];
      int width = Math.min(1 << random.nextInt(4), bytes.length - place);
      System.arraycopy(new Asm().u64(value).bytes(), 0, bytes, place, width);
    }
    return bytes;
  }

  private void readEverything(byte[] bytes, MappedElf original) {
    ElfImage image = ElfImage.parse("damaged", bytes);
    MappedElf program = new MappedElf(image, 0);
    attempt(() -> List.of(image.interpreter(), image.needed(), program.text()));
    attempt(() -> program.symbol("main").map(main -> program.symbolAt(main.address())));
    LineTable lines = LineTable.of(image);
    FileMemory memory = image.memory();
    for (String name : List.of("main", "thrower", "realigned")) {
      Symbol function = original.symbol(name).orElseThrow();
      long address = function.address() + function.size() / 2;
      attempt(() -> lines.lineAt(address));
      attempt(() -> program.describe(address).ifPresent(frame -> use(frame, image, memory)));
    }
    if (original.symbol("_ZTISt9exception").isPresent()) {
      TypeInfoReader reader = new TypeInfoReader(memory, image.isa());
      List<Long> types =
          Stream.of("_ZTISt9exception", "_ZTISt13runtime_error")
              .map(name -> original.symbol(name).orElseThrow().address())
              .toList();
      new CatchMatcher(TypeIdentity.BY_NAME)
          .match(reader.read(types.get(0)), reader.read(types.get(1)));
    }
  }

  private static void use(FrameDescription frame, ElfImage image, FileMemory memory) {
    RowText.of(image.isa(), frame.row());
    if (frame.lsda().isPresent()) {
      Lsda.read(memory, image.isa(), frame).callSites();
    }
    if (frame.row().cfa() instanceof CfaRule.Expression cfa) {
      cfa.expression().evaluate(register -> 64, (address, size) -> 1, OptionalLong.empty());
    }
  }

  private void attempt(Runnable reading) {
    try {
      reading.run();
    } catch (StowawayException refusal) {
      assertThat(refusal.getMessage()).hasLineCount(1);
      refusals++;
    }
  }
}
