package dev.stowaway.abi.cxx;

import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.rtti.TypeIdentity;

/**
 * A C++ runtime library, and the ways in which it differs from the other.
 *
 * @param destructorMayThrow whether an exception may leave an exception object's destructor
 * @param terminatesInSearch whether a call that the exception table does not list terminates at
 *     once, rather than after the cleanups of the frames below it
 */
public record CxxLibrary(
    String name,
    HeaderLayout layout,
    TypeIdentity typeIdentity,
    boolean destructorMayThrow,
    boolean terminatesInSearch) {

  /** The personality routine of C++, which only a C++ runtime library defines. */
  public static final String PERSONALITY = "__gxx_personality_v0";

  /** The personality routine of C code that is compiled with {@code -fexceptions}. */
  public static final String C_PERSONALITY = "__gcc_personality_v0";

  public static final CxxLibrary LIBSTDCXX =
      new CxxLibrary("libstdc++", HeaderLayout.LIBSTDCXX_64, TypeIdentity.BY_NAME, true, false);

  public static final CxxLibrary LIBCXXABI =
      new CxxLibrary("libc++abi", HeaderLayout.LIBCXXABI_64, TypeIdentity.BY_ADDRESS, false, true);

  /** The library that an object with a {@link #PERSONALITY} holds. */
  public static CxxLibrary in(LoadedObject object) {
    return object.symbol("__cxa_terminate_handler").isPresent() ? LIBCXXABI : LIBSTDCXX;
  }

  /** The library to which the dynamic linker binds a process: the first that was loaded. */
  public static CxxLibrary of(CodeMap code) {
    return code.objects().stream()
        .filter(object -> object.symbol(PERSONALITY).isPresent())
        .findFirst()
        .map(CxxLibrary::in)
        .orElse(LIBSTDCXX);
  }
}
