package dev.stowaway.emulator.unicorn;

import dev.stowaway.abi.StowawayException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import unicorn.UnicornConst;
import unicorn.X86Const;

/**
 * Changes two of the x86 core's hidden flags ({@code hflags} in qemu/target/i386/cpu.h), which
 * Unicorn's API does not reach. The privilege level becomes 3, because the core has no {@code
 * sysret} to get there. HF_CS32 is cleared so that the VEX prefix is refused: Unicorn 2.0 would run
 * a 128-bit AVX instruction as the SSE one of the same name, with a wrong result and no error.
 */
final class HiddenFlags {
  /** A value for R15 by which the registers are found in a saved context. */
  static final long MARKER = 0x5707_a3a7_c0de_f1a9L;

  /** From R15 to the flags, past eip, eflags, cc_dst, cc_src, cc_src2, cc_op and df. */
  private static final int DISTANCE = 56;

  /** CS32, SS32, LMA and CS64, which Unicorn sets for 64-bit mode. */
  private static final int HF_LONG_MODE = 0xc030;

  private static final int HF_RING_3 = 3;
  private static final int HF_CS32 = 0x10;
  private static final int GENERAL_PROTECTION = 13;
  private static final int CR4_OSFXSR = 1 << 9;

  /** {@code vpxor %xmm0, %xmm0, %xmm0}, and {@code hlt}, which only ring 0 may run. */
  private static final byte[] TEST_CODE = HexFormat.of().parseHex("c5f9efc0f4");

  private HiddenFlags() {}

  static void enterUserMode(Engine engine) {
    engine.write(X86Const.UC_X86_REG_R15, MARKER);
    long context = engine.saveContext();
    patch(HostMemory.view(context, engine.contextSize));
    engine.restoreContext(context);
    engine.write(X86Const.UC_X86_REG_R15, 0);
    engine.releaseContext(context);
  }

  /** Writes nothing unless the flags are where they should be, with the value they should have. */
  static void patch(ByteBuffer context) {
    for (int at = DISTANCE; at + Integer.BYTES <= context.limit(); at += Long.BYTES) {
      int flags = context.getInt(at);
      if (context.getLong(at - DISTANCE) == MARKER
          && (flags & (HF_LONG_MODE | HF_RING_3)) == HF_LONG_MODE) {
        context.putInt(at, (flags & ~HF_CS32) | HF_RING_3);
        return;
      }
    }
    throw unsupported();
  }

  /**
   * Checks on a spare engine that both flags and {@link FloatStatus} work, and that a non-canonical
   * address faults.
   */
  static void verify(Engine engine) {
    long page = Engine.PAGE_SIZE;
    long host = HostMemory.map(0, Engine.PAGE_SIZE);
    HostMemory.view(host, page).put(TEST_CODE).put(FloatStatus.TEST_CODE);
    FloatStatus status = new FloatStatus(engine);
    engine.write(X86Const.UC_X86_REG_CR4, engine.read(X86Const.UC_X86_REG_CR4) | CR4_OSFXSR);
    engine.map(page, page, UnicornConst.UC_PROT_ALL, host);
    engine.run(page + TEST_CODE.length, FloatStatus.TEST_INSTRUCTIONS);
    boolean recordsFlags = status.raised().equals(FloatStatus.TEST_RESULT);
    boolean keepsTopBits = engine.run(page | 1L << 53, 1) == Engine.Exit.BAD_FETCH;
    boolean refusesAvx = engine.run(page, 1) == Engine.Exit.INVALID_INSTRUCTION;
    boolean inRing3 =
        engine.run(page + TEST_CODE.length - 1, 1) == Engine.Exit.INTERRUPT
            && engine.detail() == GENERAL_PROTECTION;
    engine.unmap(page, page);
    HostMemory.munmap(host, page);
    if (!keepsTopBits || !refusesAvx || !inRing3 || !recordsFlags) {
      throw unsupported();
    }
  }

  static StowawayException unsupported() {
    return new StowawayException(
        "this build of Unicorn is not supported; install Unicorn 2.0 or 2.1");
  }
}
