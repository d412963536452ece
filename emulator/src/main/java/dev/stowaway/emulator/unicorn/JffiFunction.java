package dev.stowaway.emulator.unicorn;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Closure;
import com.kenai.jffi.ClosureManager;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Type;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;

/**
 * A C function that is called at every stop of the CPU. jffi calls it in a tenth of JNA's time.
 * Arguments are integers in registers, so a function that takes fewer ignores the rest.
 */
record JffiFunction(long address) {
  /** Loads jffi at the first call, which a short run on an ARM core never makes. */
  private static final class Jffi {
    static {
      NativeLibraries.prepareJffi();
    }

    static final Invoker INVOKER = Invoker.getInstance();
    static final CallContext FIVE_LONGS =
        new CallContext(
            Type.SINT64,
            new Type[] {Type.SINT64, Type.SINT64, Type.SINT64, Type.SINT64, Type.SINT64},
            CallingConvention.DEFAULT,
            /* saveErrno= */ false);
  }

  static JffiFunction in(NativeLibrary library, String name) {
    return new JffiFunction(Pointer.nativeValue(library.getFunction(name)));
  }

  /** A C function that calls Java, with up to five integers. It must be disposed of. */
  static Closure.Handle callback(Closure closure) {
    return ClosureManager.getInstance().newClosure(closure, Jffi.FIVE_LONGS);
  }

  long call(long first, long second, long third, long fourth, long fifth) {
    return Jffi.INVOKER.invokeL5NoErrno(
        Jffi.FIVE_LONGS, address, first, second, third, fourth, fifth);
  }
}
