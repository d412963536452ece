package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.cxx.HeaderLayout;
import dev.stowaway.unwinder.frames.Personality;

/** An exception in guest memory, by the address of its unwind header. */
record ExceptionHeader(MeteredPort port, HeaderLayout layout, long address) {
  static ExceptionHeader ofObject(MeteredPort port, HeaderLayout layout, long object) {
    return new ExceptionHeader(port, layout, object - layout.object());
  }

  /** Fills in a freshly allocated header, whose one reference belongs to the throw's record. */
  void initialize(long type, long destructor) {
    port.store(address, Long.BYTES, layout.exceptionClass());
    port.store(address + layout.type(), type);
    port.store(address + layout.destructor(), destructor);
    port.store(address + layout.referenceCount(), layout.referenceCountSize(), 1);
  }

  long exceptionClass() {
    return port.load(address, Long.BYTES);
  }

  /** Otherwise it is foreign, and has nothing before or after its unwind header. */
  boolean isCxx() {
    return exceptionClass() == layout.exceptionClass();
  }

  /** Its type, in the terms of {@link Personality}. */
  long thrownType() {
    if (isCxx()) {
      return type();
    }
    return stopFunction() == 0 ? Personality.FOREIGN : Personality.FORCED;
  }

  long type() {
    return port.load(address + layout.type());
  }

  long object() {
    return address + layout.object();
  }

  long destructor() {
    return port.load(address + layout.destructor());
  }

  /** Changes the count that records share with exception_ptr, and returns the new one. */
  long addReferences(int amount) {
    return port.add(address + layout.referenceCount(), layout.referenceCountSize(), amount);
  }

  long adjustedPointer() {
    return port.load(address + layout.adjustedPointer());
  }

  void setAdjustedPointer(long pointer) {
    port.store(address + layout.adjustedPointer(), pointer);
  }

  /** The library's link between caught exceptions, for which records leave no use. */
  long spareWord() {
    return isCxx() ? address + layout.nextException() : 0;
  }

  long cleanupFunction() {
    return port.load(address + layout.cleanup());
  }

  long stopFunction() {
    return port.load(address + layout.stopFunction());
  }

  long stopArgument() {
    return port.load(address + layout.stopArgument());
  }

  /** Makes its flights forced ones, or with a function of 0 ordinary ones. */
  void setStop(long function, long argument) {
    port.store(address + layout.stopFunction(), function);
    port.store(address + layout.stopArgument(), argument);
  }
}
