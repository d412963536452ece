package dev.stowaway.simulator.benchmark;

import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Times work that throws nothing against qemu-user. */
final class Ordinary {
  private static final int TRIES = 9;
  private static final int BOUND = 5;

  private Ordinary() {}

  static List<Goal> measure(Target target) throws IOException {
    Path own = Programs.compile("ordinary", target);
    Path lua = Path.of("target/benchmark/lua-" + target.triple());
    return List.of(
        Goal.without(
            "Only loads, the floor: time against qemu-user",
            Goals.TIMES,
            ratio(own, target, "loads 10")),
        goal("`std::sort` of 200,000 integers", ratio(own, target, "sort 2")),
        goal("Counting in a `std::map` of heap strings", ratio(own, target, "map 1")),
        goal("Formatting numbers into an `ostringstream`", ratio(own, target, "format 1")),
        goal("Lua 5.4", ratio(lua, target, "script 2")),
        Goal.without(
            "The same sort in a second thread: time against qemu-user",
            Goals.TIMES,
            ratio(own, target, "thread 1")));
  }

  private static Goal goal(String work, double ratio) {
    return Goal.atMost(work + ": time against qemu-user", BOUND, Goals.TIMES, ratio);
  }

  private static double ratio(Path program, Target target, String order) throws IOException {
    long ours = Long.MAX_VALUE;
    long theirs = Long.MAX_VALUE;
    try (Worker stowaway = new Worker(List.of("./stowaway", "run", program.toString()));
        Worker qemu = new Worker(Programs.underQemu(program, target))) {
      for (int i = 0; i < TRIES; i++) {
        long start = System.nanoTime();
        String answer = stowaway.ask(order);
        long between = System.nanoTime();
        if (!answer.equals(qemu.ask(order))) {
          throw new IllegalStateException("Stowaway and qemu disagree on " + order);
        }
        theirs = Math.min(theirs, System.nanoTime() - between);
        ours = Math.min(ours, between - start);
      }
    }
    return (double) ours / theirs;
  }
}
