package dev.stowaway.programs.host;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Temporary folders and child processes that are in use. Ctrl-C runs no {@code finally} block, so a
 * shutdown hook closes them, the newest first.
 */
final class ShutdownCleanup {
  /** Makes something that must not outlive the JVM. */
  interface Maker<T> {
    T make() throws IOException;
  }

  private static final Deque<Closeable> OPEN = new ArrayDeque<>();
  private static boolean exiting;

  static {
    try {
      Runtime.getRuntime()
          .addShutdownHook(new Thread(ShutdownCleanup::closeAll, "stowaway-cleanup"));
    } catch (IllegalStateException alreadyExiting) {
      exiting = true;
    }
  }

  private ShutdownCleanup() {}

  /** Makes and registers a resource. Fails once the hook has begun, as other threads still run. */
  static synchronized <T extends Closeable> T track(Maker<T> maker) throws IOException {
    if (exiting) {
      throw new IOException("Java is exiting");
    }
    T made = maker.make();
    OPEN.push(made);
    return made;
  }

  /** Closes a resource under the lock, so that the shutdown hook waits for it to finish. */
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
        // The JVM is exiting and cannot report this. Go on to close the other resources.
      }
    }
  }
}
