package dev.stowaway.simulator.explain;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.programs.host.Scratch;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.trace.Recording;
import dev.stowaway.traces.page.EventRange;
import dev.stowaway.traces.page.Page;
import dev.stowaway.unwinder.builtin.BuiltinScheme;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Runs a program and makes the step-through page of that run. For a trace that exists already, see
 * {@link Page}.
 *
 * @param sourceRoots the folders whose source files a page may quote
 */
public record Explainer(
    Program program, List<Path> sourceRoots, EventRange range, Streams streams) {
  /** For all of a run that has no input. Source is quoted from the usual folders. */
  public static Explainer of(Program program) {
    return new Explainer(
        program, Recording.defaultSourceRoots(program), EventRange.ALL, Streams.none());
  }

  public Explainer withStreams(Streams other) {
    return new Explainer(program, sourceRoots, range, other);
  }

  /** One run, which the instruments may watch or steer. */
  public Page page(RunSpec spec, Instrument... instruments) {
    try (Scratch scratch = Scratch.create()) {
      Path trace = scratch.folder().resolve("trace.jsonl");
      boolean whole = record(trace, spec, streams, List.of(instruments));
      return noted(Page.of(trace, range, spec.limits()), whole);
    } catch (IOException e) {
      throw new StowawayException(Scratch.problem(e), e);
    }
  }

  /**
   * A run that is known to fail. The page says how, and opens at the first violation or at the end.
   */
  public Page failure(RunSpec spec, String how) {
    FirstViolation violation = new FirstViolation();
    Page page = page(spec, violation.instruments(false));
    OptionalLong step = violation.step();
    String when = step.isEmpty() ? "" : " at step " + step.getAsLong();
    return page.withNotice("This run fails" + when + ": " + how.lines().findFirst().orElse(""))
        .openingAt(step.orElse(Page.END));
  }

  /** Two runs side by side, on the same input. The instruments are given to the second. */
  public Page comparison(RunSpec first, RunSpec second, Instrument... instruments) {
    try (Scratch scratch = Scratch.create()) {
      Path a = scratch.folder().resolve("a.jsonl");
      Path b = scratch.folder().resolve("b.jsonl");
      InputStream input = new BufferedInputStream(streams.stdin());
      input.mark(Integer.MAX_VALUE);
      boolean whole = record(a, first, streams.withInput(input), List.of());
      input.reset();
      whole &= record(b, second, streams.withInput(input), List.of(instruments));
      Page page = Page.comparing(a, b, range, second.limits());
      return noted(page.withSchemes(describe(first.scheme()), describe(second.scheme())), whole);
    } catch (IOException e) {
      throw new StowawayException(Scratch.problem(e), e);
    }
  }

  /** Empty for a proposal, which its author knows. */
  private static String describe(SchemeChoice scheme) {
    if (scheme.file().isPresent()) {
      return "";
    }
    return scheme.name().equals(SchemeChoice.STOCK)
        ? "the program's own runtime"
        : BuiltinScheme.named(scheme.name())
            .map(builtin -> "keeps the current exception " + builtin.description())
            .orElse("");
  }

  private static Page noted(Page page, boolean whole) {
    return whole
        ? page
        : page.withNotice("The program was stopped, long after this page was full.");
  }

  /** Records a run, and returns false if the limit on events stopped it. */
  private boolean record(Path file, RunSpec spec, Streams guest, List<Instrument> instruments) {
    EventLimit limit = new EventLimit(range);
    Program linked = program.under(spec.scheme(), spec.limits());
    try (Recording recording =
        new Recording(file, linked, new Recording.Extras(false, sourceRoots, Optional.empty()))) {
      List<Instrument> all = new ArrayList<>(List.of(recording, limit));
      all.addAll(instruments);
      Run.execute(spec.withProgram(linked.binary()), linked.image(), guest, all);
    }
    return !limit.reached();
  }
}
