package dev.stowaway.abi.bytes;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table that is decoded when it is first needed, which keeps a program's start short. */
public final class Lazy<T> {
  private final Supplier<T> decoder;
  private @Nullable T value;

  public Lazy(Supplier<T> decoder) {
    this.decoder = decoder;
  }

  public synchronized T get() {
    if (value == null) {
      value = decoder.get();
    }
    return value;
  }
}
