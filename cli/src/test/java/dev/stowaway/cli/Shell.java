package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A user's bash, in a folder and with some variables of its own. */
record Shell(Path folder, Map<String, String> variables) {
  /** Runs a script, which stops at its first failure. */
  Invocation run(String script) throws IOException, InterruptedException {
    Path out = Files.createTempFile("stdout", "");
    Path err = Files.createTempFile("stderr", "");
    ProcessBuilder bash = new ProcessBuilder("bash", "-e", "-o", "pipefail", "-c", script);
    bash.environment().putAll(variables);
    Process process =
        bash.directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("ended: %s", script).isTrue();
      return new Invocation(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }

  /** The standard output of a script that must succeed. */
  String output(String script) throws IOException, InterruptedException {
    Invocation result = run(script);
    assertThat(result.status()).as("%s%n%s", script, result.err()).isZero();
    return result.out();
  }
}
