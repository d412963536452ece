package dev.stowaway.programs.compile;

import dev.stowaway.programs.host.Bundle;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The start-up code, flags and linker script that make a source file into a Cortex-M4 image. */
final class Firmware {
  static final List<String> PROCESSOR = List.of("-mcpu=cortex-m4", "-mfloat-abi=hard");

  private static final String FOLDER = "cortex-m/";
  private static final String STARTUP_OBJECT = "./cortex-m-startup.o";

  /** The board of QEMU's that the linker script is written for. */
  private static final String BOARD = "mps2-an386";

  private Firmware() {}

  static List<String> compileFlags() {
    List<String> flags = new ArrayList<>(PROCESSOR);
    flags.add("-isystem" + Bundle.extract(FOLDER + "tasks.h").getParent());
    flags.add("-isystem" + Bundle.extract(FOLDER + "rtos.h").getParent());
    return flags;
  }

  static List<String> linkFlags() {
    return List.of(
        "-nostartfiles", "-T" + Bundle.extract(FOLDER + "mps2.ld"), "-xnone", STARTUP_OBJECT);
  }

  /** The start-up code is compiled separately, so that a program's flags do not apply to it. */
  static CompileStep startup() {
    String source = Bundle.read(FOLDER + "startup.cpp", Files::readString);
    return new CompileStep(
        TestProgram.of("cortex-m-startup", source),
        Build.standard(Target.CORTEX_M),
        List.of("-c", "-o", STARTUP_OBJECT));
  }

  /**
   * Only semihosting is connected to the standard streams. Timers count instructions, at about the
   * board's 25 MHz, so that a run repeats.
   */
  static List<String> qemuArguments(Path image) {
    return List.of(
        "-machine",
        BOARD,
        "-nodefaults",
        "-display",
        "none",
        "-semihosting-config",
        "enable=on,userspace=on",
        "-icount",
        "shift=5,sleep=off",
        "-kernel",
        image.toString());
  }
}
