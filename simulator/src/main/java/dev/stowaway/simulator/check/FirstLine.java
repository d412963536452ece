package dev.stowaway.simulator.check;

import dev.stowaway.support.text.Text;
import java.io.OutputStream;
import java.util.Optional;

/** Keeps the start of the first line that is written to it, and drops the rest. */
final class FirstLine extends OutputStream {
  private static final int MAX_BYTES = 200;

  private final StringBuilder bytes = new StringBuilder();
  private boolean complete;

  @Override
  public void write(int value) {
    if (value == '\n' || bytes.length() == MAX_BYTES) {
      complete = !bytes.isEmpty();
    } else if (!complete) {
      bytes.append((char) (value & 0xff));
    }
  }

  @Override
  public void write(byte[] data, int offset, int length) {
    for (int i = 0; i < length && !complete; i++) {
      write(data[offset + i]);
    }
  }

  Optional<String> quoted() {
    return bytes.isEmpty()
        ? Optional.empty()
        : Optional.of("\"" + Text.safe(Text.decode(bytes.toString())) + "\"");
  }
}
