package dev.stowaway.programs.compile;

import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.host.Tool;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Toolchain;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One run of the compiler, to an object, an executable or a shared library in the current folder.
 * Each path is absolute or starts with "./", so that none is taken for an option.
 *
 * @param objects the words that name what is linked in place of the source; empty to compile it
 */
record CompileStep(TestProgram program, Build build, List<String> objects, List<String> linkFlags) {
  static final String OBJECT = "./object.o";

  /** The linker misses the library, or the compiler misses a standard header. */
  private static final Pattern NO_LIBCXX =
      Pattern.compile(
          "cannot find -lc\\+\\+|'(cstdio|exception|iostream|stdexcept|string)' file not found");

  CompileStep(TestProgram program, Build build, List<String> linkFlags) {
    this(program, build, List.of(), linkFlags);
  }

  static CompileStep object(TestProgram program, Build build) {
    List<String> flags = new ArrayList<>(List.of("-c", "-o", OBJECT));
    if (build.linkage() == LinkageKind.STATIC_PIE) {
      flags.add("-fPIE");
    }
    return new CompileStep(program, build, flags);
  }

  static CompileStep executable(TestProgram program, Build build, List<String> objects) {
    if (!build.target().supports(build.linkage())) {
      throw new ProgramException(
          "%s has no %s programs; use static".formatted(build.target(), build.linkage()));
    }
    List<String> flags =
        new ArrayList<>(build.target().isLinux() ? build.linkage().flags() : Firmware.linkFlags());
    if (program.directives().needsSharedLibraries()) {
      flags.addAll(List.of("-rdynamic", "-Wl,-rpath,$ORIGIN", "-L."));
      program.directives().linked().forEach(library -> flags.add("-l" + library));
    }
    flags.addAll(program.on(build.target()).directives().linkOptions());
    flags.addAll(List.of("-o", "./" + program.name()));
    return new CompileStep(program, build, objects, flags);
  }

  static CompileStep sharedLibrary(TestProgram library, Build build) {
    return new CompileStep(
        library, build, List.of("-fPIC", "-shared", "-o", "./lib" + library.name() + ".so"));
  }

  String compiler() {
    return build.toolchain().compiler(build.target()).require().toString();
  }

  String sourcePath() {
    return program.file().map(Path::toString).orElse("./" + program.name() + ".cpp");
  }

  List<String> command() {
    List<String> command = compileCommand();
    if (program.file().isPresent()) {
      command.add("-g");
    }
    command.addAll(linkFlags);
    return command;
  }

  List<String> preprocessCommand() {
    List<String> command = compileCommand();
    command.add("-E");
    return command;
  }

  private List<String> compileCommand() {
    List<String> command = new ArrayList<>(build.toolchain().command(build.target()));
    if (build.toolchain() == Toolchain.GCC) {
      // gcc would pass on the bare file name here, and read "@x.cpp" as a file of options.
      command.addAll(List.of("-dumpbase", "program"));
    }
    command.addAll(List.of(program.effective(build).optimisation(), "-pthread", "-pipe"));
    if (program.file().isPresent() || program.source().contains(GuestHeader.NAME)) {
      command.add("-isystem" + GuestHeader.folder());
    }
    if (build.target().isEhabi()) {
      // Without this flag, a destructor is marked cantunwind and hides the records above it.
      command.add("-funwind-tables");
    }
    command.addAll(build.extraFlags());
    command.addAll(program.directives().flags());
    if (!build.target().isLinux()) {
      command.removeIf("-pthread"::equals);
      command.addAll(Firmware.compileFlags());
    }
    command.addAll(objects.isEmpty() ? List.of("-x", "c++", sourcePath()) : objects);
    return command;
  }

  /** Whether the compiler reads a source of the user's, with whatever that includes. */
  boolean readsUserFile() {
    return objects.isEmpty() && program.file().isPresent();
  }

  ProgramException failure(String diagnostics) {
    if (build.toolchain() == Toolchain.CLANG_LIBCXX && NO_LIBCXX.matcher(diagnostics).find()) {
      return new ProgramException(
          "libc++ is not installed; " + Tool.remedy("libc++-19-dev libc++abi-19-dev"));
    }
    return new CompileException(
        "%s does not %s as %s:\n%s"
            .formatted(program, objects.isEmpty() ? "compile" : "link", build, diagnostics));
  }
}
