package dev.stowaway.traces.page;

import dev.stowaway.abi.Limits;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.diff.ComparisonResult;
import dev.stowaway.traces.diff.Diff;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.page.Alignment.Position;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Finds where two runs diverge, and which events of each a page shows. */
final class Comparer {
  /** The channel of {@link Diff} that comes after the last event. */
  private static final String OUTCOME = "the outcome";

  private final List<Position> positions;
  private final ComparisonResult.Verdict verdict;
  private final Optional<Comparison.Divergence> divergence;
  private final int start;
  private final int end;

  Comparer(Path first, Path second, EventRange range, Limits limits) {
    positions = read(first, second, limits, Alignment::of);
    Diff diff = read(first, second, limits, Diff::of);
    verdict = diff.result().verdict();
    divergence =
        withCause(
            diff.divergences().stream()
                .map(this::locate)
                .min(Comparator.comparing(Comparison.Divergence::position)));

    int wanted = first(position -> position.a() >= range.from());
    if (wanted == positions.size()) {
      throw range.beyond(positions.isEmpty() ? 0 : positions.get(wanted - 1).a() - 1);
    }
    if (range.equals(EventRange.ALL) && divergence.isPresent()) {
      int latest = positions.size() - EventRange.MAX_STEPS;
      wanted =
          Math.max(0, Math.min(divergence.get().position() - EventRange.MAX_STEPS / 2, latest));
    }
    start = wanted;
    end = Math.min(first(position -> position.a() > range.to()), start + EventRange.MAX_STEPS);
  }

  EventRange rangeOfA() {
    return range(Position::a);
  }

  EventRange rangeOfB() {
    return range(Position::b);
  }

  /** The positions that both runs reach, as indexes into their steps. */
  Comparison between(RunModel a, RunModel b) {
    int firstA = (int) rangeOfA().from();
    int firstB = (int) rangeOfB().from();
    List<Position> shown =
        positions.subList(start, end).stream()
            .takeWhile(p -> p.a() - firstA < a.steps().size() && p.b() - firstB < b.steps().size())
            .toList();
    return new Comparison(
        shown.stream().map(position -> position.a() - firstA).toList(),
        shown.stream().map(position -> position.b() - firstB).toList(),
        switch (verdict) {
          case SAME -> "The runs behave alike: their throws, handlers, output and outcome agree.";
          case INCOMPLETE -> "A run did not reach its end. They agree as far as both go.";
          case DIFFERENT -> "The runs behave differently.";
        },
        divergence.map(found -> within(found, shown.size())).orElse(null));
  }

  /** A run that has ended before the page begins still shows its last event. */
  private EventRange range(ToIntFunction<Position> side) {
    int last = side.applyAsInt(positions.get(positions.size() - 1));
    return new EventRange(
        Math.max(1, Math.min(side.applyAsInt(positions.get(start)), last - 1)),
        side.applyAsInt(positions.get(end - 1)));
  }

  private Comparison.Divergence within(Comparison.Divergence found, int shown) {
    int position = found.position() - start;
    return position >= 0 && position < shown
        ? new Comparison.Divergence(position, found.text())
        : new Comparison.Divergence(
            Pool.NONE,
            "See event %s of A. %s".formatted(positions.get(found.position()).a(), found.text()));
  }

  /** The first position at which either run shows what the other does not. */
  private Comparison.Divergence locate(Diff.Divergence found) {
    int position =
        found.channel().equals(OUTCOME)
            ? positions.size()
            : first(
                p ->
                    (found.eventA() != 0 && p.a() >= found.eventA())
                        || (found.eventB() != 0 && p.b() >= found.eventB()));
    return new Comparison.Divergence(
        Math.min(position, positions.size() - 1), Text.safe(describe(found)));
  }

  private static String describe(Diff.Divergence found) {
    if (found.channel().equals(OUTCOME)) {
      return "A: " + found.a() + " B: " + found.b();
    }
    return "In %s, A %s, but B %s."
        .formatted(
            found.channel(),
            found.eventA() == 0 ? "does no more" : found.a(),
            found.eventB() == 0 ? "does no more" : found.b());
  }

  /**
   * Moves the divergence back to where the runtimes find different exceptions, if that is earlier.
   */
  private Optional<Comparison.Divergence> withCause(Optional<Comparison.Divergence> symptom) {
    int cause = first(Position::otherException);
    if (cause >= symptom.map(Comparison.Divergence::position).orElse(positions.size())) {
      return symptom;
    }
    String effect =
        symptom.map(Comparison.Divergence::text).orElse("Their output and outcome do not show it.");
    return Optional.of(
        new Comparison.Divergence(
            cause, "From here on, the runtimes do not find the same exception. " + effect));
  }

  private int first(Predicate<Position> test) {
    return IntStream.range(0, positions.size())
        .filter(index -> test.test(positions.get(index)))
        .findFirst()
        .orElse(positions.size());
  }

  private static <T> T read(
      Path first, Path second, Limits limits, BiFunction<TraceReader, TraceReader, T> how) {
    try (TraceReader a = TraceReader.open(first, limits);
        TraceReader b = TraceReader.open(second, limits)) {
      return how.apply(a, b);
    }
  }
}
