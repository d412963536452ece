package dev.stowaway.simulator;

import dev.stowaway.abi.event.EventSink;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.unwinder.scheme.Scheme;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Runs one ELF program on the simulated machine.
 *
 * <pre>{@code
 * RunResult result = Simulation.of(Path.of("a.out")).scheme("tls").stdout(System.out).run();
 * }</pre>
 *
 * <p>Unless told otherwise it uses {@code ra-slot} and seed 0, gives the guest no input and drops
 * its output. The same settings always give the same run.
 */
public final class Simulation {
  private RunSpec spec;
  private InputStream stdin = InputStream.nullInputStream();
  private OutputStream stdout = OutputStream.nullOutputStream();
  private OutputStream stderr = OutputStream.nullOutputStream();
  private Consumer<String> warnings = warning -> {};
  private EventSink listener = EventSink.NONE;

  private Simulation(Path program) {
    spec = RunSpec.of(program);
  }

  public static Simulation of(Path program) {
    return new Simulation(program);
  }

  /** The guest's arguments, after its own name. */
  public Simulation arguments(String... arguments) {
    spec = spec.withArguments(List.of(arguments));
    return this;
  }

  /** A built-in scheme, or {@code stock} for the program's own runtime. */
  public Simulation scheme(String name) {
    return scheme(name, Map.of());
  }

  /** A built-in scheme with settings, such as {@code scan-stack} and {@code on}. */
  public Simulation scheme(String name, Map<String, String> settings) {
    spec = spec.withScheme(SchemeChoice.builtin(name, settings));
    return this;
  }

  /** A scheme of the caller's own. */
  public Simulation scheme(Scheme scheme) {
    spec = spec.withScheme(SchemeChoice.custom(scheme.getClass().getSimpleName(), () -> scheme));
    return this;
  }

  /** Decides the thread schedule and the guest's random bytes. */
  public Simulation seed(long seed) {
    spec = spec.withSeed(seed);
    return this;
  }

  /** Where a dynamic program's loader and libraries are, if not where Debian installs them. */
  public Simulation sysroot(Path sysroot) {
    spec = spec.withSysroot(sysroot);
    return this;
  }

  /** Further folders from which the guest may load shared libraries. */
  public Simulation libraryPath(Path... folders) {
    spec = spec.withLibraryPath(List.of(folders));
    return this;
  }

  /** Stops the guest after this much of the host's time. */
  public Simulation timeout(Duration timeout) {
    spec = spec.withTimeout(timeout);
    return this;
  }

  public Simulation stdin(InputStream stdin) {
    this.stdin = stdin;
    return this;
  }

  public Simulation stdout(OutputStream stdout) {
    this.stdout = stdout;
    return this;
  }

  public Simulation stderr(OutputStream stderr) {
    this.stderr = stderr;
    return this;
  }

  /** Receives a line whenever the scheme may have given the guest a wrong answer. */
  public Simulation warnings(Consumer<String> warnings) {
    this.warnings = warnings;
    return this;
  }

  /** Receives each event as it happens. */
  public Simulation listener(EventSink listener) {
    this.listener = listener;
    return this;
  }

  /**
   * Runs the program to its end.
   *
   * @throws dev.stowaway.abi.StowawayException if it cannot be started
   */
  public RunResult run() {
    return Run.execute(
        spec, new Streams(stdin, stdout, stderr, warnings), Instrument.listening(listener));
  }
}
