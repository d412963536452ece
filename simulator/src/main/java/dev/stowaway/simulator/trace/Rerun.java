package dev.stowaway.simulator.trace;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.interrupt.InterruptSettings;
import dev.stowaway.simulator.run.FixedSchedule;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.schedule.Schedule;
import dev.stowaway.support.access.HostAccess;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.diff.ComparisonResult;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.TraceReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The program of a trace, found again and checked, ready to run on the recorded input. */
final class Rerun {
  private final Replay request;
  private final Workspace workspace;
  private final Header header;
  private final Optional<Path> embedded;
  private final Program program;
  private @Nullable String changedLibrary;

  /**
   * Finds the program.
   *
   * @param chosen the scheme that the command line names, which may be part of the program
   */
  Rerun(Replay request, Workspace workspace, Optional<SchemeChoice> chosen) {
    this.request = request;
    this.workspace = workspace;
    if (Files.exists(request.trace()) && !Files.isRegularFile(request.trace())) {
      throw new StowawayException(
          request.trace() + " is not a plain file, and must be read twice; save the trace as one");
    }
    header = workspace.unpack(request.trace());
    if (header.arguments().isEmpty()) {
      throw new StowawayException(request.trace() + " names no arguments; record it again");
    }
    // The guest sees its file's name, so the recorded one holds wherever the file is now.
    String name = header.arguments().get(0);
    embedded =
        request.program().isPresent()
            ? Optional.empty()
            : workspace.place(header.sha256(), RecordedAccess.programPath(header));
    Optional<NativeRuntime> runtime = linkedRuntime(chosen);
    Program found =
        embedded
            .map(file -> locate(file.toString(), Optional.empty(), Optional.empty()))
            .orElseGet(() -> find(runtime));
    ByteBuffer bytes = found.image().bytes();
    if (!Binaries.sha256(bytes).equals(header.sha256())) {
      throw new StowawayException(
          "%s is not the program that was recorded: its SHA-256 hash differs; name the right one with --program%s"
              .formatted(
                  embedded.isPresent() ? "the embedded file" : found.given(),
                  runtime.isPresent() ? ", and its runtime as it was with --scheme" : ""));
    }
    byte[] copy = new byte[bytes.remaining()];
    bytes.get(copy);
    String given = embedded.isPresent() ? header.program() : found.given();
    program =
        new Program(
            given,
            found.binary(),
            ElfImage.parse(name, copy),
            found.source(),
            found.build(),
            runtime);
  }

  /** The native runtime in the recorded program. A user's own is compiled only if it is named. */
  private Optional<NativeRuntime> linkedRuntime(Optional<SchemeChoice> chosen) {
    if (!hasLinkedRuntime()) {
      return Optional.empty();
    }
    if (SchemeChoice.names().contains(header.scheme())) {
      return recordedScheme(Optional.empty()).runtime();
    }
    if (chosen.isPresent() && !isRecorded(chosen.get())) {
      throw new StowawayException(
          "%s was recorded with %s linked into the program; record a run under %s, and compare the two with diff"
              .formatted(request.trace(), proposal(), chosen.get().name()));
    }
    return recordedScheme(chosen).runtime();
  }

  private boolean hasLinkedRuntime() {
    return option(Recording.RUNTIME).isPresent();
  }

  /** Whether the recorded runtime was guest code. */
  boolean ranInGuest() {
    return hasLinkedRuntime() || header.scheme().equals(SchemeChoice.STOCK);
  }

  private String proposal() {
    return Text.quote(option(Recording.PROPOSAL).orElse(header.scheme()));
  }

  Program program(SchemeChoice scheme) {
    return program.under(scheme, request.limits());
  }

  /** Refuses what each run would: a missing grant, a changed input file or a raised limit. */
  void requireRunnable(SchemeChoice scheme) {
    spec(scheme);
  }

  Outcome run(SchemeChoice scheme, Instrument... instruments) {
    return run(scheme, Streams.none(), List.of(instruments));
  }

  /** The streams' input is replaced by the recorded one. */
  Outcome run(SchemeChoice scheme, Streams output, List<Instrument> instruments) {
    List<Instrument> all = new ArrayList<>(instruments);
    all.add(
        Replay.onStart(run -> Binaries.onLibrary(run, (library, bytes) -> check(run, library))));
    all.add(Replay.onStart(run -> run.machine().listenToInputs(workspace.inputs().comparing())));
    Outcome outcome;
    try (TraceReader input = TraceReader.open(request.trace(), request.limits())) {
      Streams streams = output.withInput(new RecordedInput(input));
      Program linked = program(scheme);
      outcome =
          Run.execute(spec(scheme).withProgram(linked.binary()), linked.image(), streams, all)
              .outcome();
    }
    if (changedLibrary != null) {
      throw new StowawayException(
          "%s is not the library that was recorded: its SHA-256 hash differs; give --sysroot or --library-path, or record with --embed"
              .formatted(changedLibrary));
    }
    return outcome;
  }

  /** Adds to a report of a difference the input file that may be its cause. */
  ComparisonResult withChangedInput(ComparisonResult result) {
    if (result.verdict() != ComparisonResult.Verdict.DIFFERENT || embedded.isPresent()) {
      return result;
    }
    List<String> lines = new ArrayList<>(result.lines());
    workspace.inputs().difference(request.access()).ifPresent(lines::add);
    return new ComparisonResult(result.verdict(), lines);
  }

  private void check(Run run, Note.Library library) {
    if (!workspace.libraryHash(library.path()).orElse(library.sha256()).equals(library.sha256())) {
      changedLibrary = library.path();
      run.machine().stop();
    }
  }

  /** The recorded path, or else a file of that name beside the trace. */
  private Program find(Optional<NativeRuntime> runtime) {
    Optional<Build> build = option(Recording.BUILD).map(Build::parse);
    String given = request.program().orElse(header.program());
    if (request.program().isPresent() || Program.isBundled(given)) {
      return locate(given, build.filter(unused -> Program.isSource(given)), runtime);
    }
    Path recorded = Path.of(given);
    return Stream.of(
            recorded, request.trace().resolveSibling(String.valueOf(recorded.getFileName())))
        .filter(Files::isRegularFile)
        .findFirst()
        .map(file -> locate(file.toString(), build, runtime))
        .orElseThrow(
            () ->
                new StowawayException(
                    "the recorded program %s is not here; name it with --program, or record with --embed"
                        .formatted(given)));
  }

  private Program locate(String given, Optional<Build> build, Optional<NativeRuntime> runtime) {
    Optional<Isa> isa = Isa.named(header.isa()).filter(unused -> Program.isSource(given));
    return Program.locate(
        given, isa, build, request.limits(), runtime.filter(unused -> Program.isSource(given)));
  }

  private RunSpec spec(SchemeChoice scheme) {
    RecordedAccess recorded = new RecordedAccess(header, request.access());
    HostAccess access =
        embedded.isPresent()
            ? recorded.embeddedIn(workspace)
            : recorded.onHost(program.image().interpreter().isPresent());
    if (embedded.isEmpty()) {
      workspace.inputs().requireSameContents(access);
    }
    return new RunSpec(
        program.binary(),
        header.arguments(),
        scheme,
        header.seed(),
        access,
        RecordedLimits.forReplay(header.options(), request.limits()),
        InterruptSettings.from(header.options()),
        schedule().filter(unused -> isRecorded(scheme)));
  }

  Optional<FixedSchedule> schedule() {
    return option(Recording.SCHEDULE).map(Schedule::parse);
  }

  /** A schedule counts the steps of one scheme, and means nothing under another. */
  boolean isRecorded(SchemeChoice scheme) {
    SchemeChoice meaning = scheme.meaning();
    return meaning.name().equals(header.scheme()) && meaning.settings().equals(header.settings());
  }

  /** The scheme of the recording. Only the command line can supply one that is a user's code. */
  SchemeChoice recordedScheme(Optional<SchemeChoice> given) {
    boolean builtin = SchemeChoice.names().contains(header.scheme());
    if (builtin && given.isEmpty()) {
      return SchemeChoice.builtin(header.scheme(), header.settings());
    }
    if (builtin) {
      return given
          .filter(this::isRecorded)
          .orElseThrow(
              () ->
                  new StowawayException(
                      "%s was recorded under another scheme or other settings; leave out --scheme, or give it alone to compare"
                          .formatted(request.trace())));
    }
    if (given.isEmpty() && hasLinkedRuntime() && embedded.isPresent()) {
      return SchemeChoice.linked(header.scheme(), Optional.empty());
    }
    return given
        .filter(this::isRecorded)
        .orElseThrow(
            () ->
                new StowawayException(
                    "%s was recorded under %s, which is code that a trace cannot load; if you trust that file, name it with --scheme"
                        .formatted(request.trace(), proposal())));
  }

  private Optional<String> option(String key) {
    return Optional.ofNullable(header.options().get(key));
  }
}
