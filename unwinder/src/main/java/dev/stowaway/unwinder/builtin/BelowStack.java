package dev.stowaway.unwinder.builtin;

import dev.stowaway.unwinder.scheme.Frame;
import dev.stowaway.unwinder.scheme.Port;
import java.util.function.LongPredicate;

/** In the free space under the frame's stack pointer, where its next calls build their frames. */
final class BelowStack extends StackScheme {
  /** Clear of x86-64's 128-byte red zone, and of what a call to the runtime pushes. */
  private static final int DEPTH = 144;

  /** The largest frame whose record is still found after its epilogue. */
  private static final int POPPED_FRAME_SIZE = 256;

  @Override
  public void stash(Port port, Frame frame, long record) {
    Chain.push(port, frame.stackPointer() - DEPTH, record);
  }

  @Override
  long searchFrame(Port port, Frame frame, LongPredicate wanted, boolean unlink) {
    // On ARM an entry point shares its caller's stack pointer, and a word must be offered once.
    boolean hasFrame = frame.stackPointer() != frame.cfa();
    return hasFrame ? Chain.search(port, frame.stackPointer() - DEPTH, wanted, unlink) : 0;
  }

  /** Only the end of a handler is tail-called. Its frame's size is lost, so it takes a scan. */
  @Override
  long searchPopped(Port port, Frame entry, LongPredicate wanted, boolean unlink) {
    long end = entry.stackPointer() - DEPTH;
    long start = unlink ? end - POPPED_FRAME_SIZE : end;
    long record = 0;
    for (long slot = start; slot < end && record == 0; slot += port.wordSize()) {
      record = Chain.search(port, slot, wanted, true);
    }
    return record;
  }
}
