package dev.stowaway.simulator.explore;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.simulator.explore.search.Bounds;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.RunSpec;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Explores the two-thread program at the default bound, and replays each failure 100 times. The
 * arguments are schemes; see scripts/explore-benchmark.
 */
public final class ExploreBenchmark {
  private static final int REPLAYS = 100;

  private ExploreBenchmark() {}

  public static void main(String[] schemes) {
    for (Isa isa : List.of(Isa.ARM64, Isa.X86_64)) {
      Program program = Explorations.locate(Explorations.TWO_THREADS, isa);
      for (String scheme : schemes) {
        RunSpec spec = Explorations.spec(program, scheme);
        ExplorationReport report =
            Explorations.explore(program, spec, Explorations.bound(Bounds.DEFAULT.preemptions()));
        System.out.printf(
            "%s, %s: %s%n  %s%n",
            isa, scheme, verdict(program, spec, report.conclusion()), report.effort().describe());
      }
    }
  }

  private static String verdict(Program program, RunSpec spec, Conclusion conclusion) {
    if (conclusion instanceof Conclusion.Failed failed) {
      String token = failed.schedule().token();
      long same =
          IntStream.range(0, REPLAYS)
              .filter(
                  i ->
                      Explorations.replay(program, spec, token)
                          .equals(Optional.of(failed.failure())))
              .count();
      return "fails, and %s repeats that %d times in %d".formatted(token, same, REPLAYS);
    }
    return conclusion instanceof Conclusion.Held held
        ? "held for all %d schedules".formatted(held.schedules())
        : conclusion.toString();
  }
}
