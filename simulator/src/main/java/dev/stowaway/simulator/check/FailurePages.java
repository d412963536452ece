package dev.stowaway.simulator.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.programs.ProgramException;
import dev.stowaway.simulator.explain.Explainer;
import dev.stowaway.simulator.explain.FirstViolation;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.traces.page.Page;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Writes side-by-side pages for the failures in an HTML report, into a folder beside it. Each
 * failed run is made again, next to a run of the same program under another scheme.
 */
public final class FailurePages {
  private final Path folder;
  private final List<Result> results;
  private final Conditions conditions;
  private final long limit;
  private final Consumer<String> warnings;
  private final Map<SchemeChoice, Integer> failures = new HashMap<>();
  private int written;

  /**
   * Writes nothing yet.
   *
   * @param limit how many pages each scheme gets
   */
  public FailurePages(
      Path report,
      List<Result> results,
      Conditions conditions,
      long limit,
      Consumer<String> warnings) {
    this.folder =
        report.resolveSibling(
            String.valueOf(report.getFileName()).replaceFirst("\\.html?$", "") + "-pages");
    this.results = results;
    this.conditions = conditions;
    this.limit = limit;
    this.warnings = warnings;
  }

  /** Writes a failure's page, and gives its address from the report. */
  public Optional<String> link(Result result) {
    if (result.verdict() != Verdict.FAIL
        || failures.merge(result.scheme(), 1, Integer::sum) > limit) {
      return Optional.empty();
    }
    String name =
        (++written + "-" + result.scheme().name() + "-" + result.subject().name())
                .replaceAll("[^\\w-]", "_")
            + ".html";
    try {
      OutputFile.makeFolder(folder);
      String fragment = write(result, folder.resolve(name));
      return Optional.of(
          URLEncoder.encode(String.valueOf(folder.getFileName()), UTF_8).replace("+", "%20")
              + "/"
              + name
              + fragment);
    } catch (StowawayException | ProgramException e) {
      warnings.accept("no page for " + result.title() + ": " + e.getMessage());
      return Optional.empty();
    }
  }

  /** What the report should say about failures that have no page. */
  public Optional<String> note() {
    Map<SchemeChoice, Integer> counts = new HashMap<>();
    results.stream()
        .filter(result -> result.verdict() == Verdict.FAIL)
        .forEach(result -> counts.merge(result.scheme(), 1, Integer::sum));
    return limit > 0 && counts.values().stream().anyMatch(count -> count > limit)
        ? Optional.of(
            "only the first %s failures of each scheme have a page to step through; --pages N gives more"
                .formatted(limit))
        : Optional.empty();
  }

  /** Gives the fragment that opens the page at the first violation, or else at the divergence. */
  private String write(Result result, Path file) {
    Subject subject = result.subject();
    Program program =
        Program.locateWithLines(
            subject.given(),
            Optional.of(subject.isa()),
            subject.build(),
            conditions.limits(),
            result.scheme().runtime());
    RunSpec spec = conditions.spec(program.binary());

    FirstViolation violation = new FirstViolation();

    Page page =
        Explainer.of(program)
            .withStreams(Streams.withInput(subject.stdin()))
            .comparison(
                spec.withScheme(reference(result)),
                spec.withScheme(result.scheme()),
                violation.instruments(conditions.shadowStack()));

    OptionalLong step = violation.step();
    String when = step.isEmpty() ? "" : " at its step " + step.getAsLong();
    String what = result.violations().get(0).describe().lines().findFirst().orElse("");
    page.withNotice("B fails the check" + when + ": " + what).write(file);
    return step.isEmpty() ? "#step=parting" : "#b=" + step.getAsLong();
  }

  /** The scheme to show beside a failure: one that passed, or else stock, ra-slot or tls. */
  private SchemeChoice reference(Result failed) {
    boolean noStock = failed.subject().isFreestanding() || failed.scheme().isOwnRuntime();
    String usual =
        failed.scheme().equals(SchemeChoice.builtin(SchemeChoice.DEFAULT, Map.of()))
            ? "tls"
            : SchemeChoice.DEFAULT;
    return results.stream()
        .filter(
            result -> result.verdict() == Verdict.PASS && result.subject().equals(failed.subject()))
        .map(Result::scheme)
        .findFirst()
        .orElseGet(() -> SchemeChoice.builtin(noStock ? usual : SchemeChoice.STOCK, Map.of()));
  }
}
