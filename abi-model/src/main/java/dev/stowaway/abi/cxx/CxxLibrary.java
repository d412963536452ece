package dev.stowaway.abi.cxx;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.rtti.TypeIdentity;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A C++ runtime library, and the ways in which it differs from the other. */
public enum CxxLibrary {
  LIBSTDCXX,
  LIBCXXABI;

  /** The library that an object holds, which must define C++'s personality routine. */
  public static CxxLibrary in(LoadedObject object) {
    return object.symbol("__cxa_terminate_handler").isPresent() ? LIBCXXABI : LIBSTDCXX;
  }

  /**
   * The library of the runtime at an address. Where that object only imports a runtime, it is the
   * one to which the dynamic linker binds a process: the first that was loaded.
   */
  public static CxxLibrary at(CodeMap code, long address) {
    return Stream.concat(code.objectAt(address).stream(), code.objects().stream())
        .filter(AbiFunction.CXX_PERSONALITY::isDefinedIn)
        .findFirst()
        .map(CxxLibrary::in)
        .orElse(LIBSTDCXX);
  }

  /** The library whose exceptions have a class; null for a foreign class. */
  public static @Nullable CxxLibrary ofClass(Isa isa, long exceptionClass) {
    if (exceptionClass == LIBSTDCXX.layout(isa).exceptionClass()) {
      return LIBSTDCXX;
    }
    boolean itanium = isa.exceptionAbi() == ExceptionAbi.ITANIUM;
    return itanium && exceptionClass == LIBCXXABI.layout(isa).exceptionClass() ? LIBCXXABI : null;
  }

  public HeaderLayout layout(Isa isa) {
    boolean itanium = isa.exceptionAbi() == ExceptionAbi.ITANIUM;
    if (this == LIBSTDCXX) {
      return itanium ? HeaderLayout.LIBSTDCXX_64 : HeaderLayout.LIBSTDCXX_EHABI;
    } else if (itanium) {
      return HeaderLayout.LIBCXXABI_64;
    }
    throw new StowawayException(
        "libc++abi is not supported on %s; link with libstdc++, or use --scheme stock"
            .formatted(isa));
  }

  public TypeIdentity typeIdentity() {
    return this == LIBSTDCXX ? TypeIdentity.BY_NAME : TypeIdentity.BY_ADDRESS;
  }

  /** Whether an exception may leave an exception object's destructor. */
  public boolean destructorMayThrow() {
    return this == LIBSTDCXX;
  }

  /**
   * Whether a call that the exception table does not list terminates at once, rather than after the
   * cleanups of the frames below it.
   */
  public boolean terminatesInSearch() {
    return this == LIBCXXABI;
  }

  /**
   * Whether every termination with a current exception runs the handler that was installed at its
   * throw. libstdc++ does so only where the personality routine terminates.
   */
  public boolean alwaysTerminatesAsAtThrow() {
    return this == LIBCXXABI;
  }
}
