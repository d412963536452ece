package dev.stowaway.simulator.proposal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.Captured;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.unwinder.scheme.Repair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProposalsTest {
  /** The member is on line 4, and the body of stash on line 6. */
  private static final String JAVA =
      """
      import dev.stowaway.unwinder.scheme.*;
      import java.util.function.LongPredicate;
      public class Mine implements Scheme {
        %s
        public void stash(Port port, Frame frame, long record) {
          %s
        }
        public long find(Port port, LongPredicate wanted) { return 0; }
        public long restore(Port port, LongPredicate wanted) { return 0; }
      }
      """;

  @TempDir Path folder;

  @Test
  void aTomlFileSetsDefaultsThatTheCommandLineOverrides() throws IOException {
    String file =
        save(
            "my idée.toml",
            "\uFEFFbase = 'ra-slot'\r\n\r\n[settings]\r\nscan-stack = true\r\nbacktraces = 'off'\r\n");

    SchemeChoice choice = Proposals.choose(file, Map.of("backtraces", "on"));

    assertThat(choice.name()).isEqualTo("my idée");
    assertThat(choice.factory().orElseThrow().get().uses(Repair.SCAN_STACK)).isTrue();
    assertThat(choice.repairs()).containsEntry(Repair.BACKTRACES, true);
    assertThat(choice.arguments()).containsExactly("--scheme", file, "--set", "backtraces=on");
  }

  @Test
  void aFileNeverPassesForABuiltInScheme() throws IOException {
    assertThat(Proposals.choose(save("tls.toml", "base = 'global'"), Map.of()).name())
        .isEqualTo("tls.toml");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "# bsae = 1;base = 'tls';bsae = 1 | :3: unknown key 'bsae'",
        "base = 'tls';;[setings] | :3: unknown key 'setings'",
        "base = 'ra-slot';[settings];backtraces = true;scan = true | :4: ra-slot has no setting 'scan'",
        "base = 'ra-slot';settings.scan-stack = 7 | :2: the setting scan-stack cannot be '7'",
        "name = 'x';base = 'slot' | :2: unknown scheme 'slot'",
        "base = 'tls';name = 'stock' | :2: the name must be",
        "base = 'tls';settings = 3 | :2: settings must be a table",
        "name = 'x';base = tls | :2: tls is not a TOML value",
        "base = 'ra-slot';[settings];backtraces = False;; | :3: False is not a TOML value; write true",
        "base = 'ra-slot';[settings];backtraces = on # why;; | :3: on is not a TOML value",
        "base = “tls” | :1: “tls” is not a TOML value",
        "# nothing | :1: it names no base scheme"
      })
  void aMistakeInTomlIsReportedWithItsLine(String lines, String message) throws IOException {
    assertRefused(save("p.toml", lines.replace(';', '\n')), "p.toml" + message);
  }

  @Test
  void aMistakeInJavaIsReportedWithItsLine() throws IOException {
    assertRefused(java("", "port.stor(0, 0);"), "Other.java:6: cannot find symbol");
    assertRefused(
        java("Mine() { Integer.parseInt(\"x\"); }", ""), "Other.java:4: the scheme threw");
    assertRefused(java("Mine(int size) {}", ""), "constructor without parameters");
    assertRefused(save("Empty.java", ""), "has 0 classes that implement");
  }

  @Test
  void stateInJavaIsRefused() throws IOException {
    assertRefused(java("long head;", ""), "the field 'head'");
    assertRefused(java("static class S { static final long[] HEAD = {0}; }", ""), "'HEAD'");
  }

  @Test
  void anExceptionInTheSchemeEndsTheRunAndNamesItsLine() throws IOException {
    assertThat(
            outcome(
                java(
                    "static final int N = 1;",
                    "long x = record / (N - 1 + port.load(port.globals()));")))
        .isInstanceOfSatisfying(
            Outcome.Unsupported.class,
            end -> assertThat(end.message()).contains("Other.java:6", "ArithmeticException"));
  }

  @Test
  void aBadAddressIsTheGuestsSegmentationFault() throws IOException {
    assertThat(outcome(java("", "port.load(8);")).status()).isEqualTo(128 + 11);
  }

  @Test
  void twoSchemesCannotShareAName() throws IOException {
    List<String> files =
        List.of(save("a.toml", "base = 'tls'"), save("b.toml", "base = 'tls'\nname = 'a'"));

    assertThatThrownBy(() -> Proposals.chooseAll(files, Map.of()))
        .hasMessageContaining("two schemes are named a");
  }

  private static Outcome outcome(String file) {
    RunSpec spec = RunSpec.of(Lessons.named("stash").binary(Target.ARM64));
    return Captured.run(spec.withScheme(Proposals.choose(file, Map.of())), "").result().outcome();
  }

  private static void assertRefused(String file, String words) {
    assertThatThrownBy(() -> Proposals.choose(file, Map.of()))
        .isInstanceOf(StowawayException.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining("\n");
  }

  private String java(String member, String body) throws IOException {
    return save("Other.java", JAVA.formatted(member, body));
  }

  private String save(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }
}
