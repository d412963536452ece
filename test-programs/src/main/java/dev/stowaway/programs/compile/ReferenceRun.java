package dev.stowaway.programs.compile;

import dev.stowaway.programs.host.Execution;
import dev.stowaway.programs.host.Subprocess;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs a binary on its own runtime, outside Stowaway: natively, or under QEMU. */
public final class ReferenceRun {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** No core dumps, and at most 64 MiB of output (in blocks of 512 bytes). */
  private static final String WITH_LIMITS = "ulimit -c 0; ulimit -f 131072; exec \"$@\"";

  private ReferenceRun() {}

  public static Execution run(Path binary, Build build, String stdin) {
    return run(binary, build, stdin, TIMEOUT);
  }

  /**
   * Runs the binary with none of our environment.
   *
   * @throws ProgramException if qemu is needed and missing, or the time runs out
   */
  public static Execution run(Path binary, Build build, String stdin, Duration timeout) {
    Target target = build.target();
    List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", WITH_LIMITS, "sh"));
    target.qemu().ifPresent(qemu -> command.add(qemu.require().toString()));
    if (target.isLinux()) {
      target.qemu().ifPresent(qemu -> command.addAll(List.of("-L", target.sysroot().toString())));
      command.add(binary.toAbsolutePath().toString());
    } else {
      command.addAll(Firmware.qemuArguments(binary.toAbsolutePath()));
    }
    ProcessBuilder process = new ProcessBuilder(command);
    process.environment().clear();
    build
        .toolchain()
        .libraryFolder(target)
        .ifPresent(folder -> process.environment().put("LD_LIBRARY_PATH", folder.toString()));
    return Subprocess.run(binary.toString(), process, stdin, timeout);
  }
}
