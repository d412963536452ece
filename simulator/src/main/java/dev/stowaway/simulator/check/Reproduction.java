package dev.stowaway.simulator.check;

import dev.stowaway.programs.source.Sidecar;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The shell command that makes one run of a check or a search again. */
public final class Reproduction {
  private Reproduction() {}

  /** It leaves out the timeout, which only a check or a search needs. */
  public static String command(Subject subject, RunSpec spec) {
    return command(subject, spec, false);
  }

  static String command(Subject subject, RunSpec spec, boolean shadowStack) {
    SchemeChoice scheme = spec.scheme();
    List<String> words =
        new ArrayList<>(List.of("stowaway", "run", shadowStack ? "--shadow-stack" : "--monitor"));

    words.addAll(scheme.arguments());
    if (subject.source().isPresent()) {
      String label = subject.buildLabel();
      words.addAll(List.of(label.equals(subject.isa().toString()) ? "--isa" : "--build", label));
    }
    words.addAll(options(spec));
    words.add(subject.given().startsWith("-") ? "./" + subject.given() : subject.given());
    words.addAll(spec.argv().subList(1, spec.argv().size()));
    String command = words.stream().map(Text::shellWord).collect(Collectors.joining(" "));
    return Text.safe(withInput(subject, command));
  }

  private static List<String> options(RunSpec spec) {
    List<String> words = new ArrayList<>();
    spec.schedule().ifPresent(schedule -> words.addAll(List.of("--schedule", schedule.token())));
    if (spec.seed() != 0) {
      words.add("--seed=" + spec.seed());
    }
    words.addAll(spec.access().arguments());
    words.addAll(spec.limits().arguments());
    spec.interrupts().options().forEach((name, value) -> words.add("--" + name + "=" + value));
    return words;
  }

  private static String withInput(Subject subject, String command) {
    String stdin = subject.stdin();
    if (stdin.isEmpty()) {
      return command;
    }
    if (Program.isBundled(subject.given())) {
      return "printf %%b %s | %s"
          .formatted(Text.shellWord(Text.safe(Text.decode(stdin).replace("\\", "\\\\"))), command);
    }
    Path file = Sidecar.STDIN.beside(Path.of(subject.given())).orElseThrow();
    return command + " < " + Text.shellWord(file.toString());
  }
}
