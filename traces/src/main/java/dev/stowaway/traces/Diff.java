package dev.stowaway.traces;

import dev.stowaway.traces.Milestones.Milestone;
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
   * Where a thread or stream parts.
   *
   * @param eventA the event's number in the first trace; 0 if that has nothing more there
   * @param a what the first trace has there
   */
  public record Parting(String channel, long eventA, String a, long eventB, String b) {}

  /** What one side is ahead by, until the other catches up or differs. */
  private static final class Channel {
    final Deque<Milestone> a = new ArrayDeque<>();
    final Deque<Milestone> b = new ArrayDeque<>();
    boolean parted;
  }

  private final TraceReader traceA;
  private final TraceReader traceB;
  private final boolean sameBinary;
  private final Milestones milestonesA;
  private final Milestones milestonesB;
  private final Map<String, Channel> channels = new LinkedHashMap<>();
  private final List<Parting> partings = new ArrayList<>();

  private Diff(TraceReader a, TraceReader b) {
    traceA = a;
    traceB = b;
    sameBinary = a.header().sha256().equals(b.header().sha256());
    milestonesA = new Milestones(a, sameBinary);
    milestonesB = new Milestones(b, sameBinary);
  }

  /** Reads both traces to their ends. */
  public static Diff of(TraceReader a, TraceReader b) {
    Diff diff = new Diff(a, b);
    diff.compare();
    return diff;
  }

  /** The first difference of each channel, the earliest first. */
  public List<Parting> partings() {
    return partings.stream()
        .sorted(Comparator.comparingLong(p -> p.eventA() != 0 ? p.eventA() : p.eventB()))
        .toList();
  }

  public Finding finding() {
    List<String> lines = new ArrayList<>();
    lines.add("A: " + traceA.header().summary());
    lines.add("   " + milestonesA.totals());
    lines.add("B: " + traceB.header().summary());
    lines.add("   " + milestonesB.totals());
    for (Parting parting : partings().stream().limit(MAX_SHOWN).toList()) {
      lines.add("");
      lines.add("The runs part in " + parting.channel() + ":");
      lines.add(side("A", parting.eventA(), parting.a()));
      lines.add(side("B", parting.eventB(), parting.b()));
    }
    lines.add("");
    if (partings.size() > MAX_SHOWN) {
      lines.add("They part in " + Text.count(partings.size() - MAX_SHOWN, "more place") + ".");
    }
    lines.addAll(traceA.warnings());
    lines.addAll(traceB.warnings());
    lines.add(conclusion());
    if (!sameBinary) {
      lines.add("The binaries differ, so destructors are compared only by what they print.");
    }
    return new Finding(verdict(), lines);
  }

  private Finding.Verdict verdict() {
    if (!partings.isEmpty()) {
      return Finding.Verdict.DIFFERENT;
    }
    return isWhole(traceA) && isWhole(traceB) ? Finding.Verdict.SAME : Finding.Verdict.INCOMPLETE;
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
      more = take(milestonesA.next(), true);
      more |= take(milestonesB.next(), false);
    }
    channels.forEach(
        (name, rest) -> {
          boolean missingInB = !rest.a.isEmpty() && traceB.isComplete();
          if (missingInB || (!rest.b.isEmpty() && traceA.isComplete())) {
            part(name, rest.a.peek(), rest.b.peek());
          }
        });
  }

  private boolean take(@Nullable Milestone milestone, boolean fromA) {
    if (milestone == null) {
      return false;
    }
    Channel channel = channels.computeIfAbsent(milestone.channel(), name -> new Channel());
    if (!channel.parted) {
      (fromA ? channel.a : channel.b).add(milestone);
    }
    if (!channel.a.isEmpty() && !channel.b.isEmpty()) {
      Milestone a = channel.a.remove();
      Milestone b = channel.b.remove();
      if (!a.meaning().equals(b.meaning())) {
        channel.parted = true;
        channel.a.clear();
        channel.b.clear();
        part(milestone.channel(), a, b);
      }
    }
    return true;
  }

  private void part(String channel, @Nullable Milestone a, @Nullable Milestone b) {
    partings.add(new Parting(channel, event(a), description(a), event(b), description(b)));
  }

  private static long event(@Nullable Milestone milestone) {
    return milestone == null ? 0 : milestone.event();
  }

  private static String description(@Nullable Milestone milestone) {
    return Optional.ofNullable(milestone).map(Milestone::description).orElse("nothing more");
  }
}
