package dev.stowaway.programs.toolchain;

import dev.stowaway.programs.Choices;
import dev.stowaway.programs.host.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** An ISA to compile for, with the names that Debian gives its tools. */
public enum Target {
  ARM64("arm64", "aarch64-linux-gnu", "qemu-aarch64", "aarch64"),
  X86_64("x86-64", "x86_64-linux-gnu", "qemu-x86_64", "amd64"),
  ARM("arm", "arm-linux-gnueabihf", "qemu-arm", "arm"),
  CORTEX_M("cortex-m", "arm-none-eabi", "qemu-system-arm", "none");

  private final String id;
  private final String triple;
  private final String qemu;
  private final String javaArch;

  Target(String id, String triple, String qemu, String javaArch) {
    this.id = id;
    this.triple = triple;
    this.qemu = qemu;
    this.javaArch = javaArch;
  }

  /** The target spelled {@code id}, such as {@code x86-64}. */
  public static Target named(String id) {
    return Choices.find(List.of(values()), "ISA", id);
  }

  public String id() {
    return id;
  }

  public String triple() {
    return triple;
  }

  /** Whether its programs run on Linux. Otherwise they are firmware. */
  public boolean isLinux() {
    return this != CORTEX_M;
  }

  /** Whether it has ARM's exception ABI, whose compilers leave out unwind entries by default. */
  public boolean isEhabi() {
    return this == ARM || this == CORTEX_M;
  }

  /** Firmware has no loader, and Debian's glibc for 32-bit ARM has no static PIE. */
  public boolean supports(LinkageKind linkage) {
    return switch (linkage) {
      case STATIC -> true;
      case STATIC_PIE -> !isEhabi();
      case DYNAMIC -> isLinux();
    };
  }

  /** Whether this host runs the target's binaries without qemu. */
  public boolean isNative() {
    return System.getProperty("os.name").equals("Linux")
        && System.getProperty("os.arch").equals(javaArch);
  }

  /** The folder under which the target's loader and shared libraries are installed. */
  public Path sysroot() {
    return isNative() ? Path.of("/") : Path.of("/usr", triple);
  }

  public Tool gcc() {
    if (!isLinux()) {
      return new Tool(List.of(triple + "-g++"), "gcc-arm-none-eabi libstdc++-arm-none-eabi-newlib");
    }
    return isNative()
        ? new Tool(List.of("g++"), "g++")
        : new Tool(List.of(triple + "-g++"), "g++-" + triple.replace('_', '-'));
  }

  /** The emulator that this host needs for the target's binaries, if it needs one. */
  public Optional<Tool> qemu() {
    return isNative()
        ? Optional.empty()
        : Optional.of(new Tool(List.of(qemu, qemu + "-static"), isLinux() ? "qemu-user" : qemu));
  }

  @Override
  public String toString() {
    return id;
  }
}
