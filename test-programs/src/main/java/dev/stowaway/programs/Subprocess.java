package dev.stowaway.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Runs a host process to its end. Its streams are files, so no pipe can fill up and block it. */
final class Subprocess {
  private Subprocess() {}

  static Execution run(String what, ProcessBuilder builder, String stdin, Duration timeout) {
    try (Scratch scratch = Scratch.in(Path.of(System.getProperty("java.io.tmpdir")))) {
      Path out = scratch.folder().resolve("stdout");
      Path err = scratch.folder().resolve("stderr");
      Process process =
          builder
              .redirectInput(Files.writeString(scratch.folder().resolve("stdin"), stdin).toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile())
              .start();
      try {
        if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
          throw new ProgramException(
              "%s did not finish in %d s and was stopped".formatted(what, timeout.toSeconds()));
        }
      } finally {
        if (process.isAlive()) {
          process.descendants().forEach(ProcessHandle::destroyForcibly);
          process.destroyForcibly();
        }
      }
      return new Execution(text(out), text(err), process.exitValue());
    } catch (IOException e) {
      throw new ProgramException("cannot run %s: %s".formatted(what, e.getMessage()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ProgramException(what + " was interrupted", e);
    }
  }

  private static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }
}
