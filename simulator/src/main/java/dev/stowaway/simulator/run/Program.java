package dev.stowaway.simulator.run;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.Engines;
import dev.stowaway.programs.Build;
import dev.stowaway.programs.CompilerDriver;
import dev.stowaway.programs.Target;
import dev.stowaway.programs.TestProgram;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.traces.OutputFile;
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
 */
public record Program(String given, Path binary, ElfImage image, Optional<TestProgram> source) {
  public static final String LESSON = "lesson:";
  public static final String CORPUS = "corpus:";

  private static final Pattern SOURCE_FILE = Pattern.compile(".*\\.(cpp|CPP|cc|cxx|c\\+\\+|C)");

  public static Program locate(String given, Optional<Isa> isa, Optional<Build> build) {
    return locate(given, isa, build, Limits.DEFAULT);
  }

  /**
   * Finds a program, and compiles it if need be.
   *
   * @param isa the ISA that is wanted; by default ARM64, unless only another can be built here
   * @param build how to compile a source file; by default as {@code g++ -O2 -static}
   */
  public static Program locate(
      String given, Optional<Isa> isa, Optional<Build> build, Limits limits) {
    Optional<Target> target = isa.map(Targets::of);
    Program program;
    if (given.startsWith(LESSON) && build.isEmpty()) {
      var lesson = Lessons.named(given.substring(LESSON.length()));
      program =
          of(
              given,
              lesson.binary(target.orElse(lesson.targets().get(0))),
              Optional.of(lesson.program()),
              limits);
    } else if (isSource(given)) {
      TestProgram source = readSource(given);
      Path binary =
          new CompilerDriver().compile(source, build.orElseGet(() -> defaultBuild(source, target)));
      program = of(given, binary, Optional.of(source), limits);
    } else if (build.isEmpty()) {
      program = of(given, Path.of(given), Optional.empty(), limits);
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
    if (!given.startsWith(CORPUS) && !(given.startsWith(LESSON) && build.isPresent())) {
      return locate(given, isa, build, limits);
    }
    Build plain = build.orElseGet(() -> defaultBuild(readSource(given), isa.map(Targets::of)));
    String[] flags =
        Stream.concat(plain.extraFlags().stream(), Stream.of("-g1")).toArray(String[]::new);
    return locate(given, isa, Optional.of(plain.withExtraFlags(flags)), limits);
  }

  public static boolean isSource(String given) {
    return isBundled(given) || SOURCE_FILE.matcher(given).matches();
  }

  public static boolean isBundled(String given) {
    return given.startsWith(LESSON) || given.startsWith(CORPUS);
  }

  /** Refuses an output file that would replace the binary, its source or a library. */
  public void protectFrom(Path output) {
    OutputFile.requireOtherThan(output, binary);
    source.flatMap(TestProgram::file).ifPresent(file -> OutputFile.requireOtherThan(output, file));
    OutputFile.requireNoBinary(output);
  }

  private static Program of(
      String given, Path binary, Optional<TestProgram> source, Limits limits) {
    return new Program(given, binary, ElfImage.read(binary, limits), source);
  }

  public static TestProgram readSource(String given) {
    if (given.startsWith(LESSON)) {
      return Lessons.named(given.substring(LESSON.length())).program();
    }
    return given.startsWith(CORPUS)
        ? CorpusNames.find(given.substring(CORPUS.length()))
        : TestProgram.read(Path.of(given));
  }

  private static Build defaultBuild(TestProgram source, Optional<Target> wanted) {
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
    return builds.stream().min(Comparator.comparing(Program::lacksTools)).orElseThrow();
  }

  private static boolean lacksTools(Build build) {
    return build.toolchain().compiler(build.target()).find().isEmpty()
        || Engines.problem(Targets.isaOf(build.target())).isPresent();
  }
}
