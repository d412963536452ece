package dev.stowaway.programs.compile;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.source.Directives;
import dev.stowaway.programs.source.Sidecar;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** An exception runtime in guest code, which is linked into programs that are built from source. */
public final class NativeRuntime {
  /** Stowaway's own, the twin of {@code ra-slot}. */
  public static final NativeRuntime BUILTIN =
      new NativeRuntime(
          TestProgram.of("native", RuntimeLibrary.DIRECTIVES),
          Optional.empty(),
          Optional.of(RuntimeLibrary::forPrograms));

  private final TestProgram declarations;
  private final Optional<Archive> archive;
  private final Optional<Function<Target, RuntimeLibrary>> library;

  /** Finding an object in the cache takes a run of the preprocessor, so it is done once. */
  private final Map<Build, Path> files = new ConcurrentHashMap<>();

  private final Map<Target, Set<String>> functions = new ConcurrentHashMap<>();

  private NativeRuntime(
      TestProgram declarations,
      Optional<Archive> archive,
      Optional<Function<Target, RuntimeLibrary>> library) {
    if (declarations.directives().needsSharedLibraries()) {
      throw new ProgramException(
          "%s is a runtime, and cannot have shared libraries; remove its 'link' and 'dlopen' lines"
              .formatted(declarations));
    }
    this.declarations = declarations;
    this.archive = archive;
    this.library = library;
  }

  /** One source, whose directives say how it is compiled and linked. */
  public static NativeRuntime ofSource(TestProgram source) {
    return new NativeRuntime(source, Optional.empty(), Optional.empty());
  }

  /** A static library. Its directives are in the file {@code NAME.link} beside it, if any. */
  public static NativeRuntime ofArchive(Path file) {
    Archive archive = Archive.read(file);
    TestProgram declarations =
        Sidecar.LINK
            .beside(file)
            .map(TestProgram::readAlone)
            .orElseGet(() -> TestProgram.of(TestProgram.nameOf(file), ""));
    for (String line : declarations.source().lines().map(String::strip).toList()) {
      if (!line.isEmpty() && !line.startsWith("//")) {
        throw new ProgramException(
            "%s may hold only comments; write each line as in '// link-options: --wrap=SYMBOL'"
                .formatted(declarations.file().orElseThrow()));
      }
    }
    return new NativeRuntime(declarations, Optional.of(archive), Optional.empty());
  }

  /** The file that holds its directives, if that is a user's. */
  public Optional<Path> directivesFile() {
    return declarations.file();
  }

  public boolean supports(Target target) {
    return archive.map(each -> each.target() == target).orElse(true)
        && declarations.defaultBuild(target).isPresent();
  }

  public boolean supports(Build build) {
    return supports(build.target()) && declarations.appliesTo(build);
  }

  /**
   * Compiles it now, so that a fault of its own is not taken for one of a program's.
   *
   * @throws CompileException if the compiler refuses it
   */
  public void prepare(Build build) {
    file(new CompilerDriver(), build);
  }

  /** The functions that it offers to other code, in the builds that have been linked so far. */
  public Set<String> functions(Target target) {
    return Set.copyOf(functions.getOrDefault(target, Set.of()));
  }

  /** The build, with the options that this runtime needs of the code around it. */
  Build forProgram(Build build) {
    return build.withExtraFlags(
        Stream.concat(build.extraFlags().stream(), directives(build).programFlags().stream())
            .toArray(String[]::new));
  }

  /** Its code and its options, as words of the compiler's command line. */
  List<String> linkInputs(CompilerDriver driver, Build build) {
    String file = file(driver, build).toString();
    // The C++ library comes later, so a member that only the library refers to would be left out.
    List<String> code =
        archive.isPresent() || library.isPresent()
            ? List.of("-Wl,--whole-archive", file, "-Wl,--no-whole-archive")
            : List.of(file);
    return Stream.concat(code.stream(), directives(build).linkOptions().stream()).toList();
  }

  private Directives directives(Build build) {
    return declarations.on(build.target()).directives();
  }

  /** Its object or archive, in the cache. */
  Path file(CompilerDriver driver, Build build) {
    return files.computeIfAbsent(build, unused -> make(driver, build));
  }

  private Path make(CompilerDriver driver, Build build) {
    Path file =
        archive
            .map(each -> driver.store("runtime.a", each.bytes()))
            .or(() -> library.map(each -> new CompilerDriver().archive(each.apply(build.target()))))
            .orElseGet(() -> driver.object(declarations, forProgram(build)));
    functions
        .computeIfAbsent(build.target(), unused -> ConcurrentHashMap.newKeySet())
        .addAll(ObjectSymbols.functionsIn(file, build.target()));
    return file;
  }
}
