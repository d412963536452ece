package dev.stowaway.programs.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.host.Bundle;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.host.Scratch;
import dev.stowaway.programs.host.Subprocess;
import dev.stowaway.programs.host.Tool;
import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A build of Stowaway's own native runtime, from the bundled copy of {@code native-runtime/}.
 *
 * @param flags further compiler options. They are not checked, so they must be the user's own.
 */
public record RuntimeLibrary(Target target, List<String> flags) {
  public static final String ARCHIVE = "libstowaway.a";
  public static final String LINK_FLAGS = "link-flags";

  /** What {@code --scheme} needs to know about the archive. */
  static final String DIRECTIVES =
      """
      // Stowaway's native runtime
      // isa: arm64 x86-64 cortex-m
      // library: libstdc++
      // on arm64 x86-64: link-options: --eh-frame-hdr
      """;

  private static final String SHARED_LIBRARY = "libstowaway.so";
  private static final String SIDECAR = "libstowaway.link";
  private static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final Pattern SETTING = Pattern.compile("#ifndef (STOWAWAY_\\w+)");
  private static final Pattern DEFINITION = Pattern.compile("-D(STOWAWAY_\\w+)");

  public RuntimeLibrary {
    if (target == Target.ARM) {
      throw new ProgramException(
          "the native runtime does not exist for arm; use arm64, x86-64 or cortex-m");
    }
    flags = List.copyOf(flags);
    flags.forEach(RuntimeLibrary::requireKnownSetting);
  }

  /** The build that {@code --scheme native} links. A test program may nest hundreds of handlers. */
  static RuntimeLibrary forPrograms(Target target) {
    return new RuntimeLibrary(
        target,
        target.isLinux()
            ? List.of()
            : List.of("-DSTOWAWAY_RECORDS=512", "-DSTOWAWAY_POOL_BYTES=65536"));
  }

  /** The text of each source file, by its path. */
  public static Map<String, String> sources() {
    return Bundle.read(
        "native-runtime",
        root -> {
          Map<String, String> sources = new TreeMap<>();
          try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
              sources.put(root.relativize(file).toString(), Files.readString(file));
            }
          }
          return sources;
        });
  }

  /** The libraries and the files that go with them, by name, for a user to keep in a folder. */
  public Map<String, byte[]> products(Path destination) {
    Map<String, byte[]> products = new TreeMap<>();
    try (Scratch scratch = Scratch.create()) {
      buildIn(scratch.folder());
      for (String name : target.isLinux() ? List.of(ARCHIVE, SHARED_LIBRARY) : List.of(ARCHIVE)) {
        products.put(name, Files.readAllBytes(scratch.folder().resolve(name)));
      }
    } catch (IOException e) {
      throw new ProgramException(Scratch.problem(e), e);
    }
    products.put(SIDECAR, DIRECTIVES.getBytes(UTF_8));
    products.put(LINK_FLAGS, linkFlags(destination).getBytes(UTF_8));
    return products;
  }

  /** Everything that decides the bytes of the libraries, apart from the compiler's version. */
  List<String> inputs() {
    List<String> inputs = new ArrayList<>();
    commands().forEach(inputs::addAll);
    sources().forEach((name, text) -> inputs.addAll(List.of(name, text)));
    return inputs;
  }

  void buildIn(Path folder) throws IOException {
    for (Map.Entry<String, String> source : sources().entrySet()) {
      Path file = folder.resolve(source.getKey());
      Files.createDirectories(file.resolveSibling(""));
      Files.writeString(file, source.getValue());
    }
    for (List<String> command : commands()) {
      ProcessBuilder process = new ProcessBuilder(command).directory(folder.toFile());
      process.environment().put("TMPDIR", folder.toAbsolutePath().toString());
      Execution result = Subprocess.run(command.get(0), process, "", TIMEOUT);
      if (result.status() != 0) {
        throw new CompileException(
            "the native runtime does not compile for %s%s:\n%s"
                .formatted(
                    target,
                    flags.isEmpty() ? "" : " with " + String.join(" ", flags),
                    result.stderr().stripTrailing()));
      }
    }
  }

  /** A response file, in which the compiler takes a backslash to quote the next character. */
  private String linkFlags(Path folder) {
    String archive = folder.toAbsolutePath().normalize().resolve(ARCHIVE).toString();
    return "-Wl,--whole-archive %s -Wl,--no-whole-archive -Wl,%s\n"
        .formatted(
            archive.replaceAll("[\\s\"'\\\\]", "\\\\$0"),
            target.isLinux() ? "--eh-frame-hdr" : "--gc-sections");
  }

  private List<List<String>> commands() {
    String archiver =
        new Tool(List.of(target.triple() + "-ar", "ar"), "binutils").require().toString();
    String platform = target.isLinux() ? "linux" : "cortex-m";
    List<List<String>> commands = new ArrayList<>();
    commands.add(compiler("@flags/" + platform, "-iquote", "src", "-c", "src/runtime.cpp"));
    commands.add(compiler("-iquote", "src", "-c", "src/entry.S"));
    commands.add(List.of(archiver, "rcsD", ARCHIVE, "runtime.o", "entry.o"));
    if (target.isLinux()) {
      commands.add(compiler("-shared", "-Wl,-z,now", "runtime.o", "entry.o", "-o", SHARED_LIBRARY));
    }
    return commands;
  }

  private List<String> compiler(String... arguments) {
    List<String> command = new ArrayList<>(List.of(target.gcc().require().toString()));
    command.addAll(List.of(arguments));
    if (!target.isLinux() && flags.stream().noneMatch(flag -> flag.matches("-m(cpu|arch)=.*"))) {
      command.addAll(Firmware.PROCESSOR);
    }
    command.addAll(flags);
    return command;
  }

  /** The compiler would pass over a mistyped macro. */
  private static void requireKnownSetting(String flag) {
    Matcher definition = DEFINITION.matcher(flag);
    if (!definition.lookingAt()) {
      return;
    }
    String config = Bundle.read("native-runtime/src/config.h", Files::readString);
    List<String> settings = SETTING.matcher(config).results().map(each -> each.group(1)).toList();
    if (!settings.contains(definition.group(1))) {
      throw new ProgramException(
          "the native runtime has no setting %s; use one of %s"
              .formatted(definition.group(1), String.join(", ", settings)));
    }
  }
}
