package dev.stowaway.simulator.findings;

import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.programs.compile.ReferenceRun;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.check.Check;
import dev.stowaway.simulator.check.Conditions;
import dev.stowaway.simulator.check.Result;
import dev.stowaway.simulator.check.Selection;
import dev.stowaway.simulator.check.Verdict;
import dev.stowaway.simulator.check.Workers;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Targets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The runs that the findings rest on, each made once, on every ISA. */
final class Evidence {
  /** Only the budget of instructions can end a run, so a slow host finds the same. */
  private static final Conditions CONDITIONS =
      new Conditions(Conditions.DEFAULT.budget(), Duration.ofDays(1), 0);

  private static final Map<String, List<Result>> RESULTS = new ConcurrentHashMap<>();

  private Evidence() {}

  /** A scheme by its label, such as {@code ra-slot scan-stack=on}. */
  static SchemeChoice scheme(String label) {
    List<String> words = List.of(label.split(" ", -1));
    return SchemeChoice.builtin(
        words.get(0),
        words.stream()
            .skip(1)
            .map(setting -> setting.split("=", -1))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
  }

  /** The results for a corpus program, wherever it and the scheme exist. */
  static List<Result> of(String scheme, String program) {
    measure(program, List.of(scheme));
    return RESULTS.get(scheme + " " + program);
  }

  /** Makes the runs that are missing in one check, which loads the program once. */
  static void measure(String program, List<String> schemes) {
    List<String> missing =
        schemes.stream().filter(each -> !RESULTS.containsKey(each + " " + program)).toList();
    if (!missing.isEmpty()) {
      List<Result> results = run(missing, program, CONDITIONS);
      missing.forEach(each -> RESULTS.put(each + " " + program, only(each, results)));
    }
  }

  static List<Result> withShadowStack(String scheme, String program) {
    return RESULTS.computeIfAbsent(
        "shadow " + scheme + " " + program,
        unused -> only(scheme, run(List.of(scheme), program, CONDITIONS.withShadowStack(true))));
  }

  private static List<Result> run(List<String> schemes, String program, Conditions conditions) {
    Selection selection =
        Selection.of(
            List.of(Program.CORPUS + program),
            Stream.of(Target.values()).map(Targets::isaOf).toList(),
            List.of());
    return new Check(schemes.stream().map(Evidence::scheme).toList(), conditions, Workers.cores())
        .run(selection.subjects(), () -> {});
  }

  private static List<Result> only(String scheme, List<Result> results) {
    return results.stream()
        .filter(result -> result.scheme().label().equals(scheme(scheme).label()))
        .filter(result -> result.verdict() != Verdict.NOT_APPLICABLE)
        .toList();
  }

  /**
   * Whether a runtime in the guest gives the expected output with no simulator, on each ISA: on the
   * host's CPU or under qemu.
   */
  static Map<String, Boolean> outside(String scheme, String name) {
    TestProgram program = Corpus.named(name);
    Optional<NativeRuntime> runtime = scheme(scheme).runtime();
    Map<String, Boolean> right = new LinkedHashMap<>();
    for (Target target : Target.values()) {
      Build build = program.defaultBuild(target).orElse(null);
      if (build != null && runtime.map(each -> each.supports(build)).orElse(true)) {
        CompilerDriver driver = new CompilerDriver();
        Path binary =
            runtime
                .map(each -> driver.compile(program, build, each))
                .orElseGet(() -> driver.compile(program, build));
        Execution run = ReferenceRun.run(binary, build, program.stdin());
        right.put(
            target.id(), program.expectation().orElseThrow().isMetBy(run.stdout(), run.status()));
      }
    }
    return right;
  }

  static boolean passes(String scheme, String program) {
    return of(scheme, program).stream().allMatch(result -> result.verdict() == Verdict.PASS);
  }

  static String cell(String scheme, String program) {
    return cell(of(scheme, program), Evidence::describe);
  }

  static String cell(List<Result> results, Function<Result, String> words) {
    Map<String, String> byIsa = new LinkedHashMap<>();
    results.forEach(each -> byIsa.put(each.subject().isa().toString(), words.apply(each)));
    return cell(byIsa);
  }

  /** What happened, as a cell of a table. ISAs are named only where they differ. */
  static String cell(Map<String, String> byIsa) {
    Map<String, String> isas = new LinkedHashMap<>();
    byIsa.forEach((isa, text) -> isas.merge(text, isa, (a, b) -> a + ", " + b));
    return isas.entrySet().stream()
        .map(each -> isas.size() == 1 ? each.getKey() : each.getValue() + ": " + each.getKey())
        .collect(Collectors.joining("; "));
  }

  static String describe(Result result) {
    if (result.verdict() != Verdict.FAIL) {
      return result.verdict().toString();
    }
    return "**" + symptom(result) + "**" + (result.warnings().isEmpty() ? "" : ", with a warning");
  }

  /** What someone without the monitor would notice, or else the invariant. */
  private static String symptom(Result result) {
    if (!result.differsFromOracle()) {
      return result.violations().get(0).invariant().name();
    }
    int status = result.status().orElseThrow();
    int expected = result.subject().source().orElseThrow().expectation().orElseThrow().status();
    if (status == expected) {
      return "wrong output";
    }
    return switch (status) {
      case 128 + 6 -> "aborts";
      case 128 + 4, 128 + 7, 128 + 11 -> "crashes";
      case 124 -> "hangs";
      default -> "wrong exit status";
    };
  }
}
