package dev.stowaway.abi.cfi;

import static java.lang.Long.parseLong;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.Tools;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.isa.Isa;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every row of whole programs, C and C++ libraries included, against readelf's. */
class ReadelfComparisonTest {
  private static final long BIAS = 0x5500000000L;
  private static final Pattern FDE = Pattern.compile("FDE cie=(\\w+) pc=(\\w+)\\.\\.(\\w+)");

  @ParameterizedTest
  @CsvSource({
    "X86_64, -O2 -static",
    "X86_64, -O2 -static-pie",
    "ARM64, -O2 -static -mbranch-protection=pac-ret"
  })
  void agreesOnEveryRow(Isa isa, String flags) {
    Path file = Tools.build("sample.cpp", Tools.gnu(isa, "g++ " + flags));
    MappedElf object = new MappedElf(ElfImage.read(file), BIAS);
    Map<String, Map<String, String>> cieRows = new HashMap<>();
    int compared = 0;
    String dump = Tools.run(Tools.gnu(isa, "readelf --debug-dump=frames-interp " + file));
    for (String entry : dump.split("\n\n+")) {
      TreeMap<Long, Map<String, String>> rows = rows(entry.lines().toList());
      Matcher fde = FDE.matcher(entry);
      if (entry.contains(" CIE")) {
        cieRows.put(entry.substring(0, 8), rows.get(0L));
      } else if (fde.find()) {
        AddressRange code =
            new AddressRange(parseLong(fde.group(2), 16), parseLong(fde.group(3), 16));
        rows.putIfAbsent(code.start(), cieRows.get(fde.group(1)));
        compared += compare(object, code, rows);
      }
    }
    assertThat(compared).isGreaterThan(5000);
  }

  /** Tries the first and the last byte of each of readelf's rows. */
  private static int compare(
      MappedElf object, AddressRange code, TreeMap<Long, Map<String, String>> rows) {
    Map<Long, Map<String, String>> inside = rows.headMap(code.end());
    inside.forEach(
        (start, expected) -> {
          long end = rows.higherKey(start) == null ? code.end() : rows.higherKey(start);
          for (long address : List.of(start, Math.min(end, code.end()) - 1)) {
            FrameDescription frame = object.describe(address + BIAS).orElseThrow();
            assertThat(frame.function())
                .isEqualTo(new AddressRange(code.start() + BIAS, code.end() + BIAS));
            assertThat(cells(object.image().isa(), frame.row()))
                .as("at %x", address)
                .isEqualTo(expected);
          }
        });
    return inside.size();
  }

  /** readelf prints u both for an undefined register and for one without a rule. */
  private static TreeMap<Long, Map<String, String>> rows(List<String> lines) {
    TreeMap<Long, Map<String, String>> rows = new TreeMap<>();
    if (lines.size() > 2 && lines.get(1).contains("LOC")) {
      String[] columns = lines.get(1).trim().split(" +");
      for (String line : lines.subList(2, lines.size())) {
        String[] cells = line.replaceAll(" \\(\\w+\\)", "").split(" +");
        Map<String, String> row = new HashMap<>();
        for (int i = 1; i < cells.length; i++) {
          row.put(columns[i], cells[i]);
        }
        row.values().removeIf("u"::equals);
        rows.put(parseLong(cells[0], 16), row);
      }
    }
    return rows;
  }

  private static Map<String, String> cells(Isa isa, UnwindRow row) {
    Map<String, String> cells = new HashMap<>();
    cells.put(
        "CFA",
        row.cfa() instanceof CfaRule.RegisterOffset cfa
            ? "%s%+d".formatted(isa.registers().name(cfa.register()), cfa.offset())
            : "exp");
    row.rules()
        .forEach(
            (register, rule) -> {
              String name = register >= 64 ? "v" + (register - 64) : isa.registers().name(register);
              cells.put(register == row.returnAddressColumn() ? "ra" : name, cell(rule));
            });
    cells.values().removeIf("u"::equals);
    return cells;
  }

  private static String cell(RegisterRule rule) {
    if (rule instanceof RegisterRule.Offset saved) {
      return "c%+d".formatted(saved.offset());
    } else if (rule instanceof RegisterRule.ValOffset value) {
      return "v%+d".formatted(value.offset());
    } else if (rule instanceof RegisterRule.Register other) {
      return "r" + other.register();
    }
    return Map.of(
            RegisterRule.Undefined.class, "u",
            RegisterRule.SameValue.class, "s",
            RegisterRule.Expression.class, "exp",
            RegisterRule.ValExpression.class, "vexp")
        .get(rule.getClass());
  }

  /** readelf does not show this state, so the instruction that signs is the witness. */
  @ParameterizedTest
  @CsvSource({"pac-ret, 0xd503233f, A", "pac-ret+b-key, 0xd503237f, B"})
  void theAddressIsSignedAfterTheInstructionThatSigns(String option, long sign, SigningKey key) {
    String command = Tools.gnu(Isa.ARM64, "g++ -O2 -mbranch-protection=" + option);
    MappedElf object = new MappedElf(ElfImage.read(Tools.build("sample.cpp", command)), 0);
    long main = object.symbol("main").orElseThrow().address();
    assertThat(object.image().memory().read(main, 4)).isEqualTo(sign);
    assertThat(object.describe(main).orElseThrow().row().signedWith()).isEqualTo(SigningKey.NONE);
    assertThat(object.describe(main + 4).orElseThrow().row().signedWith()).isEqualTo(key);
  }
}
