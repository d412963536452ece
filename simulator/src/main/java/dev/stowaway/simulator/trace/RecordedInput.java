package dev.stowaway.simulator.trace;

import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** The standard input of a recorded run. */
final class RecordedInput extends InputStream {
  private final TraceReader trace;
  private ByteArrayInputStream piece = new ByteArrayInputStream(new byte[0]);

  RecordedInput(TraceReader trace) {
    this.trace = trace;
  }

  @Override
  public int read() {
    return piece().read();
  }

  @Override
  public int read(byte[] buffer, int offset, int length) {
    return length == 0 ? 0 : piece().read(buffer, offset, length);
  }

  @Override
  public int available() {
    return piece().available();
  }

  private ByteArrayInputStream piece() {
    if (piece.available() == 0) {
      for (Step step = trace.nextStep(); step != null; step = trace.nextStep()) {
        if (step.event() instanceof MachineEvent.Input input && !input.bytes().isEmpty()) {
          piece = new ByteArrayInputStream(input.bytes().getBytes(StandardCharsets.ISO_8859_1));
          break;
        }
      }
    }
    return piece;
  }
}
