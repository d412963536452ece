package dev.stowaway.simulator.observe;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A cleanup or a handler of some frame, by the rules of the language. It begins when its exception
 * sets out for that frame.
 */
public final class Activation {
  final ThrownException exception;
  final GuestFrame frame;

  /** What was active on the same stack when this began. */
  final StackState outer;

  /** Orders it among the run's activations and calls. */
  final long sequence;

  /** What the runtime calls the exception in landing pads; 0 until it has said. */
  long handle;

  /** What the frame's slot holds, without a signature. A runtime may have borrowed it. */
  long slotValue;

  /** Names its frame in {@link ActiveFrames}. */
  long key;

  /** The thread on which it became active. */
  int thread;

  /** What its handler must receive, where the tables say. */
  OptionalLong caughtAs = OptionalLong.empty();

  boolean landed;
  boolean caught;

  /** Whether its exception may have been caught by {@code std::terminate} instead of landing. */
  boolean mayTerminate;

  /** It has ended, or its frame is gone. */
  boolean over;

  /** What the guest wrote to the block of {@code __cxa_get_globals} while this was the newest. */
  @Nullable Written written;

  private @Nullable Activation older;

  Activation(ThrownException exception, GuestFrame frame, StackState outer, long sequence) {
    older = outer.newest();
    this.exception = exception;
    this.frame = frame;
    this.outer = outer;
    this.sequence = sequence;
  }

  /** The next one on its stack that is not over. Those that are get passed only once. */
  @Nullable Activation older() {
    while (older != null && older.over) {
      older = older.older;
    }
    return older;
  }

  public ThrownException exception() {
    return exception;
  }

  public GuestFrame frame() {
    return frame;
  }

  public boolean isCaught() {
    return caught;
  }
}
