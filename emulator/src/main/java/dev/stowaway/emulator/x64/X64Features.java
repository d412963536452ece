package dev.stowaway.emulator.x64;

import dev.stowaway.emulator.unicorn.Engine;
import dev.stowaway.emulator.unicorn.SystemEngine;
import unicorn.X86Const;

/** Chooses the x86-64 processor model, and what {@code cpuid} says about it. */
public final class X64Features {
  /** FPU, TSC, CX8, CMOV, CLFLUSH, MMX, FXSR, SSE and SSE2, as CPUID leaf 1 has them in EDX. */
  public static final long BASELINE = 0x0788_8111;

  /** SSE3, SSSE3, CX16, SSE4.1, SSE4.2, POPCNT and AES, in ECX. RDRAND would make runs differ. */
  private static final long EXTENSIONS = 0x0298_2201;

  /** {@code UC_CPU_X86_WESTMERE}, and its family, model and stepping. */
  private static final int MODEL = 16;

  private static final long SIGNATURE = 0x206c1;

  /** CLFLUSH works on 8 quadwords. */
  private static final long LINE_SIZE = 8 << 8;

  private X64Features() {}

  public static SystemEngine openEngine() {
    SystemEngine engine = SystemEngine.openInUserMode(MODEL);
    engine.onCpuid(() -> answerLeafOne(engine));
    return engine;
  }

  /** Unicorn 2.0 has FPU and MMX but does not report them, so glibc's loader would not start. */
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
