package dev.stowaway.simulator.benchmark;

import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The time for a throw on one ISA, by depth and by share of frames with a destructor. */
record Grid(Target target, List<Cell> cells) {
  static final List<Integer> DEPTHS = List.of(1, 5, 15, 35, 50);
  private static final List<Integer> PERCENTS = List.of(0, 25, 50, 100);

  /**
   * Microseconds for one throw and catch.
   *
   * @param floor for the same calls and destructors in Stowaway, with no throw
   */
  record Cell(int depth, int percent, double host, double qemu, double stowaway, double floor) {}

  static Grid measure(Target target) throws IOException {
    List<Cell> cells = new ArrayList<>();
    try (Worker host = new Worker(Programs.natively("throws"));
        Worker qemu = new Worker(Programs.underQemu(Programs.compile("throws", target), target));
        Worker stowaway = warmed(new Worker(Programs.underStowaway("throws", target)))) {
      for (int depth : DEPTHS) {
        for (int percent : PERCENTS) {
          double[] nanos =
              Slope.of(
                  host.rounds('t', depth, percent),
                  qemu.rounds('t', depth, percent),
                  stowaway.rounds('t', depth, percent),
                  stowaway.rounds('r', depth, percent));
          cells.add(
              new Cell(
                  depth, percent, nanos[0] / 1e3, nanos[1] / 1e3, nanos[2] / 1e3, nanos[3] / 1e3));
        }
      }
    }
    return new Grid(target, cells);
  }

  /** Gives Java's compiler a few seconds of every kind of throw. */
  static Worker warmed(Worker worker) {
    for (int round = 0; round < 10; round++) {
      for (int percent : PERCENTS) {
        worker.run('t', 1, percent, 1, 3000);
        worker.run('t', 15, percent, 1, 2000);
      }
    }
    return worker;
  }

  static String table(Grid first, Grid second) {
    StringBuilder text = new StringBuilder("\nMicroseconds for one throw and catch:\n\n");
    text.append("| Depth | Destructors ");
    for (Grid grid : List.of(first, second)) {
      text.append("| Native | qemu %1$s | **Stowaway %1$s** | Floor ".formatted(grid.target));
    }
    text.append("|\n").append("|--:".repeat(10)).append("|\n");
    for (int i = 0; i < first.cells.size(); i++) {
      Cell cell = first.cells.get(i);
      text.append("| %d | %d%% ".formatted(cell.depth, cell.percent));
      for (Cell each : List.of(cell, second.cells.get(i))) {
        text.append(
            "| %.1f | %.0f | **%.1f** | %.1f "
                .formatted(each.host, each.qemu, each.stowaway, each.floor));
      }
      text.append("|\n");
    }
    return text.toString();
  }
}
