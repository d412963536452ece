package dev.stowaway.abi.cxx;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.rtti.TypeIdentity;
import java.util.Map;

/**
 * A C++ runtime library, and the ways in which it differs from the other.
 *
 * @param destructorMayThrow whether an exception may leave an exception object's destructor
 * @param terminatesInSearch whether a call that the exception table does not list terminates at
 *     once, rather than after the cleanups of the frames below it
 */
public record CxxLibrary(
    String name,
    Map<ExceptionAbi, HeaderLayout> layouts,
    TypeIdentity typeIdentity,
    boolean destructorMayThrow,
    boolean terminatesInSearch) {

  /** The personality routine of C++, which only a C++ runtime library defines. */
  public static final String PERSONALITY = "__gxx_personality_v0";

  /** The personality routine of C code that is compiled with {@code -fexceptions}. */
  public static final String C_PERSONALITY = "__gcc_personality_v0";

  public static final CxxLibrary LIBSTDCXX =
      new CxxLibrary(
          "libstdc++",
          Map.of(
              ExceptionAbi.ITANIUM,
              HeaderLayout.LIBSTDCXX_64,
              ExceptionAbi.EHABI,
              HeaderLayout.LIBSTDCXX_EHABI),
          TypeIdentity.BY_NAME,
          true,
          false);

  public static final CxxLibrary LIBCXXABI =
      new CxxLibrary(
          "libc++abi",
          Map.of(ExceptionAbi.ITANIUM, HeaderLayout.LIBCXXABI_64),
          TypeIdentity.BY_ADDRESS,
          false,
          true);

  public HeaderLayout layout(Isa isa) {
    HeaderLayout layout = layouts.get(isa.exceptionAbi());
    if (layout == null) {
      throw new StowawayException(
          "%s is not supported on %s; link with libstdc++, or use --scheme stock"
              .formatted(name, isa));
    }
    return layout;
  }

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
