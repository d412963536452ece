package dev.stowaway.emulator.x64;

import dev.stowaway.emulator.engine.Engine;
import dev.stowaway.emulator.engine.SystemEngine;
import unicorn.X86Const;

/** Which x86-64 processor the guest has. */
final class X64Features {
  /** FPU, TSC, CX8, CMOV, CLFLUSH, MMX, FXSR, SSE and SSE2, as CPUID leaf 1 has them in EDX. */
  static final long BASELINE = 0x0788_8111;

  /** SSSE3, CX16, SSE4.1, SSE4.2 and AES, in ECX. There is no RDRAND: it could not be repeated. */
  private static final long EXTENSIONS = 0x0218_2200;

  /** {@code UC_CPU_X86_WESTMERE}, and its family, model and stepping. */
  private static final int MODEL = 16;

  private static final long SIGNATURE = 0x206c1;

  /** CLFLUSH works on 8 quadwords. */
  private static final long LINE_SIZE = 8 << 8;

  private X64Features() {}

  static Engine openEngine() {
    SystemEngine engine = new SystemEngine(MODEL);
    engine.onCpuid(() -> answerLeafOne(engine));
    return engine;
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
