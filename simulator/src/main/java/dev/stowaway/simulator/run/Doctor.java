package dev.stowaway.simulator.run;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.machine.HostSupport;
import dev.stowaway.programs.host.Tool;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds out what this host can do for each ISA. */
public final class Doctor {
  /**
   * One thing that Stowaway can use.
   *
   * @param subject the ISA
   * @param detail where it was found, or how to get it
   */
  public record Finding(String subject, String purpose, boolean present, String detail) {}

  private Doctor() {}

  public static List<Finding> examine() {
    List<Finding> findings = new ArrayList<>();
    for (Isa isa : Isa.values()) {
      Target target = Targets.of(isa);
      Optional<String> problem = HostSupport.problem(isa);
      findings.add(
          new Finding(target.id(), "run binaries", problem.isEmpty(), problem.orElse("Unicorn")));
      if (target.isLinux()) {
        findings.add(
            finding(target, "run dynamic binaries", HostSupport.sysroot(isa), target.gcc()));
      }
      findings.add(finding(target, "compile with g++", target.gcc()));
      if (Toolchain.CLANG.supports(target)) {
        findings.add(finding(target, "compile with clang", Toolchain.CLANG.compiler(target)));
      }
      target.qemu().ifPresent(qemu -> findings.add(finding(target, "compare with qemu", qemu)));
    }
    return findings;
  }

  private static Finding finding(Target target, String purpose, Tool tool) {
    return finding(target, purpose, tool.find(), tool);
  }

  private static Finding finding(Target target, String purpose, Optional<Path> found, Tool from) {
    return new Finding(
        target.id(),
        purpose,
        found.isPresent(),
        found.map(Path::toString).orElse("sudo apt-get install " + from.debianPackage()));
  }
}
