package dev.stowaway.emulator.unicorn;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import unicorn.X86Const;

/**
 * The x86 core's two {@code float_status} structures (qemu/target/i386/cpu.h), which Unicorn's API
 * does not reach. Its arithmetic records exceptions only there, and never in MXCSR or the x87
 * status word. Flags are numbered as in those registers.
 */
public final class FloatStatus {
  /** All flags but DE, for a denormal operand, which the arithmetic does not record. */
  public static final int FLAGS = 0x3d;

  /** A value for MXCSR by which the structures are found in a saved context. */
  private static final int MARKER = 0x5707_1f80;

  // From each structure to MXCSR. Between them lie ft0 and mmx_status.
  private static final int SSE_DISTANCE = 8;
  private static final int X87_DISTANCE = 40;

  // Offsets in a structure.
  private static final int EXCEPTION_FLAGS = 2;
  private static final int FLUSH_TO_ZERO = 4;

  /** A result that was flushed to zero, which counts as an inexact underflow. */
  private static final int OUTPUT_DENORMAL = 0x80;

  private static final int INEXACT_UNDERFLOW = 0x30;

  /** {@code divsd %xmm0, %xmm0} of zeros, then {@code fld1; fldz; fdivrp}, which is 1 / 0. */
  static final byte[] TEST_CODE = HexFormat.of().parseHex("f20f5ec0d9e8d9eedef9");

  static final int TEST_INSTRUCTIONS = 4;
  static final Raised TEST_RESULT = new Raised(1, 4);

  /** The exceptions that each unit has raised. */
  public record Raised(int sse, int x87) {}

  private final Engine engine;
  private final long context;
  private final ByteBuffer bytes;
  private final int mxcsr;

  /** Must be made before the engine has computed anything. */
  public FloatStatus(Engine engine) {
    this.engine = engine;
    long original = engine.read(X86Const.UC_X86_REG_MXCSR);
    engine.write(X86Const.UC_X86_REG_MXCSR, MARKER);
    context = engine.saveContext();
    engine.keepContext(context);
    engine.write(X86Const.UC_X86_REG_MXCSR, original);
    bytes = HostMemory.view(context, engine.contextSize);
    int at = X87_DISTANCE;
    while (bytes.getInt(at) != MARKER) {
      at += Integer.BYTES;
      if (at + Integer.BYTES > bytes.limit()) {
        throw HiddenFlags.unsupported();
      }
    }
    mxcsr = at;
  }

  public Raised raised() {
    Engine.require(LibUnicorn.uc_context_save(engine.uc, context));
    return new Raised(flagsAt(mxcsr - SSE_DISTANCE), flagsAt(mxcsr - X87_DISTANCE));
  }

  /** Also sets flushing to zero, which Unicorn applies to the x87 unit instead of SSE. */
  public void set(Raised raised, boolean flushToZero) {
    Engine.require(LibUnicorn.uc_context_save(engine.uc, context));
    put(mxcsr - SSE_DISTANCE, raised.sse, flushToZero);
    put(mxcsr - X87_DISTANCE, raised.x87, false);
    engine.restoreContext(context);
  }

  private int flagsAt(int structure) {
    int flags = bytes.get(structure + EXCEPTION_FLAGS);
    return (flags & FLAGS) | ((flags & OUTPUT_DENORMAL) != 0 ? INEXACT_UNDERFLOW : 0);
  }

  private void put(int structure, int flags, boolean flushToZero) {
    bytes.put(structure + EXCEPTION_FLAGS, (byte) (flags & FLAGS));
    bytes.put(structure + FLUSH_TO_ZERO, (byte) (flushToZero ? 1 : 0));
  }
}
