package dev.stowaway.programs.compile;

import dev.stowaway.programs.host.Bundle;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import java.nio.file.Files;
import java.util.List;

/** Two signal handlers that use the C++ runtime, and are linked beside a native one. */
public final class SignalHandlers {
  /** Asks for the current exception's type and for the uncaught count. */
  public static final String ASKS = "stowaway_signal_asks";

  /** Throws, asks in the handler, and asks again after it. */
  public static final String THROWS = "stowaway_signal_throws";

  private static final TestProgram SOURCE =
      TestProgram.of(
          "stowaway-signal-handlers", Bundle.read("native/signal_handlers.cpp", Files::readString));

  private SignalHandlers() {}

  /** They count as used, so that they outlive {@code --gc-sections}. */
  static List<String> linkInputs(CompilerDriver driver, Build build) {
    return List.of(
        driver.object(SOURCE, build.withOptimisation("-O2").withExtraFlags()).toString(),
        "-Wl,--undefined=" + ASKS,
        "-Wl,--undefined=" + THROWS);
  }
}
