package dev.stowaway.emulator.x64;

import com.sun.jna.Pointer;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.emulator.engine.Engine;
import dev.stowaway.emulator.engine.SystemEngine;
import unicorn.X86Const;

/** Which x86-64 processor the guest has. */
final class X64Features {
  /** FPU, TSC, CX8, CMOV, CLFLUSH, MMX, FXSR, SSE and SSE2, as CPUID leaf 1 has them in EDX. */
  static final long BASELINE = 0x0788_8111;

  /**
   * SSSE3, CX16, SSE4.1, SSE4.2, POPCNT and AES, in ECX. There is no RDRAND: it could not be
   * repeated.
   */
  private static final long EXTENSIONS = 0x0298_2200;

  /** {@code UC_CPU_X86_WESTMERE}, and its family, model and stepping. */
  private static final int MODEL = 16;

  private static final long SIGNATURE = 0x206c1;

  /** CLFLUSH works on 8 quadwords. */
  private static final long LINE_SIZE = 8 << 8;

  /** In QEMU's hidden flags: CS32, SS32, LMA and CS64. */
  private static final int HF_LONG_MODE = 0xc030;

  private static final int HF_RING_3 = 3;
  private static final int HF_CS32 = 0x10;

  /** The flags follow the integer registers, which follow a header. */
  private static final int HFLAGS_SEARCH_START = 144;

  private static final int HFLAGS_SEARCH_SIZE = 256;

  private X64Features() {}

  static Engine openEngine() {
    SystemEngine engine = new SystemEngine(MODEL);
    engine.onCpuid(() -> answerLeafOne(engine));
    return engine;
  }

  /**
   * Changes two of the core's hidden flags in a saved context, and goes on from there. The
   * privilege level becomes 3, for which the core has no {@code sysret}. And HF_CS32, for which
   * 64-bit code has no other use, is cleared so that the VEX prefix is refused: Unicorn 2.0 would
   * run a 128-bit AVX instruction as its SSE namesake, with a wrong result and no error.
   */
  static void enterUserMode(Engine engine, long context) {
    Pointer state = new Pointer(context);
    for (int offset = HFLAGS_SEARCH_START; offset < HFLAGS_SEARCH_SIZE; offset += Integer.BYTES) {
      int word = state.getInt(offset);
      if ((word & HF_LONG_MODE) == HF_LONG_MODE) {
        state.setInt(offset, (word & ~HF_CS32) | HF_RING_3);
        engine.restoreContext(context);
        return;
      }
    }
    throw new StowawayException(
        "this build of Unicorn is not supported; install Unicorn 2.0 or 2.1");
  }

  /** Unicorn 2.0 leaves out FPU and MMX, which it has, and glibc's loader then refuses to start. */
  private static boolean answerLeafOne(Engine engine) {
    if ((int) engine.read(X86Const.UC_X86_REG_RAX) != 1) {
      return false;
    }
    engine.write(X86Const.UC_X86_REG_RAX, SIGNATURE);
    engine.write(X86Const.UC_X86_REG_RBX, LINE_SIZE);
    engine.write(X86Const.UC_X86_REG_RCX, EXTENSIONS);
    engine.write(X86Const.UC_X86_REG_RDX, BASELINE);
    return true;
  }
}
