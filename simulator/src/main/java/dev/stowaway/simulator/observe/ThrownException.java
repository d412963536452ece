package dev.stowaway.simulator.observe;

import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.traces.names.Names;
import dev.stowaway.unwinder.personality.Personality;
import org.jspecify.annotations.Nullable;

/** One exception object, from its making. The allocator may give its address to another. */
public final class ThrownException {
  /** Its place among the run's exceptions, from 1. */
  final int number;

  /** Its unwind header, where the libraries have it. */
  final long address;

  /** 0 unless it is a C++ exception. */
  final long object;

  /** In the terms of {@link Personality}. */
  final long type;

  final String typeName;
  final @Nullable CxxLibrary library;
  final ExecutionContext thrower;
  long destructor;

  /** How many cleanups and handlers are running for it, or are about to. */
  int uses;

  /** Whether an exception_ptr or an abandoned handler may keep it alive, unseen by the observer. */
  boolean shared;

  boolean destroyed;

  ThrownException(
      int number,
      long address,
      long object,
      long type,
      String typeName,
      @Nullable CxxLibrary library,
      ExecutionContext thrower) {
    this.number = number;
    this.address = address;
    this.object = object;
    this.type = type;
    this.typeName = typeName;
    this.library = library;
    this.thrower = thrower;
  }

  public long address() {
    return address;
  }

  public boolean isCxx() {
    return library != null;
  }

  public boolean isInUse() {
    return uses > 0;
  }

  /** As in "exception 2 (int, thrown on thread 1)". */
  public String describe() {
    return "exception %d (%s, thrown on %s)"
        .formatted(number, isCxx() ? Names.type(typeName) : "foreign", thrower.describe());
  }
}
