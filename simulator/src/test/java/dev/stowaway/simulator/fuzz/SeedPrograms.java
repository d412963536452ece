package dev.stowaway.simulator.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.corpus.Corpus;
import dev.stowaway.programs.lessons.Lesson;
import dev.stowaway.programs.lessons.Lessons;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The binaries that seeds are made from. */
final class SeedPrograms {
  /** Between them they have each kind of handler, base class, unwind rule and opcode. */
  private static final List<String> CORPUS =
      List.of(
          "callee_saved_doubles",
          "catch_ambiguous_virtual_base",
          "catch_function_pointers",
          "catch_member_pointers",
          "catch_nullptr",
          "catch_pointer_qualifiers",
          "catch_private_base",
          "large_and_variable_frames",
          "pac_ret_b_key",
          "pushed_arguments",
          "realigned_stack",
          "specification_allows");

  /** Padding between segments would waste most mutations of a whole file. */
  private static final String COMPACT =
      "-O2 -g1 -Wl,-z,max-page-size=16,-z,norelro,-z,noseparate-code";

  private SeedPrograms() {}

  /** The lessons, and a dynamic program for each ISA that has a loader. */
  static List<ElfImage> few() throws IOException {
    List<ElfImage> programs = new ArrayList<>();
    for (Lesson lesson : Lessons.all()) {
      lesson.targets().forEach(target -> programs.add(ElfImage.read(lesson.binary(target))));
    }
    programs.add(compact(Toolchain.GCC, Target.X86_64, "-gdwarf-4 -fcf-protection -Wl,-z,ibtplt"));
    programs.add(compact(Toolchain.GCC, Target.ARM64, "-gz -mbranch-protection=standard"));
    programs.add(compact(Toolchain.GCC, Target.ARM, "-gdwarf-5"));
    return programs;
  }

  static List<ElfImage> all() throws IOException {
    List<ElfImage> programs = few();
    programs.add(compact(Toolchain.CLANG, Target.X86_64, "-gdwarf-5 -gdwarf64 -fno-pic -no-pie"));
    programs.add(compact(Toolchain.CLANG, Target.ARM, "-gdwarf-2"));
    CompilerDriver driver = new CompilerDriver();
    for (String name : List.of("catch_member_pointers", "iostream_failure")) {
      programs.add(ElfImage.read(driver.compile(Corpus.named(name), Build.standard(Target.ARM64))));
    }
    for (String name : CORPUS) {
      TestProgram program = Corpus.named(name);
      for (Target target : Target.values()) {
        // A dynamic program's tables are small. Firmware holds what its type_infos point to.
        LinkageKind linkage = target.isLinux() ? LinkageKind.DYNAMIC : LinkageKind.STATIC;
        Build build = Build.standard(target).withLinkage(linkage).withExtraFlags("-g1");
        if (program.appliesTo(build)) {
          programs.add(ElfImage.read(driver.compile(program, build)));
        }
      }
    }
    return programs;
  }

  /** The compiler driver takes no options for the linker. */
  private static ElfImage compact(Toolchain toolchain, Target target, String flags)
      throws IOException {
    Path binary = Files.createTempFile("stowaway-seed", ".elf");
    try {
      List<String> command = new ArrayList<>(toolchain.command(target));
      command.addAll(List.of((COMPACT + " " + flags + " -xc++ - -o").split(" ")));
      command.add(binary.toString());
      Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
      try (OutputStream source = compiler.getOutputStream()) {
        source.write(Corpus.named("catch_virtual_base").source().getBytes(UTF_8));
      }
      String messages = new String(compiler.getInputStream().readAllBytes(), UTF_8);
      Judge.require(compiler.onExit().join().exitValue() == 0, command + ": " + messages);
      return ElfImage.read(binary);
    } finally {
      Files.deleteIfExists(binary);
    }
  }

  /** An address within each of the first functions that have an unwind entry. */
  static List<Long> functions(ElfImage image, int most) {
    MappedElf elf = new MappedElf(image, 0);
    return image.symbols().stream()
        .filter(symbol -> symbol.function() && symbol.defined())
        .map(symbol -> symbol.value() + symbol.size() / 2)
        .distinct()
        .filter(address -> elf.describe(address).isPresent())
        .limit(most)
        .toList();
  }
}
