package dev.stowaway.simulator.fuzz;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stowaway.abi.Limits;
import dev.stowaway.traces.diff.Diff;
import dev.stowaway.traces.diff.Verifier;
import dev.stowaway.traces.export.PerfettoExport;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.narrate.EventListing;
import dev.stowaway.traces.narrate.Filter;
import dev.stowaway.traces.narrate.StateReport;
import dev.stowaway.traces.page.EventRange;
import dev.stowaway.traces.page.Page;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Does with traces all that {@code replay}, {@code diff}, {@code export} and {@code explain} do.
 */
final class TraceUses {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Filter SOME = new Filter(2, 9, Set.of(1), Set.of(1L), Set.of("stash"));

  /** Most of writing a page is its scripts and styles, which are the same for each input. */
  private static final int WRITTEN_ONE_IN = 8;

  private TraceUses() {}

  static List<Path> referenceTraces() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("../traces/src/test/resources/reference"))) {
      return files.sorted().toList();
    }
  }

  static void one(Path file, Judge judge) throws IOException {
    long last;
    try (TraceReader trace = TraceReader.open(file)) {
      EventListing.print(trace, Filter.ALL, Judge::printable);
      last = trace.lastEvent();
    }
    try (TraceReader trace = TraceReader.open(file)) {
      EventListing.print(trace, SOME, Judge::printable);
    }
    try (TraceReader trace = TraceReader.open(file)) {
      judge.attempt(() -> StateReport.print(trace, last, Judge::printable));
    }
    try (TraceReader trace = TraceReader.open(file)) {
      ByteArrayOutputStream exported = new ByteArrayOutputStream();
      PerfettoExport.write(trace, exported);
      Judge.require(JSON.readTree(exported.toByteArray()).has("traceEvents"), "no events exported");
    }
    EventRange range = new EventRange(last > 3 ? 2 : 1, Long.MAX_VALUE);
    judge.attempt(
        () -> show(Page.of(file, range, Limits.DEFAULT), Files.size(file) % WRITTEN_ONE_IN == 0));
  }

  static void two(Path first, Path second, Judge judge) throws IOException {
    try (TraceReader a = TraceReader.open(first);
        TraceReader b = TraceReader.open(second)) {
      Diff.of(a, b).result().lines().forEach(Judge::printable);
    }
    try (TraceReader recorded = TraceReader.open(first);
        TraceReader replayed = TraceReader.open(second)) {
      Verifier verifier = new Verifier(recorded);
      for (Step step = replayed.nextStep(); step != null; step = replayed.nextStep()) {
        verifier.accept(step);
      }
      replayed.outcome().ifPresent(verifier::finish);
    }
    EventRange range = Files.size(second) % 2 == 0 ? EventRange.ALL : new EventRange(2, 5);
    judge.attempt(() -> Page.comparing(first, second, range, Limits.DEFAULT));
  }

  private static void show(Page page, boolean written) throws IOException {
    page.notices().forEach(Judge::printable);
    if (written) {
      try (ScratchFile file = ScratchFile.unwritten(".html")) {
        page.write(file.path());
      }
    }
  }
}
