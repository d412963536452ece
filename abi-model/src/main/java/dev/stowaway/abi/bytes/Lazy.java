package dev.stowaway.abi.bytes;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table that is decoded when it is first needed, which keeps a program's start short. */
public final class Lazy<T> {
  private final Supplier<T> decoder;
  private volatile @Nullable T value;

  public Lazy(Supplier<T> decoder) {
    this.decoder = decoder;
  }

  public T get() {
    T known = value;
    return known != null ? known : decode();
  }

  private synchronized T decode() {
    T decoded = value;
    if (decoded == null) {
      decoded = decoder.get();
      value = decoded;
    }
    return decoded;
  }
}
