package dev.stowaway.simulator.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.debug.PacketReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Scanner;

/** Times one step backwards at the end of a run, by sending gdb's packets to the launcher. */
final class StepBack implements AutoCloseable {
  private static final long INSTRUCTIONS = 10_000_000;
  private static final int TRIAL_ROUNDS = 20;

  private final Process process;
  private final Scanner replies;

  private StepBack(Target target, long rounds) throws IOException {
    List<String> command = new ArrayList<>(Programs.underStowaway("steps", target, "--gdb", "-"));
    command.add(Long.toString(rounds));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    replies = new Scanner(process.getInputStream(), ISO_8859_1);
  }

  /** The slowest of three, the first included, in a run of at least ten million instructions. */
  static double seconds(Target target) throws IOException {
    long rounds = TRIAL_ROUNDS;
    while (true) {
      try (StepBack run = new StepBack(target, rounds)) {
        long instructions = run.toTheEnd();
        if (instructions >= INSTRUCTIONS) {
          return Math.max(run.step(), Math.max(run.step(), run.step()));
        }
        rounds = rounds * INSTRUCTIONS / instructions + 2;
      }
    }
  }

  private long toTheEnd() throws IOException {
    monitor("event 999999999");
    while (ask("vCont;c").contains("library")) {
      // gdb would read the list of libraries here, and go on.
    }
    return Long.parseLong(monitor("event").replaceFirst("(?s).*instruction (\\d+).*", "$1"));
  }

  private double step() throws IOException {
    long start = System.nanoTime();
    if (!ask("bs").startsWith("T05thread")) {
      throw new IllegalStateException("the step was refused");
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private String monitor(String command) throws IOException {
    return ask("qRcmd," + HexFormat.of().formatHex(command.getBytes(ISO_8859_1)));
  }

  /** Returns the lines that are printed, and then the reply. */
  private String ask(String packet) throws IOException {
    process.getOutputStream().write(PacketReader.frame(packet).getBytes(ISO_8859_1));
    process.getOutputStream().flush();
    StringBuilder printed = new StringBuilder();
    while (true) {
      String reply = replies.findWithinHorizon("\\$[^#]*#..", 0).replaceAll("^.|#..$", "");
      if (!reply.matches("O\\p{XDigit}+")) {
        return printed + reply;
      }
      printed.append(new String(HexFormat.of().parseHex(reply.substring(1)), ISO_8859_1));
    }
  }

  @Override
  public void close() throws IOException {
    ask("vKill;1");
  }
}
