package dev.stowaway.cli.options;

import dev.stowaway.simulator.proposal.Proposals;
import dev.stowaway.simulator.run.SchemeChoice;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options that choose one scheme. */
public final class SchemeOptions {
  @Option(
      names = "--scheme",
      paramLabel = "SCHEME",
      completionCandidates = Builtin.class,
      description =
          "Where exception state lives: ${COMPLETION-CANDIDATES}, or a .toml, .java, .cpp or .a file of your own. Default: ra-slot.")
  String scheme = SchemeChoice.DEFAULT;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Switch one of the scheme's settings, as in scan-stack=off.")
  Map<String, String> settings = new LinkedHashMap<>();

  public SchemeChoice choice() {
    return Proposals.choose(scheme, settings);
  }

  /** The names to offer in help. */
  public static final class Builtin implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return SchemeChoice.names().iterator();
    }
  }
}
