package dev.stowaway.abi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.isa.Isa;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The compilers and binutils that the parsers are compared with. */
public final class Tools {
  private static final Map<String, Path> BUILT = new ConcurrentHashMap<>();

  private Tools() {}

  /** A GNU tool's name for an ISA. */
  public static String gnu(Isa isa, String tool) {
    return (isa == Isa.ARM64 ? "aarch64" : "x86_64") + "-linux-gnu-" + tool;
  }

  /** Builds a file of src/test/cpp, once for each command. */
  public static Path build(String source, String command) {
    return BUILT.computeIfAbsent(
        command + " src/test/cpp/" + source,
        line -> {
          Path output = Path.of("target", source + "-" + Integer.toHexString(line.hashCode()));
          run(line + " -o " + output);
          assertThat(Files.exists(output)).isTrue();
          return output;
        });
  }

  /** Runs a command whose words are parted by spaces, and gives its output. */
  public static String run(String command, List<String> moreWords) {
    List<String> words = new ArrayList<>(List.of(command.split(" +")));
    words.addAll(moreWords);
    try {
      Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue()).as("%s%n%s", command, output).isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String run(String command) {
    return run(command, List.of());
  }
}
