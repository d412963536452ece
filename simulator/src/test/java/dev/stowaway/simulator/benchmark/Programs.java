package dev.stowaway.simulator.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The benchmark's programs, and the commands that run them. */
final class Programs {
  private Programs() {}

  static Path compile(String name, Target target) throws IOException {
    try (InputStream in = Programs.class.getResourceAsStream("/benchmark/" + name + ".cpp")) {
      TestProgram program = TestProgram.of(name, new String(in.readAllBytes(), UTF_8));
      return new CompilerDriver().compile(program, Build.standard(target));
    }
  }

  static List<String> natively(String name) throws IOException {
    Target host = Stream.of(Target.values()).filter(Target::isNative).findFirst().orElseThrow();
    return List.of(compile(name, host).toString());
  }

  static List<String> underQemu(Path program, Target target) {
    return List.of("qemu-" + target.triple().split("-")[0], program.toString());
  }

  static List<String> underStowaway(String name, Target target, String... options)
      throws IOException {
    return Stream.of(
            List.of("./stowaway", "run"),
            List.of(options),
            List.of(compile(name, target).toString()))
        .flatMap(List::stream)
        .toList();
  }
}
