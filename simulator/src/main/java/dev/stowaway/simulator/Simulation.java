package dev.stowaway.simulator;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.ProgramException;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.RunSummary;
import dev.stowaway.simulator.run.RuntimeCounts;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.trace.Recording;
import dev.stowaway.support.access.HostAccess;
import dev.stowaway.unwinder.scheme.Scheme;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Runs one program on the simulated machine, as {@code stowaway run} does.
 *
 * <pre>{@code
 * RunResult result = Simulation.of(Path.of("a.out")).scheme("tls").stdout(System.out).run();
 * }</pre>
 *
 * <p>Unless told otherwise it uses {@code ra-slot} and seed 0, gives the guest no input and drops
 * its output. The same settings always give the same run.
 *
 * <p>Each setting changes this object and returns it. Threads may run simulations at the same time,
 * each with an object of its own. The streams that it is given are never closed.
 */
public final class Simulation {
  private final String program;
  private final List<UnaryOperator<RunSpec>> settings = new ArrayList<>();
  private final List<HostAccess.Grant> grants = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private Optional<Path> sysroot = Optional.empty();
  private List<Path> libraryPath = List.of();
  private Limits limits = Limits.DEFAULT;
  private Optional<Isa> isa = Optional.empty();
  private Optional<Path> trace = Optional.empty();
  private Optional<Consumer<String>> violations = Optional.empty();
  private InputStream stdin = InputStream.nullInputStream();
  private OutputStream stdout = OutputStream.nullOutputStream();
  private OutputStream stderr = OutputStream.nullOutputStream();
  private Consumer<String> warnings = warning -> {};

  private Simulation(String program) {
    this.program = program;
  }

  /** An ELF file, or a C++ file, which is compiled first. */
  public static Simulation of(Path program) {
    return new Simulation(program.toAbsolutePath().toString());
  }

  /** A program as the command line names it: a file, {@code lesson:NAME} or {@code corpus:NAME}. */
  public static Simulation of(String program) {
    return new Simulation(program);
  }

  /** The instruction set for a lesson or a C++ file; by default ARM64, if it can be had. */
  public Simulation isa(Isa isa) {
    this.isa = Optional.of(isa);
    return this;
  }

  /** The guest's arguments, after its own name. */
  public Simulation arguments(String... arguments) {
    List<String> copy = List.of(arguments);
    return with(spec -> spec.withArguments(copy));
  }

  /** A built-in scheme, or {@code stock} for the program's own runtime. */
  public Simulation scheme(String name) {
    return scheme(name, Map.of());
  }

  /**
   * A built-in scheme with settings, such as {@code scan-stack} and {@code on}.
   *
   * @throws StowawayException if there is no such scheme or setting
   */
  public Simulation scheme(String name, Map<String, String> settings) {
    SchemeChoice choice = SchemeChoice.builtin(name, settings);
    return with(spec -> spec.withScheme(choice));
  }

  /** A scheme of the caller's own. What it throws ends the run, and comes out of {@link #run}. */
  public Simulation scheme(Scheme scheme) {
    SchemeChoice choice = SchemeChoice.custom(scheme.getClass().getSimpleName(), () -> scheme);
    return with(spec -> spec.withScheme(choice));
  }

  /** Decides the thread schedule and the guest's random bytes. */
  public Simulation seed(long seed) {
    return with(spec -> spec.withSeed(seed));
  }

  /** Where a dynamic program's loader and libraries are, if not where Debian installs them. */
  public Simulation sysroot(Path sysroot) {
    this.sysroot = Optional.of(sysroot);
    return this;
  }

  /** Further folders from which the guest may load shared libraries. */
  public Simulation libraryPath(Path... folders) {
    libraryPath = List.of(folders);
    return this;
  }

  /** Lets the guest read one more folder, under the path that it has here. */
  public Simulation dir(Path folder) {
    grants.add(new HostAccess.Grant(folder, false));
    return this;
  }

  /** Lets the guest read and change one more folder. The changes are real, and stay. */
  public Simulation writableDir(Path folder) {
    grants.add(new HostAccess.Grant(folder, true));
    return this;
  }

  /** Sets a variable in the guest's environment, which otherwise has none of the host's. */
  public Simulation env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Stops the guest after this much of the host's time. */
  public Simulation timeout(Duration timeout) {
    limits = limits.withTimeout(timeout);
    return this;
  }

  /**
   * Raises or lowers a limit, as its option does: {@code limit("max-memory", "8G")}.
   *
   * @throws StowawayException if there is no such limit, or it cannot have that value
   */
  public Simulation limit(String name, String value) {
    List<String> names = Stream.of(Limit.values()).map(Limit::key).toList();
    if (!names.contains(name)) {
      throw new StowawayException(
          "unknown limit '%s'; use one of %s".formatted(name, String.join(", ", names)));
    }
    Limit limit = Limit.values()[names.indexOf(name)];
    limits = limits.with(limit, limit.parse(value));
    return this;
  }

  /** The guest's standard input. */
  public Simulation stdin(InputStream stdin) {
    this.stdin = stdin;
    return this;
  }

  /** Receives the guest's standard output. */
  public Simulation stdout(OutputStream stdout) {
    this.stdout = stdout;
    return this;
  }

  /** Receives the guest's standard error. */
  public Simulation stderr(OutputStream stderr) {
    this.stderr = stderr;
    return this;
  }

  /**
   * Receives a line whenever the scheme may have given the guest a wrong answer, and one if the
   * guest fails after it was refused a file, a process or a system call.
   */
  public Simulation warnings(Consumer<String> warnings) {
    this.warnings = warnings;
    return this;
  }

  /**
   * Checks the runtime's invariants, and describes the first violation of each. A scheme can give
   * the right output and still break one. Under {@code stock} nothing is checked.
   */
  public Simulation monitor(Consumer<String> violations) {
    this.violations = Optional.of(violations);
    return this;
  }

  /** Records the run's events in a file, as gzip if its name ends in {@code .gz}. */
  public Simulation trace(Path file) {
    trace = Optional.of(file);
    return this;
  }

  /**
   * Runs the program to its end. A crash or a limit is an outcome, not an exception.
   *
   * @throws StowawayException if it cannot be found, compiled or started
   */
  public RunResult run() {
    HostAccess access = HostAccess.of(sysroot, libraryPath, grants, environment).changingHost();
    Program found = locate();
    RunSpec spec = RunSpec.of(found.binary()).withLimits(limits).withAccess(access);
    for (UnaryOperator<RunSpec> setting : settings) {
      spec = setting.apply(spec);
    }
    List<Instrument> instruments = new ArrayList<>();
    violations.ifPresent(to -> instruments.add(Monitor.windingDown(v -> to.accept(v.describe()))));
    try (Recording recording = trace.map(file -> recording(file, found)).orElse(null)) {
      Optional.ofNullable(recording).ifPresent(instruments::add);
      return published(
          Run.execute(
              spec, found.image(), new Streams(stdin, stdout, stderr, warnings), instruments));
    }
  }

  private static RunResult published(RunSummary summary) {
    RuntimeCounts counts = summary.statistics();
    return new RunResult(
        summary.outcome(),
        new Statistics(
            counts.throwCount(),
            counts.stashes(),
            counts.restores(),
            counts.framesWalked(),
            counts.tableLookups(),
            counts.wordsRead(),
            counts.wordsWritten(),
            counts.threadLocalAccesses(),
            counts.liveRecordsAtExit()));
  }

  private Simulation with(UnaryOperator<RunSpec> setting) {
    settings.add(setting);
    return this;
  }

  private Program locate() {
    try {
      return Program.locate(program, isa, Optional.empty(), limits);
    } catch (ProgramException e) {
      throw new StowawayException(String.valueOf(e.getMessage()), e);
    }
  }

  private static Recording recording(Path file, Program program) {
    List<Path> sourceRoots = Recording.defaultSourceRoots(program);
    return new Recording(file, program, new Recording.Extras(false, sourceRoots, Optional.empty()));
  }
}
