package dev.stowaway.cli;

import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Builds of unruly.cpp, which misbehaves as its arguments say. */
final class Unruly {
  private static final Path SOURCE = Path.of("src/test/resources/dev/stowaway/cli/unruly.cpp");

  private Unruly() {}

  static Path on(Target target) {
    return compile(Build.standard(target));
  }

  /** Only a dynamic program is granted any files. */
  static Path dynamic() {
    return compile(Build.standard(Target.ARM64).withLinkage(LinkageKind.DYNAMIC));
  }

  private static Path compile(Build build) {
    try {
      return new CompilerDriver()
          .compile(TestProgram.of("unruly", Files.readString(SOURCE)), build);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
