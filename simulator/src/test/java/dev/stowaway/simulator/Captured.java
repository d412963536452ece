package dev.stowaway.simulator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.event.Event;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.source.Expectation;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.RunSummary;
import dev.stowaway.simulator.run.RuntimeCounts;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A run with everything that it printed. Standard output has one character for each byte. */
public record Captured(RunSummary result, String stdout, String stderr, List<String> warnings) {
  private static final CompilerDriver DRIVER = new CompilerDriver();

  public static RunSpec spec(TestProgram program, Build build, String scheme) {
    return RunSpec.of(DRIVER.compile(program, build))
        .withScheme(SchemeChoice.builtin(scheme, Map.of()))
        .withTimeout(Duration.ofMinutes(3));
  }

  public static Captured run(
      TestProgram program, Build build, String scheme, Instrument... instruments) {
    return run(spec(program, build, scheme), program.stdin(), instruments);
  }

  public static Captured run(RunSpec spec, String stdin, Instrument... instruments) {
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    List<String> warnings = new ArrayList<>();
    Streams streams =
        new Streams(
            new ByteArrayInputStream(stdin.getBytes(ISO_8859_1)), stdout, stderr, warnings::add);
    RunSummary result = Run.execute(spec, streams, instruments);
    return new Captured(result, stdout.toString(ISO_8859_1), stderr.toString(UTF_8), warnings);
  }

  /** An instrument that collects the events of one kind. */
  public static <T extends Event> Instrument collecting(Class<T> kind, List<T> into) {
    return Instrument.listening(
        event -> {
          if (kind.isInstance(event)) {
            into.add(kind.cast(event));
          }
        });
  }

  /** The output and status, to compare with an expected file's. */
  public Expectation seen() {
    return new Expectation(stdout, result.status());
  }

  public RuntimeCounts statistics() {
    return result.statistics();
  }
}
