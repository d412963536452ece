package dev.stowaway.programs.compile;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.host.Subprocess;
import dev.stowaway.programs.toolchain.Target;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** Lists symbols with the {@code nm} of the binutils that the compiler links with. */
final class ObjectSymbols {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  /**
   * A line of {@code nm -P}. A weak function with a mangled name is an inline one, of which the
   * program may have a copy of its own.
   */
  private static final Pattern FUNCTION = Pattern.compile("(?m)^(\\S+(?= T )|(?!_Z)\\S+(?= W ))");

  private ObjectSymbols() {}

  /** The global functions that an object or an archive defines. */
  static List<String> functionsIn(Path file, Target target) {
    String nm = output(target.gcc().require().toString(), "-print-prog-name=nm").strip();
    return FUNCTION
        .matcher(output(nm, "-P", "-g", file.toString()))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  private static String output(String... command) {
    Execution result = Subprocess.run(command[0], new ProcessBuilder(command), "", TIMEOUT);
    if (result.status() != 0) {
      throw new ProgramException(
          "cannot list the runtime's symbols; build it again:\n" + result.stderr().strip());
    }
    return result.stdout();
  }
}
