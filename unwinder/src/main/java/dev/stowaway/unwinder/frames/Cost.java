package dev.stowaway.unwinder.frames;

/** Running totals of the work that one kind of operation has done. */
public final class Cost {
  public long calls;
  public long framesWalked;
  public long tableLookups;
  public long wordsRead;
  public long wordsWritten;
  public long threadLocalAccesses;
}
