package dev.stowaway.abi.cxx;

/**
 * Where a C++ library keeps the fields of an exception (Itanium C++ ABI, exception handling,
 * sections 1.2 and 2.2.1). All offsets are from the unwind header, whose first 8 bytes are the
 * exception's class.
 *
 * @param exceptionClass the class of this library's own exceptions
 * @param allocation the start of the allocated block
 * @param cxaException the start of {@code __cxa_exception}, at which the per-thread state points
 * @param cleanup the function that deletes a foreign exception
 * @param stopFunction the unwinder's private word for the stop function of a forced unwind
 * @param stopArgument its private word for that function's argument
 * @param object the thrown object
 */
public record HeaderLayout(
    long exceptionClass,
    int allocation,
    int cxaException,
    int referenceCount,
    int referenceCountSize,
    int type,
    int destructor,
    int nextException,
    int adjustedPointer,
    int cleanup,
    int stopFunction,
    int stopArgument,
    int object) {

  private static final long GNUCCXX = 0x474e5543432b2b00L;
  private static final long CLNGCXX = 0x434c4e47432b2b00L;

  static final HeaderLayout LIBSTDCXX_64 =
      new HeaderLayout(GNUCCXX, -96, -80, -96, 4, -80, -72, -48, -8, 8, 16, 24, 32);

  static final HeaderLayout LIBCXXABI_64 =
      new HeaderLayout(CLNGCXX, -96, -96, -88, 8, -80, -72, -48, -8, 8, 16, 24, 32);

  /** The unwind header is EHABI's control block of 88 bytes, whose class is text, not a number. */
  static final HeaderLayout LIBSTDCXX_EHABI =
      new HeaderLayout(
          Long.reverseBytes(GNUCCXX), -40, -32, -40, 4, -32, -28, -16, 36, 8, 12, 24, 88);
}
