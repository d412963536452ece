package dev.stowaway.simulator.monitor;

/** One exception object, from its first throw. The allocator may give its address to another. */
final class Life {
  /** Its place among the run's exceptions, from 1. */
  final int number;

  final long address;

  /** Mangled; empty unless it is a C++ exception. */
  final String type;

  final boolean cxx;
  final int thread;

  /** How many cleanups and handlers are running for it. */
  int uses;

  /** Whether an exception_ptr or an abandoned record may keep it alive, unseen by the monitor. */
  boolean shared;

  boolean destroyed;

  Life(int number, long address, String type, boolean cxx, int thread) {
    this.number = number;
    this.address = address;
    this.type = type;
    this.cxx = cxx;
    this.thread = thread;
  }
}
