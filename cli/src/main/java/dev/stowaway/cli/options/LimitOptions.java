package dev.stowaway.cli.options;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.Limits;
import java.util.EnumMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options that raise or lower a limit, in groups for what a command reads and does. */
public abstract class LimitOptions {
  private final Map<Limit, String> given = new EnumMap<>(Limit.class);

  public final Limits get() {
    return addTo(Limits.DEFAULT);
  }

  public final Limits addTo(Limits others) {
    Limits limits = others;
    for (Map.Entry<Limit, String> option : given.entrySet()) {
      limits = limits.with(option.getKey(), option.getKey().parse(option.getValue()));
    }
    return limits;
  }

  final void set(Limit limit, String value) {
    given.put(limit, value);
  }

  /** For a command that reads a program. */
  public static class OfProgram extends LimitOptions {
    @Option(
        names = "--max-program-size",
        paramLabel = "SIZE",
        order = 101,
        description = "The largest program or library. Default: 512M.")
    void programSize(String value) {
      set(Limit.PROGRAM_SIZE, value);
    }
  }

  /** For a command that also runs it. */
  public static final class OfRun extends OfProgram {
    @Option(
        names = "--max-memory",
        paramLabel = "SIZE",
        order = 102,
        description = "The most memory that the program may map. Default: 4G.")
    void memory(String value) {
      set(Limit.MEMORY, value);
    }

    @Option(
        names = "--max-threads",
        paramLabel = "N",
        order = 103,
        description = "The most threads at once. Default: 256.")
    void threads(String value) {
      set(Limit.THREADS, value);
    }

    @Option(
        names = "--max-output",
        paramLabel = "SIZE",
        order = 104,
        description = "The most output of a run. Default: 1G, or 64M in check and explore.")
    void output(String value) {
      set(Limit.OUTPUT, value);
    }

    @Option(
        names = "--max-walk-depth",
        paramLabel = "N",
        order = 105,
        description = "The most frames in a walk up the stack. Default: 2097152.")
    void walkDepth(String value) {
      set(Limit.WALK_DEPTH, value);
    }
  }

  /** For a command that reads a trace. */
  public static final class OfTrace extends LimitOptions {
    @Option(
        names = "--max-trace-line",
        paramLabel = "SIZE",
        order = 106,
        description = "The longest line of a trace. Default: 8M.")
    void traceLine(String value) {
      set(Limit.TRACE_LINE, value);
    }
  }
}
