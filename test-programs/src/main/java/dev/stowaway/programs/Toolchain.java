package dev.stowaway.programs;

import java.util.ArrayList;
import java.util.List;

/** A compiler together with a C++ library. */
public enum Toolchain {
  GCC("gcc", "gcc", "libstdc++"),
  CLANG("clang", "clang", "libstdc++"),
  CLANG_LIBCXX("clang-libc++", "clang", "libc++");

  private static final Tool CLANG_TOOL = new Tool(List.of("clang++-19", "clang++"), "clang-19");

  private final String id;
  private final String family;
  private final String library;

  Toolchain(String id, String family, String library) {
    this.id = id;
    this.family = family;
    this.library = library;
  }

  /** The toolchain spelled {@code id}, such as {@code clang-libc++}. */
  public static Toolchain named(String id) {
    return Names.find(values(), "toolchain", id);
  }

  /** The compiler's name in a {@code // compiler:} directive. */
  String family() {
    return family;
  }

  /** The library's name in a {@code // library:} directive. */
  String library() {
    return library;
  }

  public Tool compiler(Target target) {
    return this == GCC ? target.gcc() : CLANG_TOOL;
  }

  /** Whether Debian can install this toolchain for the target: it has no cross libc++. */
  public boolean supports(Target target) {
    return this != CLANG_LIBCXX || target.isNative();
  }

  /** The start of a command line that compiles C++ for the target. */
  public List<String> command(Target target) {
    if (!supports(target)) {
      throw new ProgramException(
          "%s builds only for the host's own ISA: use gcc or clang for %s".formatted(this, target));
    }
    List<String> command = new ArrayList<>(List.of(compiler(target).require().toString()));
    if (this != GCC) {
      // clang takes the start files, the C library and the linker from the target's gcc.
      target.gcc().require();
      command.add("--target=" + target.triple());
      command.add("-stdlib=" + library);
    }
    return command;
  }

  @Override
  public String toString() {
    return id;
  }
}
