package dev.stowaway.emulator.x64;

import dev.stowaway.emulator.memory.GuestMemory;
import java.math.BigInteger;
import java.nio.ByteBuffer;

/** A number in the 80-bit format of x87 registers (Intel SDM, volume 1, section 4.2.2). */
record Extended(boolean negative, int biasedExponent, long significand) {
  static final int SIZE = 10;
  static final int BIAS = 0x3fff;
  static final int SPECIAL_EXPONENT = 0x7fff;

  /** The bits after the binary point. The integer bit is explicit. */
  static final int FRACTION_BITS = 63;

  private static final long INTEGER_BIT = 1L << FRACTION_BITS;
  private static final long QUIET_BIT = INTEGER_BIT >>> 1;

  /** The result of an invalid operation. */
  static final Extended INDEFINITE = infinity(true).quiet();

  static Extended of(byte[] bytes) {
    ByteBuffer buffer = GuestMemory.structure(SIZE).put(bytes);
    short top = buffer.getShort(Long.BYTES);
    return new Extended(top < 0, top & SPECIAL_EXPONENT, buffer.getLong(0));
  }

  static Extended zero(boolean negative) {
    return new Extended(negative, 0, 0);
  }

  static Extended infinity(boolean negative) {
    return new Extended(negative, SPECIAL_EXPONENT, INTEGER_BIT);
  }

  byte[] bytes() {
    short top = (short) (biasedExponent | (negative ? Short.MIN_VALUE : 0));
    return GuestMemory.bytesOf(GuestMemory.structure(SIZE).putLong(significand).putShort(top));
  }

  /** Whether it lacks the integer bit that its exponent calls for. */
  boolean isUnsupported() {
    return biasedExponent != 0 && (significand & INTEGER_BIT) == 0;
  }

  boolean isFinite() {
    return biasedExponent != SPECIAL_EXPONENT && !isUnsupported();
  }

  boolean isZero() {
    return biasedExponent == 0 && significand == 0;
  }

  boolean isInfinite() {
    return biasedExponent == SPECIAL_EXPONENT && significand == INTEGER_BIT;
  }

  boolean isNaN() {
    return biasedExponent == SPECIAL_EXPONENT && !isInfinite();
  }

  boolean isSignalling() {
    return isNaN() && (significand & QUIET_BIT) == 0;
  }

  Extended quiet() {
    return new Extended(negative, biasedExponent, significand | QUIET_BIT);
  }

  /** The value of a finite number. */
  Fraction value() {
    byte[] magnitude = ByteBuffer.allocate(Long.BYTES).putLong(significand).array();
    Fraction whole = Fraction.of(new BigInteger(negative ? -1 : 1, magnitude));
    return isZero() ? whole : whole.scale(Math.max(biasedExponent, 1) - BIAS - FRACTION_BITS);
  }
}
