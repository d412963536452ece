package dev.stowaway.programs;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** An ISA to compile for, with the names that Debian gives its tools. */
public enum Target {
  ARM64("arm64", "aarch64-linux-gnu", "qemu-aarch64", "aarch64"),
  X86_64("x86-64", "x86_64-linux-gnu", "qemu-x86_64", "amd64");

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
    return Names.find(values(), "ISA", id);
  }

  public String id() {
    return id;
  }

  public String triple() {
    return triple;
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
    return isNative()
        ? new Tool(List.of("g++"), "g++")
        : new Tool(List.of(triple + "-g++"), "g++-" + triple.replace('_', '-'));
  }

  /** The emulator that this host needs for the target's binaries, if it needs one. */
  public Optional<Tool> qemu() {
    return isNative()
        ? Optional.empty()
        : Optional.of(new Tool(List.of(qemu, qemu + "-static"), "qemu-user"));
  }

  @Override
  public String toString() {
    return id;
  }
}
