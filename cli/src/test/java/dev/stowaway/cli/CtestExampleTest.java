package dev.stowaway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds examples/ctest for ARM64, and lets CTest start Stowaway as its emulator. */
class CtestExampleTest {
  @Test
  void itsSuitePasses(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("stowaway"),
        "#!/bin/sh\nexec \"$JAVA\" -XX:TieredStopAtLevel=1 %s \"$@\"\n"
            .formatted(Main.class.getName()));
    Map<String, String> variables =
        Map.of(
            "JAVA", Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "CLASSPATH", System.getProperty("java.class.path"),
            "EXAMPLE", ManualPage.ROOT.resolve("examples/ctest").toString());

    String output =
        new Shell(folder, variables)
            .output(
                """
                chmod +x stowaway
                export PATH=$PWD:$PATH
                cmake -S "$EXAMPLE" -B build --toolchain arm64.cmake
                cmake --build build
                ctest --test-dir build --verbose
                """);

    assertThat(output).contains("0 tests failed out of 3", "stowaway \"run\" \"--monitor\"");
  }
}
