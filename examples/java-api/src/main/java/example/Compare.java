package example;

import dev.stowaway.simulator.RunResult;
import dev.stowaway.simulator.Simulation;
import java.util.ArrayList;
import java.util.List;

/** Runs a program under a built-in scheme and under our own. */
public final class Compare {
  public static void main(String[] arguments) {
    System.out.print(compare(arguments.length > 0 ? arguments[0] : "lesson:fibers"));
  }

  static String compare(String program) {
    return describe("tls", Simulation.of(program).scheme("tls"))
        + describe("InTheSlot", Simulation.of(program).scheme(new InTheSlot()));
  }

  private static String describe(String name, Simulation simulation) {
    List<String> violations = new ArrayList<>();
    RunResult result = simulation.monitor(violations::add).run();
    return "%s: status %d, %s thread-local storage, %s\n"
        .formatted(
            name,
            result.status(),
            result.statistics().threadLocalAccesses() > 0 ? "uses" : "needs no",
            violations.isEmpty() ? "keeps the invariants" : "breaks an invariant");
  }
}
