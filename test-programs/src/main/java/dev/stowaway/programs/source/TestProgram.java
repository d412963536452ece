package dev.stowaway.programs.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A C++ program with its expected output, its input and its libraries.
 *
 * @param name the file's name without its extension
 * @param file where the source is, when it is a user's: it is compiled there, with line tables
 * @param stdin the content of {@code NAME.stdin}, with one character for each byte
 * @param sharedLibraries the libraries that its {@code link} and {@code dlopen} directives name
 */
public record TestProgram(
    String name,
    String source,
    Optional<Path> file,
    Directives directives,
    Optional<Expectation> expectation,
    String stdin,
    List<TestProgram> sharedLibraries) {
  private static final int MAX_FILE_MEBIBYTES = 16;

  /** A program that exists only as text, with no files beside it. */
  public static TestProgram of(String name, String source) {
    Directives directives = Directives.parse(name + ".cpp", source, Optional.empty());
    return new TestProgram(
        name, source, Optional.empty(), directives, Optional.empty(), "", List.of());
  }

  /** Reads a source file and the files beside it, from disk or from a jar. */
  public static TestProgram read(Path file) {
    TestProgram alone = readAlone(file);
    Directives directives = alone.directives;
    return new TestProgram(
        alone.name,
        alone.source,
        alone.file,
        directives,
        expectationBeside(file),
        stdinBeside(file),
        Stream.concat(directives.linked().stream(), directives.loaded().stream())
            .distinct()
            .map(library -> readAlone(file.resolveSibling("lib/" + library + ".cpp")))
            .toList());
  }

  /** The name of a source file or a binary: the file's own, without its extension. */
  public static String nameOf(Path file) {
    return file.getFileName().toString().replaceFirst("(?<=[^.])\\.[^.]*$", "");
  }

  public static Optional<Expectation> expectationBeside(Path program) {
    return Sidecar.EXPECTED
        .beside(program)
        .map(file -> Expectation.parse(file.toString(), new String(bytes(file), ISO_8859_1)));
  }

  public static String stdinBeside(Path program) {
    return Sidecar.STDIN
        .beside(program)
        .map(file -> new String(bytes(file), ISO_8859_1))
        .orElse("");
  }

  /** Reads a source file, and nothing beside it. */
  public static TestProgram readAlone(Path file) {
    String source = text(file);
    return new TestProgram(
        nameOf(file),
        source,
        Optional.of(file.toAbsolutePath()),
        Directives.parse(file.toString(), source, Optional.empty()),
        Optional.empty(),
        "",
        List.of());
  }

  private static String text(Path file) {
    String text = new String(bytes(file), UTF_8);
    // The first character of a source is ASCII, so a wider encoding has a zero byte this early.
    if (text.chars().limit(4).anyMatch(c -> c == 0)) {
      throw new ProgramException(file + " is not UTF-8 text; save it in that encoding");
    }
    return text.replaceFirst("^\uFEFF", "").replace("\r\n", "\n");
  }

  private static byte[] bytes(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new ProgramException(file + " is not a file; check the path");
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_FILE_MEBIBYTES << 20);
      if (in.read() >= 0) {
        throw new ProgramException(
            "%s is larger than %d MiB: make it smaller".formatted(file, MAX_FILE_MEBIBYTES));
      }
      return bytes;
    } catch (IOException e) {
      throw new ProgramException("cannot read %s; check its permissions".formatted(file), e);
    }
  }

  /** The same program, to be compiled from its text alone, wherever it was read from. */
  public TestProgram withoutFile() {
    List<TestProgram> libraries = sharedLibraries.stream().map(TestProgram::withoutFile).toList();
    return new TestProgram(
        name, source, Optional.empty(), directives, expectation, stdin, libraries);
  }

  /** The same program, with the verdicts that its directives give for one target only. */
  public TestProgram on(Target target) {
    Directives resolved = Directives.parse(name + ".cpp", source, Optional.of(target));
    return new TestProgram(name, source, file, resolved, expectation, stdin, sharedLibraries);
  }

  /** Whether the program's directives allow the build, and its toolchain exists. */
  public boolean appliesTo(Build build) {
    return directives.allow(build)
        && build.toolchain().supports(build.target())
        && build.target().supports(build.linkage());
  }

  /** The build nearest to {@code g++ -O2 -static} that the program allows on the target. */
  public Optional<Build> defaultBuild(Target target) {
    LinkageKind linkage =
        directives.needsSharedLibraries() ? LinkageKind.DYNAMIC : LinkageKind.STATIC;
    return Arrays.stream(Toolchain.values())
        .map(Build.standard(target).withLinkage(linkage)::withToolchain)
        .filter(this::appliesTo)
        .map(this::effective)
        .findFirst();
  }

  /** The build with the optimisation level that the program will really get. */
  public Build effective(Build build) {
    return directives.optimisation().map(build::withOptimisation).orElse(build);
  }

  @Override
  public String toString() {
    return name;
  }
}
