package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.LoadedObject;

/**
 * libstdc++'s array helpers turn their caught exception back into an uncaught one while they
 * destroy elements, by inlined writes to the per-thread block (uncatch_exception, in vec.cc).
 */
public final class ArrayHelpers {
  private ArrayHelpers() {}

  /**
   * Whether a call of {@code __cxa_get_globals} comes from one. Every other caller in that library
   * is intercepted, so one without a symbol is such a helper too.
   */
  public static boolean uncatchesAt(CodeMap code, long site) {
    return code.symbolAt(site)
        .map(each -> each.name().startsWith("__cxa_vec_") || each.name().contains("17uncatch_"))
        .orElseGet(() -> code.objectAt(site).filter(ArrayHelpers::isLibstdcxx).isPresent());
  }

  private static boolean isLibstdcxx(LoadedObject object) {
    return object.symbol(CxxLibrary.PERSONALITY).isPresent()
        && CxxLibrary.in(object).equals(CxxLibrary.LIBSTDCXX);
  }
}
