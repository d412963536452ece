package dev.stowaway.abi.cfi;

import dev.stowaway.abi.bytes.Cursor;
import java.util.Optional;

/** The .eh_frame_hdr section: where .eh_frame is, and its FDEs in order of address. */
public final class EhFrameHeader {
  private static final int VERSION = 1;

  private final long start;
  private final long ehFrame;
  private final PointerEncoding encoding;
  private final long count;
  private final Cursor table;

  public EhFrameHeader(Cursor section) {
    Cursor in = section.copy();
    start = in.position();
    int version = in.u8();
    if (version != VERSION) {
      throw in.malformed("unknown .eh_frame_hdr version " + version);
    }
    PointerEncoding frameEncoding = PointerEncoding.read(in);
    PointerEncoding countEncoding = PointerEncoding.read(in);
    encoding = PointerEncoding.read(in);
    ehFrame = frameEncoding.address(in, 0, start);
    boolean hasTable = !countEncoding.omitted() && !encoding.omitted() && !encoding.variableSize();
    count = hasTable ? countEncoding.number(in) : 0;
    table = in;
    if (count < 0 || (count > 0 && count > in.remaining() / rowSize())) {
      throw in.malformed("the .eh_frame_hdr table is cut short");
    }
  }

  /** The address of .eh_frame. */
  public long ehFrame() {
    return ehFrame;
  }

  boolean searchable() {
    return count > 0;
  }

  /** The address of the FDE for the last function that starts at or before an address. */
  Optional<Long> entryBefore(long address) {
    Optional<Long> found = Optional.empty();
    long low = 0;
    long high = count;
    while (low < high) {
      long middle = (low + high) >>> 1;
      Cursor row = table.at(table.position() + middle * rowSize());
      if (encoding.address(row, 0, start) <= address) {
        found = Optional.of(encoding.address(row, 0, start));
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return found;
  }

  private int rowSize() {
    return 2 * encoding.size(table);
  }
}
