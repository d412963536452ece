package dev.stowaway.simulator.check;

import static dev.stowaway.simulator.run.Targets.isaOf;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.machine.HostSupport;
import dev.stowaway.programs.Choices;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.run.Program;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Turns what a user asked to check into rows, and notes what had to be left out. */
public final class Selection {

  private final List<Isa> isas;
  private final List<Build> builds;
  private final Limits limits;
  private final Predicate<Target> hasCompiler;
  private final Set<Subject> subjects = new LinkedHashSet<>();
  private final Set<String> notes = new LinkedHashSet<>();

  Selection(
      List<String> paths,
      List<Isa> isas,
      List<Build> builds,
      Limits limits,
      Predicate<Target> compilers) {
    this.limits = limits;
    this.isas = isas;
    this.builds = builds;
    this.hasCompiler = compilers;
    for (Build build : builds) {
      if (!isWanted(isaOf(build.target()))) {
        throw new StowawayException("--isa rules out --build " + build + "; leave out --isa");
      }
    }
    if (paths.isEmpty()) {
      addBundled();
    }
    paths.forEach(this::add);
    if (subjects.isEmpty()) {
      throw new StowawayException("there is nothing to check: " + String.join("; ", notes));
    }
  }

  /**
   * Selects programs.
   *
   * @param paths files, folders, {@code corpus:NAME} and {@code lesson:NAME}; none for the corpus
   * @param isas none for all that can be built and run here
   * @param builds none for each program's default build
   */
  public static Selection of(
      List<String> paths, List<Isa> isas, List<Build> builds, Limits limits) {
    return new Selection(paths, isas, builds, limits, Selection::hasCompiler);
  }

  public static Selection of(List<String> paths, List<Isa> isas, List<Build> builds) {
    return of(paths, isas, builds, Limits.DEFAULT);
  }

  static boolean hasCompiler(Target target) {
    return target.gcc().find().isPresent();
  }

  /** The rows. Those that would look alike, such as a source and its binary, go by their paths. */
  public List<Subject> subjects() {
    Map<String, Long> uses = subjects.stream().collect(groupingBy(Selection::heading, counting()));
    return subjects.stream()
        .map(each -> uses.getOrDefault(heading(each), 0L) > 1 ? each.namedByPath() : each)
        .toList();
  }

  private static String heading(Subject subject) {
    return subject.name() + " " + subject.buildLabel();
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  private void addBundled() {
    List<Target> targets = targets();
    List<Target> compiled = builds.isEmpty() ? filter(targets, hasCompiler) : targets;
    for (TestProgram program : Corpus.programs()) {
      addBuilds(Program.CORPUS + program.name(), program, compiled);
    }
    for (Target target : filter(targets, each -> !compiled.contains(each))) {
      String instead =
          target.isLinux() ? "the lessons are checked in place of the corpus" : "it is left out";
      notes.add(
          "no C++ compiler for %s is installed, so %s; %s"
              .formatted(target, instead, target.gcc().remedy()));
      Lessons.all().forEach(lesson -> addLesson(lesson.program(), target));
    }
  }

  private void add(String given) {
    if (given.startsWith(Program.LESSON) && builds.isEmpty()) {
      TestProgram lesson = Program.readSource(given);
      targets().forEach(target -> addLesson(lesson, target));
      if (subjects.isEmpty()) {
        notes.add(
            "%s is built only for %s"
                .formatted(given, Choices.list(Lessons.named(lesson.name()).targets())));
      }
    } else if (!given.isEmpty() && Files.isDirectory(Path.of(given))) {
      programsIn(Path.of(given)).forEach(file -> add(file.toString()));
    } else if (Program.isSource(given)) {
      TestProgram source = Program.readSource(given);
      addBuilds(given, source, filter(compilable(), each -> suits(source, given, each)));
    } else {
      addBinary(given);
    }
  }

  private void addLesson(TestProgram lesson, Target target) {
    String name = lesson.name();
    if (!Lessons.named(name).targets().contains(target)) {
      return;
    }
    subjects.add(
        new Subject(
            name, Program.LESSON + name, isaOf(target), Optional.empty(), Optional.of(lesson)));
  }

  private void addBuilds(String given, TestProgram program, List<Target> targets) {
    Stream<Build> defaults =
        targets.stream().map(each -> program.defaultBuild(each).orElse(Build.standard(each)));
    for (Build build : builds.isEmpty() ? defaults.toList() : builds) {
      Isa isa = isaOf(build.target());
      subjects.add(
          new Subject(
              program.name(),
              given,
              isa,
              Optional.of(build),
              Optional.of(program.on(build.target()))));
    }
  }

  private void addBinary(String given) {
    Path file = Path.of(given);
    Isa isa = ElfImage.read(file, limits).isa();
    if (isWanted(isa)) {
      subjects.add(
          new Subject(TestProgram.nameOf(file), given, isa, Optional.empty(), Optional.empty()));
    } else {
      notes.add("%s is left out, since it is built for %s".formatted(given, isa));
    }
  }

  /** Leaves out ISAs that cannot run here, unless the user named them and so must get an error. */
  private List<Target> targets() {
    List<Target> targets = new ArrayList<>();
    for (Target target : Target.values()) {
      Optional<String> problem =
          isas.isEmpty() && builds.isEmpty()
              ? HostSupport.problem(isaOf(target))
              : Optional.empty();
      problem.ifPresent(text -> notes.add(target + " is left out: " + text));
      if (problem.isEmpty() && isWanted(isaOf(target))) {
        targets.add(target);
      }
    }
    return targets;
  }

  private List<Target> compilable() {
    List<Target> targets = targets();
    List<Target> compilable = filter(targets, hasCompiler);
    if (!isas.isEmpty() || !builds.isEmpty() || compilable.isEmpty()) {
      return targets;
    }
    for (Target target : filter(targets, hasCompiler.negate())) {
      notes.add(
          "%s is left out, since it has no C++ compiler; %s"
              .formatted(target, target.gcc().remedy()));
    }
    return compilable;
  }

  /** A user's source may need threads or files, so it is built as firmware only on request. */
  private boolean suits(TestProgram source, String given, Target target) {
    return target.isLinux()
        || !isas.isEmpty()
        || given.startsWith(Program.CORPUS)
        || source.directives().targets().contains(target);
  }

  private boolean isWanted(Isa isa) {
    return isas.isEmpty() || isas.contains(isa);
  }

  private static List<Target> filter(List<Target> targets, Predicate<Target> wanted) {
    return targets.stream().filter(wanted).toList();
  }

  private static List<Path> programsIn(Path folder) {
    List<Path> programs = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        if (!file.getFileName().toString().startsWith(".")
            && (Program.isSource(file.toString()) || isExecutable(file))) {
          programs.add(file);
        }
      }
    } catch (IOException e) {
      throw new StowawayException("cannot read all of " + folder + "; check its permissions", e);
    }
    if (programs.isEmpty()) {
      throw new StowawayException(
          folder + " has no C++ source and no ELF program; name the folder that holds them");
    }
    return programs;
  }

  private static boolean isExecutable(Path file) throws IOException {
    if (!Files.isReadable(file)) {
      throw new AccessDeniedException(file.toString());
    }
    return ElfImage.isElf(file) && !file.getFileName().toString().matches(".*\\.(o|so(\\.\\d+)*)");
  }
}
