package dev.stowaway.simulator.trace;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The limits that can change the course of a run, as options in a trace's header. */
final class RecordedLimits {
  private static final List<Limit> RECORDED =
      List.of(Limit.MEMORY, Limit.THREADS, Limit.OUTPUT, Limit.WALK_DEPTH);

  private RecordedLimits() {}

  static Map<String, String> options(Limits limits) {
    return RECORDED.stream()
        .filter(limit -> limits.get(limit) != limit.usual())
        .collect(Collectors.toMap(Limit::key, limit -> limit.format(limits.get(limit))));
  }

  /** The reader's own choices come first. A trace may lower any other limit, and raise none. */
  static Limits forReplay(Map<String, String> options, Limits readers) {
    Limits limits = readers;
    StringJoiner raised = new StringJoiner(" ");
    for (Limit limit : RECORDED) {
      String recorded = options.get(limit.key());
      if (recorded != null && !readers.chosen().containsKey(limit)) {
        long value = parse(limit, recorded);
        limits = limits.with(limit, value);
        if (value > limit.usual()) {
          raised.add(limit.option() + " " + limit.format(value));
        }
      }
    }
    if (raised.length() > 0) {
      throw new StowawayException(
          "the run was recorded with %s, and a trace cannot raise a limit; to allow it, give the same again"
              .formatted(raised));
    }
    return limits;
  }

  private static long parse(Limit limit, String recorded) {
    try {
      return limit.parse(recorded);
    } catch (StowawayException e) {
      throw new StowawayException(
          "the trace's header is damaged: %s; copy or record the trace again"
              .formatted(e.getMessage()),
          e);
    }
  }
}
