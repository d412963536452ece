package dev.stowaway.programs.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.host.Cache;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.host.Scratch;
import dev.stowaway.programs.host.Subprocess;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compiles programs, each once. Any number of threads and processes may share a cache. */
public final class CompilerDriver {
  private static final String MAP = "./link.map";
  private static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final Pattern INCLUDED_FILE = Pattern.compile("(?m)^\\.+ (.+)$");
  private static final Map<String, String> VERSIONS = new ConcurrentHashMap<>();

  private final Cache cache;

  /** A driver on the user's cache folder. */
  public CompilerDriver() {
    this(Cache.defaultRoot(System.getenv()));
  }

  public CompilerDriver(Path cacheFolder) {
    cache = new Cache(cacheFolder);
  }

  /**
   * Returns the binary, which is named after the program and has its shared libraries beside it.
   *
   * @throws ProgramException if a tool is missing or the compiler refuses the program
   */
  public Path compile(TestProgram program, Build build) {
    return make(steps(program, build, List.of())).resolve(program.name());
  }

  /** The same, with a runtime linked in. The program is compiled once for all runtimes. */
  public Path compile(TestProgram program, Build build, NativeRuntime runtime) {
    List<String> objects = new ArrayList<>(runtime.linkInputs(this, build));
    objects.addAll(SignalHandlers.linkInputs(new CompilerDriver(), build));
    objects.add(0, object(program, runtime.forProgram(build)).toString());
    return make(steps(program, runtime.forProgram(build), objects)).resolve(program.name());
  }

  /**
   * Links a program as {@link #compile} does, but with no signal handlers, and measures its
   * runtime.
   *
   * @return empty for a dynamic build, whose runtime is in shared libraries
   */
  public Optional<RuntimeSize> runtimeSize(
      TestProgram program, Build build, Optional<NativeRuntime> runtime) {
    if (build.linkage() == LinkageKind.DYNAMIC) {
      return Optional.empty();
    }
    Build full = runtime.map(each -> each.forProgram(build)).orElse(build);
    List<String> objects =
        new ArrayList<>(List.of(object(program, full).toString(), "-Wl,-Map=" + MAP));
    runtime.ifPresent(each -> objects.addAll(each.linkInputs(this, build)));
    Path map = make(steps(program, full, objects)).resolve(MAP);
    try {
      return Optional.of(
          RuntimeSize.of(
              new String(Files.readAllBytes(map), UTF_8),
              runtime.map(each -> each.file(this, build).toString())));
    } catch (IOException e) {
      throw new ProgramException("cannot read %s; delete its folder".formatted(map), e);
    }
  }

  /** An object file. Its path changes with its content. */
  Path object(TestProgram source, Build build) {
    return make(List.of(CompileStep.object(source, build))).resolve(CompileStep.OBJECT).normalize();
  }

  /** The static library of a build of Stowaway's own runtime. Its path changes with its content. */
  Path archive(RuntimeLibrary library) {
    List<String> inputs = new ArrayList<>(library.inputs());
    inputs.add(version(library.target().gcc().require().toString()));
    return cache.entry(inputs, library::buildIn).resolve(RuntimeLibrary.ARCHIVE);
  }

  /** A file in the cache with these bytes. Its path changes with its content. */
  Path store(String name, byte[] content) {
    return cache.file(name, content);
  }

  /** Performs the steps in one folder, unless the cache has it already. */
  private Path make(List<CompileStep> steps) {
    List<String> inputs = new ArrayList<>();
    for (CompileStep step : steps) {
      inputs.addAll(inputs(step));
    }
    return cache.entry(
        inputs,
        folder -> {
          for (CompileStep step : steps) {
            perform(step, folder);
          }
        });
  }

  /** The files that a user's program and its libraries include, as the preprocessor lists them. */
  public static List<Path> includedFiles(TestProgram program, Build build) {
    List<Path> files = new ArrayList<>();
    for (CompileStep step : steps(program, build, List.of())) {
      if (step.readsUserFile()) {
        List<String> command = new ArrayList<>(step.preprocessCommand());
        command.add("-H");
        Matcher included = INCLUDED_FILE.matcher(run(step, new ProcessBuilder(command)).stderr());
        included.results().forEach(line -> files.add(Path.of(line.group(1))));
      }
    }
    return files;
  }

  private static List<CompileStep> steps(TestProgram program, Build build, List<String> objects) {
    List<CompileStep> steps = new ArrayList<>();
    for (TestProgram library : program.sharedLibraries()) {
      steps.add(CompileStep.sharedLibrary(library, program.effective(build)));
    }
    if (!build.target().isLinux()) {
      steps.add(Firmware.startup());
    }
    steps.add(CompileStep.executable(program, build, objects));
    return steps;
  }

  /** Everything that decides the bytes of a step's product. */
  private static List<String> inputs(CompileStep step) {
    List<String> inputs = new ArrayList<>(step.command());
    inputs.add(version(step.compiler()));
    inputs.add(step.program().source());
    if (step.readsUserFile()) {
      // Only the preprocessor knows which headers a user's file takes in.
      inputs.add(run(step, new ProcessBuilder(step.preprocessCommand())).stdout());
    }
    return inputs;
  }

  private static String version(String compiler) {
    return VERSIONS.computeIfAbsent(
        compiler,
        unused ->
            Subprocess.run(compiler, new ProcessBuilder(compiler, "--version"), "", TIMEOUT)
                .stdout());
  }

  private static void perform(CompileStep step, Path folder) throws IOException {
    if (step.program().file().isEmpty()) {
      Files.writeString(folder.resolve(step.sourcePath()), step.program().source());
    }
    List<String> command = new ArrayList<>(step.command());
    // The folder's name is random, and must not reach the debug information.
    command.add("-fdebug-prefix-map=" + folder.toRealPath() + "=.");
    run(step, new ProcessBuilder(command).directory(folder.toFile()));
  }

  private static Execution run(CompileStep step, ProcessBuilder compiler) {
    Execution result;
    // A compiler that is killed leaves its own temporary files behind.
    try (Scratch temporary = Scratch.create()) {
      compiler.environment().put("TMPDIR", temporary.folder().toAbsolutePath().toString());
      result = Subprocess.run(step.compiler(), compiler, "", TIMEOUT);
    } catch (IOException e) {
      throw new ProgramException(Scratch.problem(e), e);
    }
    if (result.status() != 0) {
      throw step.failure(result.stderr().stripTrailing());
    }
    return result;
  }
}
