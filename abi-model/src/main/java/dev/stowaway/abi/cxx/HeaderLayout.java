package dev.stowaway.abi.cxx;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/**
 * Where a C++ library keeps the fields of an exception (Itanium C++ ABI, exception handling,
 * sections 1.2 and 2.2.1). All offsets are from the unwind header, whose first 8 bytes are the
 * exception's class.
 *
 * @param exceptionClass the class of this library's own exceptions
 * @param referenceCountSize in bytes
 */
public record HeaderLayout(
    long exceptionClass, int referenceCountSize, Map<Part, Integer> offsets) {
  /** The fields that a runtime uses. */
  public enum Part {
    /** The start of the allocated block. */
    ALLOCATION,
    /** The start of {@code __cxa_exception}, at which the per-thread state points. */
    CXA_EXCEPTION,
    REFERENCE_COUNT,
    TYPE,
    DESTRUCTOR,
    UNEXPECTED_HANDLER,
    TERMINATE_HANDLER,
    NEXT_EXCEPTION,
    ADJUSTED_POINTER,
    /** The function that deletes the exception, in the runtime that made it. */
    CLEANUP,
    /** The unwinder's private word for the stop function of a forced unwind. */
    STOP_FUNCTION,
    /** Its private word for that function's argument. */
    STOP_ARGUMENT,
    /** Only under EHABI: where a personality routine notes the frame of the handler. */
    BARRIER_STACK_POINTER,
    /** The thrown object. */
    OBJECT
  }

  private static final long GNUCCXX = 0x474e5543432b2b00L;
  private static final long CLNGCXX = 0x434c4e47432b2b00L;

  static final HeaderLayout LIBSTDCXX_64 =
      new HeaderLayout(
          GNUCCXX,
          Integer.BYTES,
          Map.ofEntries(
              Map.entry(Part.ALLOCATION, -96),
              Map.entry(Part.REFERENCE_COUNT, -96),
              Map.entry(Part.CXA_EXCEPTION, -80),
              Map.entry(Part.TYPE, -80),
              Map.entry(Part.DESTRUCTOR, -72),
              Map.entry(Part.UNEXPECTED_HANDLER, -64),
              Map.entry(Part.TERMINATE_HANDLER, -56),
              Map.entry(Part.NEXT_EXCEPTION, -48),
              Map.entry(Part.ADJUSTED_POINTER, -8),
              Map.entry(Part.CLEANUP, 8),
              Map.entry(Part.STOP_FUNCTION, 16),
              Map.entry(Part.STOP_ARGUMENT, 24),
              Map.entry(Part.OBJECT, 32)));

  /** It has the reference count inside {@code __cxa_exception}, after a word of padding. */
  static final HeaderLayout LIBCXXABI_64 =
      new HeaderLayout(
          CLNGCXX,
          Long.BYTES,
          LIBSTDCXX_64.moving(Map.of(Part.CXA_EXCEPTION, -96, Part.REFERENCE_COUNT, -88)));

  /** The unwind header is EHABI's control block of 88 bytes, whose class is text, not a number. */
  static final HeaderLayout LIBSTDCXX_EHABI =
      new HeaderLayout(
          Long.reverseBytes(GNUCCXX),
          Integer.BYTES,
          Map.ofEntries(
              Map.entry(Part.ALLOCATION, -40),
              Map.entry(Part.REFERENCE_COUNT, -40),
              Map.entry(Part.CXA_EXCEPTION, -32),
              Map.entry(Part.TYPE, -32),
              Map.entry(Part.DESTRUCTOR, -28),
              Map.entry(Part.UNEXPECTED_HANDLER, -24),
              Map.entry(Part.TERMINATE_HANDLER, -20),
              Map.entry(Part.NEXT_EXCEPTION, -16),
              Map.entry(Part.CLEANUP, 8),
              Map.entry(Part.STOP_FUNCTION, 12),
              Map.entry(Part.STOP_ARGUMENT, 24),
              Map.entry(Part.BARRIER_STACK_POINTER, 32),
              Map.entry(Part.ADJUSTED_POINTER, 36),
              Map.entry(Part.OBJECT, 88)));

  public HeaderLayout {
    offsets = new EnumMap<>(offsets);
  }

  public int offset(Part part) {
    return Objects.requireNonNull(offsets.get(part), "this layout lacks the part");
  }

  private Map<Part, Integer> moving(Map<Part, Integer> moved) {
    Map<Part, Integer> all = new EnumMap<>(offsets);
    all.putAll(moved);
    return all;
  }
}
