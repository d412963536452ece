package dev.stowaway.support.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import org.jspecify.annotations.Nullable;

/**
 * Tells EPIPE from other failures to write. Java gives no errno, only the C library's text for it
 * in the user's language, so a pipe is broken on purpose to learn that text.
 */
public final class ClosedPipe {
  private ClosedPipe() {}

  public static boolean isCauseOf(@Nullable Throwable failure) {
    if (failure instanceof IOException) {
      return wording().equals(failure.getMessage());
    }
    return failure != null && isCauseOf(failure.getCause());
  }

  private static String wording() {
    try {
      Pipe pipe = Pipe.open();
      pipe.source().close();
      try (Pipe.SinkChannel sink = pipe.sink()) {
        sink.write(ByteBuffer.allocate(1));
      }
      throw new IllegalStateException("a pipe with no reader took a byte");
    } catch (IOException broken) {
      return String.valueOf(broken.getMessage());
    }
  }
}
