package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.abi.memory.MemoryReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A few pieces of a program, and addresses to ask about. As an input it is mostly table, so few
 * mutations are wasted, and any bytes decode to one.
 *
 * <p>The bytes are the ISA, the number of addresses, the addresses, and then each piece after its
 * address and length.
 */
record Excerpt(Isa isa, List<Long> addresses, List<Piece> pieces) implements MemoryReader {
  static final int MAX_ADDRESSES = 15;
  private static final int MAX_SEED_BYTES = 6000;

  /** Reads that are this close share a piece. */
  private static final int GAP = 16;

  record Piece(long address, byte[] bytes) {
    /** A section's bytes, or none if the file lacks it. */
    static Piece of(ElfImage image, String section) {
      return image.section(section).map(image::contents).map(Piece::of).orElse(EMPTY);
    }

    private static Piece of(Cursor in) {
      Piece piece = new Piece(in.position(), new byte[(int) in.remaining()]);
      for (int i = 0; in.hasMore(); i++) {
        piece.bytes[i] = (byte) in.u8();
      }
      return piece;
    }
  }

  static final Piece EMPTY = new Piece(0, new byte[0]);

  static Excerpt decode(byte[] input) {
    Cursor in = Cursor.of("input", Arrays.copyOf(input, Math.max(input.length, 2)), Integer.BYTES);
    Isa isa = Isa.values()[in.u8() % Isa.values().length];
    List<Long> addresses = new ArrayList<>();
    for (int left = in.u8() & MAX_ADDRESSES; left > 0 && in.remaining() >= Integer.BYTES; left--) {
      addresses.add(in.u32());
    }
    List<Piece> pieces = new ArrayList<>();
    while (in.remaining() >= Integer.BYTES + Short.BYTES) {
      long address = in.u32();
      long length = Math.min(in.u16(), in.remaining());
      int start = (int) in.position();
      in.skip(length);
      pieces.add(new Piece(address, Arrays.copyOfRange(input, start, (int) in.position())));
    }
    return new Excerpt(isa, addresses, pieces);
  }

  /** Whole sections, in the order given. */
  static Excerpt ofSections(ElfImage image, List<Long> addresses, String... sections) {
    return new Excerpt(
        image.isa(), addresses, Stream.of(sections).map(name -> Piece.of(image, name)).toList());
  }

  /** The memory that a parser reads. */
  static Excerpt readBy(ElfImage image, List<Long> addresses, Consumer<MemoryReader> parser) {
    MemoryReader whole = image.memory();
    TreeSet<Long> touched = new TreeSet<>();
    parser.accept(
        (address, size) -> {
          LongStream.range(address, address + size).forEach(touched::add);
          return whole.read(address, size);
        });
    List<Piece> pieces = new ArrayList<>();
    while (!touched.isEmpty()) {
      long first = touched.pollFirst();
      long last = first;
      while (!touched.isEmpty() && touched.first() - last <= GAP) {
        last = touched.pollFirst();
      }
      pieces.add(new Piece(first, whole.readBytes(first, (int) (last - first + 1))));
    }
    return new Excerpt(image.isa(), addresses, pieces);
  }

  /** The inputs for those that have something to ask and are small. */
  static List<byte[]> seeds(Stream<Excerpt> excerpts) {
    return excerpts
        .filter(each -> !each.addresses.isEmpty())
        .filter(each -> each.pieces.stream().mapToInt(p -> p.bytes.length).sum() < MAX_SEED_BYTES)
        .map(Excerpt::encode)
        .toList();
  }

  private byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(2 * MAX_SEED_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    out.put((byte) isa.ordinal()).put((byte) addresses.size());
    addresses.forEach(address -> out.putInt(address.intValue()));
    for (Piece piece : pieces) {
      out.putInt((int) piece.address).putShort((short) piece.bytes.length).put(piece.bytes);
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  /** A piece as a section, which is empty if there are too few. */
  Cursor section(int index) {
    Piece piece = index < pieces.size() ? pieces.get(index) : EMPTY;
    return Cursor.of("section " + index, piece.bytes, isa.wordSize()).movedTo(piece.address);
  }

  /** From an address to the end of its piece. */
  Cursor from(long address) {
    for (int i = 0; i < pieces.size(); i++) {
      if (Long.compareUnsigned(address - pieces.get(i).address, pieces.get(i).bytes.length) < 0) {
        return section(i).at(address);
      }
    }
    throw new MemoryFault(address);
  }

  @Override
  public long read(long address, int size) {
    return from(address).unsigned(size);
  }
}
