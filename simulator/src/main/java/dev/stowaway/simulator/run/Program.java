package dev.stowaway.simulator.run;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.machine.HostSupport;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.programs.compile.RuntimeSize;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.programs.source.Sidecar;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.support.file.OutputFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A binary, found from what a user wrote: an ELF file, a C++ file, {@code lesson:NAME} or {@code
 * corpus:NAME}.
 *
 * @param source what it was built from, with the expected output, if that is known
 * @param build how it was compiled, if that was done here
 * @param runtime the native runtime that was linked into it here
 */
public record Program(
    String given,
    Path binary,
    ElfImage image,
    Optional<TestProgram> source,
    Optional<Build> build,
    Optional<NativeRuntime> runtime) {
  public static final String LESSON = "lesson:";
  public static final String CORPUS = "corpus:";

  private static final Pattern SOURCE_FILE = Pattern.compile(".*\\.(cpp|CPP|cc|cxx|c\\+\\+|C)");

  public static Program locate(String given, Optional<Isa> isa, Optional<Build> build) {
    return locate(given, isa, build, Limits.DEFAULT);
  }

  public static Program locate(
      String given, Optional<Isa> isa, Optional<Build> build, Limits limits) {
    return locate(given, isa, build, limits, Optional.empty());
  }

  /**
   * Finds a program, and compiles it if need be.
   *
   * @param isa the ISA that is wanted; by default ARM64, unless only another can be built here
   * @param build how to compile a source file; by default as {@code g++ -O2 -static}
   * @param runtime is linked into it, so it must be a source; a lesson is then compiled too
   */
  public static Program locate(
      String given,
      Optional<Isa> isa,
      Optional<Build> build,
      Limits limits,
      Optional<NativeRuntime> runtime) {
    Optional<Target> target = isa.map(Targets::of);
    Program program;
    if (given.startsWith(LESSON) && build.isEmpty() && runtime.isEmpty()) {
      var lesson = Lessons.named(given.substring(LESSON.length()));
      program =
          of(
              given,
              lesson.binary(target.orElse(lesson.targets().get(0))),
              Optional.of(lesson.program()),
              build,
              limits);
    } else if (isSource(given)) {
      TestProgram source = readSource(given);
      Build chosen = build.orElseGet(() -> defaultBuild(source, target, runtime));
      program = compile(given, source, chosen, limits, runtime);
    } else if (runtime.isPresent()) {
      throw linkedAlready(given);
    } else if (build.isEmpty()) {
      program = of(given, Path.of(given), Optional.empty(), build, limits);
    } else {
      throw new StowawayException(given + " is not a source file, so leave out --build");
    }
    Isa actual = program.image.isa();
    if (isa.isPresent() && isa.get() != actual) {
      throw new StowawayException(
          "%s is built for %s, not %s; leave out --isa".formatted(given, actual, isa.get()));
    }
    return program;
  }

  /**
   * As {@link #locate}, but a bundled source is built with the line table that it otherwise lacks.
   */
  public static Program locateWithLines(
      String given, Optional<Isa> isa, Optional<Build> build, Limits limits) {
    return locateWithLines(given, isa, build, limits, Optional.empty());
  }

  public static Program locateWithLines(
      String given,
      Optional<Isa> isa,
      Optional<Build> build,
      Limits limits,
      Optional<NativeRuntime> runtime) {
    boolean compiled = !given.startsWith(LESSON) || build.isPresent() || runtime.isPresent();
    if (!isBundled(given) || !compiled) {
      return locate(given, isa, build, limits, runtime);
    }
    Build plain =
        build.orElseGet(() -> defaultBuild(readSource(given), isa.map(Targets::of), runtime));
    String[] flags =
        Stream.concat(plain.extraFlags().stream(), Stream.of("-g1")).toArray(String[]::new);
    return locate(given, isa, Optional.of(plain.withExtraFlags(flags)), limits, runtime);
  }

  /** This program as a scheme needs it: with that scheme's native runtime, and with no other. */
  public Program under(SchemeChoice scheme, Limits limits) {
    if (scheme.runtime().equals(runtime)) {
      return this;
    }
    TestProgram text = source.orElseThrow(() -> linkedAlready(given));
    Build same =
        build.orElseGet(
            () -> defaultBuild(text, Optional.of(Targets.of(image.isa())), scheme.runtime()));
    return compile(given, text, same, limits, scheme.runtime());
  }

  private static Program compile(
      String given,
      TestProgram source,
      Build build,
      Limits limits,
      Optional<NativeRuntime> runtime) {
    if (runtime.isPresent() && !runtime.get().supports(build)) {
      throw new StowawayException(
          "the native runtime does not exist for %s; choose another --isa or --build"
              .formatted(build));
    }
    CompilerDriver driver = new CompilerDriver();
    Path binary =
        runtime
            .map(each -> driver.compile(source, build, each))
            .orElseGet(() -> driver.compile(source, build));
    return new Program(
        given,
        binary,
        ElfImage.read(binary, limits),
        Optional.of(source),
        Optional.of(build),
        runtime);
  }

  private static StowawayException linkedAlready(String given) {
    return new StowawayException(
        "%s is linked already, so a native runtime cannot be added; give its source, or link the runtime yourself and use --scheme stock"
            .formatted(given));
  }

  /** The size of its exception runtime, if it was linked here, and statically. */
  public Optional<RuntimeSize> runtimeSize() {
    return build.flatMap(
        each -> new CompilerDriver().runtimeSize(source.orElseThrow(), each, runtime));
  }

  public static boolean isSource(String given) {
    return isBundled(given) || SOURCE_FILE.matcher(given).matches();
  }

  public static boolean isBundled(String given) {
    return given.startsWith(LESSON) || given.startsWith(CORPUS);
  }

  /** Refuses an output that would replace the binary or a file that it was made from. */
  public void protectFrom(OutputFile output) {
    output.requireOtherThan(binary);
    protectFrom(output, given, source, build);
  }

  /** The same for a program that has not been compiled yet, with the files beside it. */
  public static void protectFrom(
      OutputFile output, String given, Optional<TestProgram> source, Optional<Build> build) {
    if (isBundled(given) || !Files.isRegularFile(output.path())) {
      return;
    }
    Path file = Path.of(given);
    output.requireOtherThan(file);
    for (Sidecar sidecar : List.of(Sidecar.EXPECTED, Sidecar.STDIN)) {
      sidecar.beside(file).ifPresent(output::requireOtherThan);
    }
    for (TestProgram library : source.map(TestProgram::sharedLibraries).orElse(List.of())) {
      library.file().ifPresent(output::requireOtherThan);
    }
    // Listing the headers takes a run of the compiler. One with any code in it is not of an
    // output's kind, and is refused for that.
    if (source.isPresent() && build.isPresent() && output.isEmpty()) {
      CompilerDriver.includedFiles(source.get(), build.get()).forEach(output::requireOtherThan);
    }
  }

  private static Program of(
      String given,
      Path binary,
      Optional<TestProgram> source,
      Optional<Build> build,
      Limits limits) {
    return new Program(
        given, binary, ElfImage.read(binary, limits), source, build, Optional.empty());
  }

  public static TestProgram readSource(String given) {
    if (given.startsWith(LESSON)) {
      return Lessons.named(given.substring(LESSON.length())).program();
    }
    return given.startsWith(CORPUS)
        ? CorpusNames.find(given.substring(CORPUS.length()))
        : TestProgram.read(Path.of(given));
  }

  private static Build defaultBuild(
      TestProgram source, Optional<Target> wanted, Optional<NativeRuntime> runtime) {
    List<Build> builds =
        wanted
            .map(Stream::of)
            .orElseGet(() -> Stream.of(Target.values()))
            .flatMap(target -> source.defaultBuild(target).stream())
            .toList();
    if (builds.isEmpty()) {
      throw new StowawayException(
          "the comments at the top of %s rule out every build%s; change them, or choose another --isa"
              .formatted(source.name(), wanted.map(target -> " for " + target).orElse("")));
    }
    Comparator<Build> runtimeFirst =
        Comparator.comparing(build -> runtime.isPresent() && !runtime.get().supports(build));
    return builds.stream().min(runtimeFirst.thenComparing(Program::lacksTools)).orElseThrow();
  }

  private static boolean lacksTools(Build build) {
    return build.toolchain().compiler(build.target()).find().isEmpty()
        || HostSupport.problem(Targets.isaOf(build.target())).isPresent();
  }
}
