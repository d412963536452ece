package dev.stowaway.programs;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Temporary folders and child processes that are in use. Ctrl-C runs no {@code finally} block, so a
 * shutdown hook closes them, the newest first.
 */
final class Leftovers {
  /** Makes something that must not outlive the JVM. */
  interface Maker<T> {
    T make() throws IOException;
  }

  private static final Deque<Closeable> OPEN = new ArrayDeque<>();
  private static boolean exiting;

  static {
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(Leftovers::closeAll, "stowaway-cleanup"));
    } catch (IllegalStateException alreadyExiting) {
      exiting = true;
    }
  }

  private Leftovers() {}

  /** Other threads run on while the hook does, so none may make anything once it has begun. */
  static synchronized <T extends Closeable> T track(Maker<T> maker) throws IOException {
    if (exiting) {
      throw new IOException("Java is exiting");
    }
    T made = maker.make();
    OPEN.push(made);
    return made;
  }

  /** Does the work of closing something, which the hook then waits for. */
  static synchronized void close(Closeable tracked, Closeable work) throws IOException {
    OPEN.remove(tracked);
    work.close();
  }

  private static synchronized void closeAll() {
    exiting = true;
    while (!OPEN.isEmpty()) {
      try {
        OPEN.pop().close();
      } catch (IOException e) {
        // Nobody is left to tell, and the others may still be closed.
      }
    }
  }
}
