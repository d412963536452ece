package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.host.Subprocess;
import dev.stowaway.support.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** A user's bash, in a folder and with some variables of its own. */
record Shell(Path folder, Map<String, String> variables) {
  /** Runs a script, which stops at its first failure. */
  Invocation run(String script) {

    ProcessBuilder bash = new ProcessBuilder("bash", "-e", "-o", "pipefail", "-c", script);
    bash.environment().putAll(variables);
    Execution result =
        Subprocess.run(script, bash.directory(folder.toFile()), "", Duration.ofMinutes(5));
    return new Invocation(result.status(), Text.decode(result.stdout()), result.stderr());
  }

  /** The standard output of a script that must succeed. */
  String output(String script) {
    Invocation result = run(script);
    assertThat(result.status()).as("%s%n%s", script, result.err()).isZero();
    return result.out();
  }
}
