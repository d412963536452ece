package dev.stowaway.programs.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.programs.ProgramException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a host process to its end. Its streams are files, so no pipe can fill up and block it. */
public final class Subprocess {
  private Subprocess() {}

  /** The standard input has one character for each byte. */
  public static Execution run(String what, ProcessBuilder builder, String stdin, Duration timeout) {
    try (Scratch scratch = Scratch.create()) {
      Path out = scratch.folder().resolve("stdout");
      Path err = scratch.folder().resolve("stderr");
      builder
          .redirectInput(
              Files.writeString(scratch.folder().resolve("stdin"), stdin, ISO_8859_1).toFile())
          .redirectOutput(out.toFile())
          .redirectError(err.toFile());
      try (Child child = ShutdownCleanup.track(() -> new Child(builder.start()))) {
        if (!child.process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
          throw new ProgramException(
              "%s did not finish in %d s and was stopped".formatted(what, timeout.toSeconds()));
        }
        return new Execution(
            Files.readString(out, ISO_8859_1), text(err), child.process.exitValue());
      }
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

  /** Closing kills it, with all that it has started. */
  private record Child(Process process) implements Closeable {
    @Override
    public void close() throws IOException {
      ShutdownCleanup.close(this, this::kill);
    }

    private void kill() {
      if (process.isAlive()) {
        // The parent is killed first, or it could start another child.
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
      }
    }
  }
}
