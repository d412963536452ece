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

  /** All output is dropped. */
  public static Streams withInput(String stdin) {
    return new Streams(
        new ByteArrayInputStream(stdin.getBytes(StandardCharsets.UTF_8)),
        OutputStream.nullOutputStream(),
        OutputStream.nullOutputStream(),
        warning -> {});
  }

  public Streams withInput(InputStream other) {
    return new Streams(other, stdout, stderr, warnings);
  }
}
