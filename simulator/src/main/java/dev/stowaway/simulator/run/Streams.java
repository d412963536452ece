package dev.stowaway.simulator.run;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;

/** The guest's standard streams, and where the simulator's own warnings go. */
public record Streams(
    InputStream stdin, OutputStream stdout, OutputStream stderr, Consumer<String> warnings) {

  /** No input, and all output dropped. */
  public static Streams none() {
    return withInput("");
  }

  /** The input has one character for each byte. All output is dropped. */
  public static Streams withInput(String stdin) {
    return new Streams(
        new ByteArrayInputStream(stdin.getBytes(StandardCharsets.ISO_8859_1)),
        OutputStream.nullOutputStream(),
        OutputStream.nullOutputStream(),
        warning -> {});
  }

  public Streams withInput(InputStream other) {
    return new Streams(other, stdout, stderr, warnings);
  }

  public Streams withOutput(OutputStream other) {
    return new Streams(stdin, other, stderr, warnings);
  }

  public Streams withErrors(OutputStream other) {
    return new Streams(stdin, stdout, other, warnings);
  }

  public Streams withWarnings(Consumer<String> other) {
    return new Streams(stdin, stdout, stderr, other);
  }
}
