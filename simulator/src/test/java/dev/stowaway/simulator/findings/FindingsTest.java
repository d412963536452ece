package dev.stowaway.simulator.findings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Verdict;
import dev.stowaway.simulator.cost.Counts;
import dev.stowaway.simulator.cost.Sample;
import dev.stowaway.simulator.cost.Scenario;
import dev.stowaway.unwinder.scheme.Repair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the findings against fresh runs: their tables, and what their prose says of them. */
class FindingsTest {
  private static final Path DOCS = Path.of("../docs");
  private static final Pattern SECTION =
      Pattern.compile("(<!-- measured: (\\w+) -->\n).*?(<!-- end -->)", Pattern.DOTALL);

  private static final Findings FINDINGS = new Findings();

  @ParameterizedTest
  @ValueSource(
      strings = {"findings", "findings-claims", "findings-costs", "frame-table", "shadow-stack"})
  void theTablesAreCurrent(String name) throws IOException {
    Path page = DOCS.resolve(name + ".md");
    Matcher sections = SECTION.matcher(Files.readString(page));
    String measured =
        sections.replaceAll(
            each ->
                Matcher.quoteReplacement(
                    each.group(1) + "\n" + FINDINGS.section(each.group(2)) + "\n" + each.group(3)));

    assertThat(sections.reset().results()).isNotEmpty();
    requireCurrent(page, measured);
  }

  @Test
  void thePlotsAreCurrent() throws IOException {
    for (Map.Entry<String, String> plot : FINDINGS.plots().entrySet()) {
      requireCurrent(DOCS.resolve(plot.getKey()), plot.getValue());
    }
  }

  private static void requireCurrent(Path file, String measured) throws IOException {
    if ("rewrite".equals(System.getProperty("stowaway.findings"))) {
      Files.writeString(file, measured);
    }
    assertThat(file)
        .as("stale: run scripts/findings, and read the difference")
        .hasContent(measured);
  }

  @Test
  void frameTableWalksTheSameFramesAsRaSlot() {
    assertThat(FINDINGS.cost(Findings.FRAME_TABLE).samples())
        .allSatisfy(
            (scenario, samples) ->
                assertThat(frames(samples))
                    .isEqualTo(frames(FINDINGS.cost(Findings.RA_SLOT).samples().get(scenario))));
  }

  private static List<Long> frames(List<Sample> samples) {
    return samples.stream().map(each -> each.total(Counts::framesWalked)).toList();
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"REPORT_BLOCKED_WALK", "IDLE_SHORTCUT", "CACHED_COUNTS"})
  void aProgramNeedsEachRepair(Repair repair) {
    String program = Findings.WITNESSES.get(repair);

    assertThat(Evidence.of(Findings.with(repair, true), program))
        .extracting(Result::verdict)
        .containsOnly(Verdict.PASS);
    assertThat(Evidence.of(Findings.with(repair, false), program))
        .anyMatch(Result::differsFromOracle);
  }

  @Test
  void withoutItsReportABlockedWalkIsASilentWrongAnswer() {
    Repair report = Repair.REPORT_BLOCKED_WALK;
    String program = Findings.WITNESSES.get(report);

    assertThat(Evidence.of(Findings.with(report, false), program))
        .allMatch(result -> result.differsFromOracle() && result.warnings().isEmpty());
    assertThat(Evidence.of(Findings.with(report, true), program))
        .allMatch(result -> result.warnings().size() == 1);
  }

  @Test
  void withoutTheIdleShortcutAWriteToCerrWalksEveryFrame() {
    assertThat(framesForCerr(Findings.RA_SLOT, 64)).isZero();
    assertThat(framesForCerr(Findings.NO_SHORTCUT, 64) - framesForCerr(Findings.NO_SHORTCUT, 1))
        .isEqualTo(63);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "below-stack | destructor_uses_stack | overwritten its slot, 144 bytes under",
        "caller-frame | handler_reads_stack_argument | where the expected file has \"sum 45\"",
        "saved-register | handler_saves_no_register | named no slot for it",
        "reserved-register | library_uses_scratch_register | has overwritten x18",
        "global | threads_rethrow_in_handlers | but throw; found exception",
        "tls | fiber_switch_in_catch | but throw; found exception"
      })
  void aRivalFailsForItsOwnWeakness(String scheme, String program, String reason) {
    assertThat(Evidence.of(scheme, program))
        .isNotEmpty()
        .allSatisfy(
            result ->
                assertThat(result.explanation().lines().findFirst().orElse("")).contains(reason));
  }

  @ParameterizedTest
  @CsvSource({
    "destructor_uses_stack, below-stack",
    "handler_reads_stack_argument, caller-frame",
    "handler_saves_no_register, saved-register"
  })
  void aProgramWithOneWeaknessFailsOnlyOneRival(String program, String loser) {
    Evidence.measure(program, Findings.RIVALS);
    List<String> failing =
        Findings.RIVALS.stream().filter(scheme -> !Evidence.passes(scheme, program)).toList();

    assertThat(failing).containsExactly(loser);
  }

  @Test
  void aScopeGuardInEveryFrameCostsAFewStepsForEach() {
    int frames = 400;

    assertThat(Findings.framesForGuards(Findings.RA_SLOT)).isBetween(4L * frames, 20L * frames);
  }

  @Test
  void aReservedRegisterIsNotInheritedByANewThread() {
    assertThat(Evidence.passes("reserved-register", "thread_started_in_handler")).isTrue();
  }

  private static long framesForCerr(String scheme, int depth) {
    return FINDINGS.cost(scheme).at(Scenario.CERR, depth).orElseThrow().total(Counts::framesWalked);
  }
}
