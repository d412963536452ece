package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.cfi.EhFrame;
import dev.stowaway.abi.cfi.EhFrameHeader;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.isa.Isa;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * .eh_frame, with and without its header, and DWARF expressions. Few bytes of a section are
 * expressions, so a third piece is one on its own.
 */
final class CfiTarget implements FuzzTarget {
  private static final long BIAS = 0x1000;
  private static final int FUNCTION = 0x400;

  /** The CFA of x86-64's PLT, and of a function that realigns its stack. */
  private static final List<String> EXPRESSIONS = List.of("770880003f1a3b2a332422", "767806");

  /** Version 1, no augmentation, factors of 1 and -8, and the return address in column 16. */
  private static final String CIE = "09000000" + "00000000" + "0100017810";

  private static final byte DEF_CFA_EXPRESSION = 0x0f;
  private static final int MAX_ONE_BYTE_LENGTH = 127;

  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    Stream<Excerpt> sections =
        programs.stream()
            .filter(image -> image.isa().exceptionAbi() == ExceptionAbi.ITANIUM)
            .map(image -> Excerpt.ofSections(image, starts(image), ".eh_frame", ".eh_frame_hdr"));
    Stream<Excerpt> expressions =
        Stream.of(Isa.values())
            .flatMap(isa -> EXPRESSIONS.stream().map(hex -> expression(isa, hex)));
    return Excerpt.seeds(Stream.concat(sections, expressions));
  }

  private static Excerpt expression(Isa isa, String hex) {
    Excerpt.Piece bytes = new Excerpt.Piece(0, HexFormat.of().parseHex(hex));
    return new Excerpt(isa, List.of(0L), List.of(Excerpt.EMPTY, Excerpt.EMPTY, bytes));
  }

  private static List<Long> starts(ElfImage image) {
    MappedElf elf = new MappedElf(image, 0);
    return Stream.concat(
            elf.section(".plt").map(AddressRange::start).stream(),
            SeedPrograms.functions(image, Excerpt.MAX_ADDRESSES - 1).stream())
        .flatMap(address -> elf.describe(address).stream())
        .map(frame -> frame.function().start())
        .toList();
  }

  @Override
  public void read(byte[] input, Judge judge) {
    Excerpt excerpt = Excerpt.decode(input);
    Optional<EhFrameHeader> header =
        Optional.of(excerpt.section(1)).filter(Cursor::hasMore).map(EhFrameHeader::new);
    EhFrame table = new EhFrame(excerpt.isa(), excerpt.section(0), header);
    for (long address : excerpt.addresses()) {
      judge.attempt(
          () -> Frames.rows(excerpt.isa(), at -> table.describe(at, BIAS), address + BIAS, judge));
    }
    if (excerpt.pieces().size() > 2) {
      EhFrame one = around(excerpt.isa(), excerpt.pieces().get(2).bytes());
      Frames.rows(excerpt.isa(), at -> one.describe(at, 0), FUNCTION, judge);
    }
  }

  /** A section whose only function has an expression for its CFA. */
  private static EhFrame around(Isa isa, byte[] expression) {
    int length = Math.min(expression.length, MAX_ONE_BYTE_LENGTH);
    int word = isa.wordSize();
    ByteBuffer out = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);
    out.put(HexFormat.of().parseHex(CIE)).putInt(Integer.BYTES + 2 * word + 2 + length);
    out.putInt(out.position());
    for (int startOrSize : new int[] {FUNCTION, 1}) {
      out.putInt(startOrSize).put(new byte[word - Integer.BYTES]);
    }
    out.put(DEF_CFA_EXPRESSION).put((byte) length).put(expression, 0, length);
    return new EhFrame(isa, Cursor.of(".eh_frame", out.array(), word), Optional.empty());
  }
}
