package dev.stowaway.unwinder.frames;

/** Running totals of the work that one kind of operation has done. */
public final class Cost {
  public long calls;
  public long framesWalked;
  public long tableLookups;
  public long wordsRead;
  public long wordsWritten;
  public long threadLocalAccesses;

  /** Questions whether an address is in code or in a section, which search a list of ranges. */
  public long textTests;

  /** Each is also a look-up, though it may follow thousands of instructions. */
  public long codeReadings;

  /** Entries by a fault, for which a native runtime would need a handler. */
  public long traps;
}
