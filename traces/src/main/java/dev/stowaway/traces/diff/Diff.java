package dev.stowaway.traces.diff;

import dev.stowaway.support.text.Text;
import dev.stowaway.traces.diff.ObservableEvents.Observable;
import dev.stowaway.traces.format.TraceReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares two runs by meaning, and finds the first difference in each thread and stream. */
public final class Diff {
  private static final int MAX_SHOWN = 8;

  /**
   * The first difference in one thread or output stream.
   *
   * @param eventA the event's number in the first trace; 0 if that has nothing more there
   * @param a what the first trace has there
   */
  public record Divergence(String channel, long eventA, String a, long eventB, String b) {}

  /** Queues the events of one trace until the other trace has matched or contradicted them. */
  private static final class Channel {
    final Deque<Observable> a = new ArrayDeque<>();
    final Deque<Observable> b = new ArrayDeque<>();
    boolean diverged;
  }

  private final TraceReader traceA;
  private final TraceReader traceB;
  private final boolean sameBinary;
  private final ObservableEvents observablesA;
  private final ObservableEvents observablesB;
  private final Map<String, Channel> channels = new LinkedHashMap<>();
  private final List<Divergence> divergences = new ArrayList<>();

  private Diff(TraceReader a, TraceReader b) {
    traceA = a;
    traceB = b;
    sameBinary = a.header().sha256().equals(b.header().sha256());
    observablesA = new ObservableEvents(a, sameBinary);
    observablesB = new ObservableEvents(b, sameBinary);
  }

  /** Reads both traces to their ends. */
  public static Diff of(TraceReader a, TraceReader b) {
    Diff diff = new Diff(a, b);
    diff.compare();
    return diff;
  }

  /** The first difference of each channel, the earliest first. */
  public List<Divergence> divergences() {
    return divergences.stream()
        .sorted(Comparator.comparingLong(p -> p.eventA() != 0 ? p.eventA() : p.eventB()))
        .toList();
  }

  public ComparisonResult result() {
    List<String> lines = new ArrayList<>();
    lines.add("A: " + traceA.header().summary());
    lines.add("   " + observablesA.totals());
    lines.add("B: " + traceB.header().summary());
    lines.add("   " + observablesB.totals());
    for (Divergence divergence : divergences().stream().limit(MAX_SHOWN).toList()) {
      lines.add("");
      lines.add("The runs part in " + divergence.channel() + ":");
      lines.add(side("A", divergence.eventA(), divergence.a()));
      lines.add(side("B", divergence.eventB(), divergence.b()));
    }
    lines.add("");
    if (divergences.size() > MAX_SHOWN) {
      lines.add("They part in " + Text.count(divergences.size() - MAX_SHOWN, "more place") + ".");
    }
    lines.addAll(traceA.warnings());
    lines.addAll(traceB.warnings());
    lines.add(conclusion());
    if (!sameBinary) {
      lines.add("The binaries differ, so destructors are compared only by what they print.");
    }
    return new ComparisonResult(verdict(), lines);
  }

  private ComparisonResult.Verdict verdict() {
    if (!divergences.isEmpty()) {
      return ComparisonResult.Verdict.DIFFERENT;
    }
    return isWhole(traceA) && isWhole(traceB)
        ? ComparisonResult.Verdict.SAME
        : ComparisonResult.Verdict.INCOMPLETE;
  }

  private static boolean isWhole(TraceReader trace) {
    return trace.isComplete() && trace.warnings().isEmpty();
  }

  private String conclusion() {
    return switch (verdict()) {
      case SAME ->
          "Same behaviour: throws, %shandlers, output and outcome agree."
              .formatted(sameBinary ? "cleanups, " : "");
      case DIFFERENT -> "The behaviour differs.";
      case INCOMPLETE -> "A run was not recorded whole. They agree as far as both go.";
    };
  }

  private static String side(String name, long event, String what) {
    return "  " + name + (event == 0 ? "" : ", event " + event) + ": " + what;
  }

  private void compare() {
    boolean more = true;
    while (more) {
      more = take(observablesA.next(), true);
      more |= take(observablesB.next(), false);
    }
    channels.forEach(
        (name, rest) -> {
          boolean missingInB = !rest.a.isEmpty() && traceB.isComplete();
          if (missingInB || (!rest.b.isEmpty() && traceA.isComplete())) {
            diverge(name, rest.a.peek(), rest.b.peek());
          }
        });
  }

  private boolean take(@Nullable Observable observable, boolean fromA) {
    if (observable == null) {
      return false;
    }
    Channel channel = channels.computeIfAbsent(observable.channel(), name -> new Channel());
    if (!channel.diverged) {
      (fromA ? channel.a : channel.b).add(observable);
    }
    if (!channel.a.isEmpty() && !channel.b.isEmpty()) {
      Observable a = channel.a.remove();
      Observable b = channel.b.remove();
      if (!a.meaning().equals(b.meaning())) {
        channel.diverged = true;
        channel.a.clear();
        channel.b.clear();
        diverge(observable.channel(), a, b);
      }
    }
    return true;
  }

  private void diverge(String channel, @Nullable Observable a, @Nullable Observable b) {
    divergences.add(new Divergence(channel, event(a), description(a), event(b), description(b)));
  }

  private static long event(@Nullable Observable observable) {
    return observable == null ? 0 : observable.event();
  }

  private static String description(@Nullable Observable observable) {
    return Optional.ofNullable(observable).map(Observable::description).orElse("nothing more");
  }
}
