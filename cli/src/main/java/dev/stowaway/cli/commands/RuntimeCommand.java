package dev.stowaway.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.cli.output.Status;
import dev.stowaway.programs.compile.RuntimeLibrary;
import dev.stowaway.simulator.run.Targets;
import dev.stowaway.support.file.OutputFile;
import dev.stowaway.support.file.OutputKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "runtime",
    description = "Write and build the native runtime, which your own programs can link.",
    sortOptions = false,
    showEndOfOptionsDelimiterInUsageHelp = true,
    footer = {
      "",
      "  stowaway runtime --isa x86-64 -o rt",
      "  g++ -O2 -static main.cpp @rt/link-flags",
      "  stowaway runtime --isa cortex-m -o rt -- -mcpu=cortex-m0 -DSTOWAWAY_RECORDS=8"
    })
final class RuntimeCommand implements Callable<Integer> {
  @ParentCommand StowawayCommand parent;

  @Option(
      names = "--isa",
      paramLabel = "ISA",
      required = true,
      description = "arm64, x86-64 or cortex-m.")
  Isa isa = Isa.ARM64;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      required = true,
      description = "Write the sources, the libraries and link-flags into this folder.")
  Path folder = Path.of("");

  @Parameters(
      paramLabel = "FLAG",
      description =
          "Compiler options, after --. Without -mcpu or -march, cortex-m is an M4 with hardware floating point.")
  List<String> flags = List.of();

  /** Builds and checks everything before it writes anything. */
  @Override
  public Integer call() {
    RuntimeLibrary library = new RuntimeLibrary(Targets.of(isa), flags);
    Map<Path, byte[]> files = new LinkedHashMap<>();
    RuntimeLibrary.sources()
        .forEach(
            (name, text) -> {
              if (!isThere(folder.resolve(name), text)) {
                files.put(folder.resolve(name), text.getBytes(UTF_8));
              }
            });
    library.products(folder).forEach((name, bytes) -> files.put(folder.resolve(name), bytes));
    files.keySet().stream()
        .filter(Files::exists)
        .forEach(file -> output(file).requireReplaceable());
    OutputFile.makeFolder(folder);
    files.keySet().forEach(file -> OutputFile.makeFolder(file.resolveSibling("")));
    files.forEach((file, bytes) -> output(file).write(out -> out.write(bytes)));
    parent
        .console
        .out()
        .printf(
            "Built the runtime for %s. Add @%s to the command that links your program.%n",
            isa, folder.resolve(RuntimeLibrary.LINK_FLAGS));
    return Status.OK;
  }

  private static OutputFile output(Path file) {
    return new OutputFile(file, OutputKind.RUNTIME);
  }

  /** A source that differs may hold the user's work, so it is never replaced. */
  private static boolean isThere(Path file, String text) {
    if (!Files.exists(file)) {
      return false;
    }
    try {
      if (Files.isRegularFile(file)
          && new String(Files.readAllBytes(file), UTF_8).replace("\r\n", "\n").equals(text)) {
        return true;
      }
    } catch (IOException e) {
      throw new StowawayException("cannot read %s; check its permissions".formatted(file), e);
    }
    throw new StowawayException(
        "%s is not this version's file, and would be lost; write to another folder, or build that one with cmake"
            .formatted(file));
  }
}
