package dev.stowaway.simulator.debug;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;

/** Splits what gdb sends into packets (its manual, "Remote Protocol", "Overview"). */
public final class PacketReader {
  /** The most bytes in a packet, which gdb is told. */
  public static final int MAX_SIZE = 1 << 17;

  private static final int INTERRUPT = 3;

  private final InputStream in;
  private final Runnable onInterrupt;

  /** The action is run for each Ctrl-C. */
  public PacketReader(InputStream in, Runnable onInterrupt) {
    this.in = new BufferedInputStream(in);
    this.onInterrupt = onInterrupt;
  }

  /**
   * Waits for the next packet.
   *
   * @throws StowawayException if it is malformed, or the stream ends
   */
  public Request next() throws IOException {
    // A pipe or a socket loses nothing, so a request to send again means only that gdb is waiting.
    for (int first = nextByte(); first != '$'; first = nextByte()) {
      if (first == INTERRUPT) {
        onInterrupt.run();
      } else if (first != '+' && first != '-') {
        throw Request.malformed("the byte 0x%02x outside a packet".formatted(first));
      }
    }
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    for (int next = nextByte(); next != '#'; next = nextByte()) {
      if (data.size() == MAX_SIZE) {
        throw Request.malformed("a packet of more than " + MAX_SIZE + " bytes");
      }
      data.write(next);
    }
    String text = data.toString(ISO_8859_1);
    String checksum = Character.toString(nextByte()) + Character.toString(nextByte());
    if (!checksum.equalsIgnoreCase(checksum(text))) {
      throw Request.malformed("a packet with a wrong checksum");
    }
    return Request.parse(text);
  }

  /** The packet that carries some text, which has one character for each byte. */
  public static String frame(String text) {
    return "$" + text + "#" + checksum(text);
  }

  private static String checksum(String text) {
    return HexFormat.of().toHexDigits((byte) text.chars().sum());
  }

  private int nextByte() throws IOException {
    int next = in.read();
    if (next < 0) {
      throw Connection.dropped();
    }
    return next;
  }
}
