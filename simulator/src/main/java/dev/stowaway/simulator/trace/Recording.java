package dev.stowaway.simulator.trace;

import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import dev.stowaway.support.file.StreamedFile;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.TraceWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes one run to a trace file. An old file of that name comes back if the program could not be
 * run.
 */
public final class Recording implements Instrument, AutoCloseable {
  // The keys of a header's options.
  static final String BUILD = "build";
  static final String PROPOSAL = "proposal";
  static final String RUNTIME = "runtime";
  static final String SCHEDULE = "schedule";

  /**
   * What goes into a trace besides the events.
   *
   * @param embed whether the program, its shared libraries and its input files do
   * @param sourceRoots the folders whose source files may be quoted
   * @param build how the program was compiled, if the user chose that
   */
  public record Extras(boolean embed, List<Path> sourceRoots, Optional<Build> build) {
    public static final Extras NONE = new Extras(false, List.of(), Optional.empty());
  }

  private final OutputFile file;
  private final Program program;
  private final Extras extras;
  private final Annotator annotator;
  private @Nullable TraceWriter writer;
  private @Nullable StreamedFile output;

  public Recording(Path file, Program program, Extras extras) {
    this.file = new OutputFile(file, OutputKind.TRACE);
    program.protectFrom(this.file);
    this.program = program;
    this.extras = extras;
    this.annotator = new Annotator(program, extras.sourceRoots(), this::write);
  }

  /** The program's folder and the current one. */
  public static List<Path> defaultSourceRoots(Program program) {
    Path here = Path.of("").toAbsolutePath();
    return Program.isBundled(program.given())
        ? List.of()
        : List.of(here.resolve(program.given()).resolveSibling(""), here);
  }

  @Override
  public EventSink events() {
    return annotator.events();
  }

  @Override
  public void started(Run run) {

    output = StreamedFile.open(file);
    String guestPath = run.machine().guestPath(run.guest().code().objects().get(0));
    writer =
        TraceWriter.create(file.path().toString(), output.stream(), header(run.spec(), guestPath));
    new FileNotes(extras.embed(), this::write).listenTo(run);
    annotator.started(run);
  }

  @Override
  public void ended(Run run, Outcome outcome) {
    annotator.ended(run, outcome);
    writer().finish(outcome);
    if (output != null && !(outcome instanceof Outcome.Unsupported)) {
      output.keep();
    }
  }

  /** Whether the trace gives way to the file that was there. Ask when the run has ended. */
  public boolean keepsOldFile() {
    return output != null && output.restoresOldFile();
  }

  @Override
  public void close() {
    try {
      annotator.close();
      if (writer != null) {
        writer.close();
      }
    } finally {
      if (output != null) {
        output.close();
      }
    }
  }

  private void write(Entry entry) {
    writer().write(entry);
  }

  private TraceWriter writer() {
    return Objects.requireNonNull(writer, "the run has not started");
  }

  private Header header(RunSpec spec, String guestPath) {
    Map<String, String> options = new TreeMap<>(spec.interrupts().options());
    options.putAll(RecordedLimits.options(spec.limits()));
    extras.build().ifPresent(build -> options.put(BUILD, build.label()));
    spec.scheme()
        .file()
        .ifPresent(path -> options.put(PROPOSAL, String.valueOf(path.getFileName())));
    program.runtime().ifPresent(unused -> options.put(RUNTIME, "linked"));
    spec.schedule().ifPresent(schedule -> options.put(SCHEDULE, schedule.token()));
    options.putAll(RecordedAccess.options(spec.access(), guestPath));
    String given = program.given();
    SchemeChoice scheme = spec.scheme().meaning();
    return new Header(
        Program.isBundled(given) ? given : Path.of(given).toAbsolutePath().toString(),
        Binaries.sha256(program.image().bytes()),
        program.image().isa().toString(),
        spec.argv(),
        scheme.name(),
        scheme.settings(),
        spec.seed(),
        options);
  }
}
