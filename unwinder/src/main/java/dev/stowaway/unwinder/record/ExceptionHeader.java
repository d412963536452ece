package dev.stowaway.unwinder.record;

import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout;
import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.unwinder.personality.Personality;
import org.jspecify.annotations.Nullable;

/**
 * An exception in guest memory, by the address of its unwind header.
 *
 * @param library the C++ library that made it; null if it is foreign, and so has nothing before or
 *     after its unwind header
 */
public record ExceptionHeader(MeteredPort port, @Nullable CxxLibrary library, long address) {
  static ExceptionHeader at(MeteredPort port, long address) {
    long exceptionClass = port.load(address, Long.BYTES);
    return new ExceptionHeader(port, CxxLibrary.ofClass(port.isa(), exceptionClass), address);
  }

  public static ExceptionHeader ofObject(MeteredPort port, CxxLibrary library, long object) {
    return new ExceptionHeader(
        port, library, object - library.layout(port.isa()).offset(Part.OBJECT));
  }

  /** Fills in a freshly allocated header, whose one reference belongs to the throw's record. */
  public void initialize(long type, long destructor) {
    port.store(address, Long.BYTES, layout().exceptionClass());
    set(Part.TYPE, type);
    set(Part.DESTRUCTOR, destructor);
    port.store(addressOf(Part.REFERENCE_COUNT), layout().referenceCountSize(), 1);
  }

  public boolean isCxx() {
    return library != null;
  }

  public long exceptionClass() {
    return port.load(address, Long.BYTES);
  }

  /** Its type, in the terms of {@link Personality}. */
  public long thrownType() {
    if (isCxx()) {
      return get(Part.TYPE);
    }
    return get(Part.STOP_FUNCTION) == 0 ? Personality.FOREIGN : Personality.FORCED;
  }

  public long addressOf(Part part) {
    return address + layout().offset(part);
  }

  public long get(Part part) {
    return port.load(addressOf(part));
  }

  public void set(Part part, long value) {
    port.store(addressOf(part), value);
  }

  /** Changes the count that records share with exception_ptr, and returns the new one. */
  public long addReferences(int amount) {
    return port.add(addressOf(Part.REFERENCE_COUNT), layout().referenceCountSize(), amount);
  }

  /** The library's link between caught exceptions, which records do not need. */
  long spareWord() {
    return isCxx() ? addressOf(Part.NEXT_EXCEPTION) : 0;
  }

  /** The unwind header itself is the same in both libraries. */
  private HeaderLayout layout() {
    return (library == null ? CxxLibrary.LIBSTDCXX : library).layout(port.isa());
  }
}
