package dev.stowaway.programs.toolchain;

import dev.stowaway.programs.Choices;
import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.host.Tool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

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
    return Choices.find(List.of(values()), "toolchain", id);
  }

  /** The compiler's name in a {@code // compiler:} directive. */
  public String family() {
    return family;
  }

  /** The library's name in a {@code // library:} directive. */
  public String library() {
    return library;
  }

  public Tool compiler(Target target) {
    return this == GCC ? target.gcc() : CLANG_TOOL;
  }

  /** Whether this toolchain can be had for the target: Debian has no cross libc++. */
  public boolean supports(Target target) {
    if (!target.isLinux()) {
      return this == GCC;
    }
    return this != CLANG_LIBCXX || target.isNative() || crossLibcxx(target).isPresent();
  }

  /** The start of a command line that compiles C++ for the target. */
  public List<String> command(Target target) {
    if (!supports(target) && !target.isLinux()) {
      throw new ProgramException("%s is built only with gcc; leave out %s".formatted(target, this));
    }
    if (!supports(target)) {
      throw new ProgramException(
          "there is no libc++ for %s; use gcc or clang, or set %s (see docs/test-programs.md)"
              .formatted(target, libcxxVariable(target)));
    }
    List<String> command = new ArrayList<>(List.of(compiler(target).require().toString()));
    if (this != GCC) {
      // clang takes the start files, the C library and the linker from the target's gcc.
      target.gcc().require();
      command.add("--target=" + target.triple());
      command.add("-stdlib=" + library);
    }
    if (this == CLANG_LIBCXX) {
      crossLibcxx(target).ifPresent(llvm -> command.addAll(libcxxFlags(llvm)));
    }
    return command;
  }

  private static String libcxxVariable(Target target) {
    return "STOWAWAY_LIBCXX_" + target.name();
  }

  /** An LLVM folder, with {@code include} and {@code lib}, that the user has unpacked. */
  private static Optional<Path> crossLibcxx(Target target) {
    return Optional.ofNullable(System.getenv(libcxxVariable(target)))
        .filter(folder -> !folder.isEmpty())
        .map(folder -> Path.of(folder).toAbsolutePath());
  }

  private static List<String> libcxxFlags(Path llvm) {
    return List.of(
        "-nostdinc++", "-isystem" + llvm.resolve("include/c++/v1"), "-L" + llvm.resolve("lib"));
  }

  /** The folder of a C++ library that the loader would not find by itself. */
  public Optional<Path> libraryFolder(Target target) {
    return crossLibcxx(target)
        .filter(llvm -> this == CLANG_LIBCXX)
        .map(llvm -> llvm.resolve("lib"));
  }

  @Override
  public String toString() {
    return id;
  }
}
