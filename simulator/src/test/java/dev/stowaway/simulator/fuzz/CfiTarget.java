package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.cfi.EhFrame;
import dev.stowaway.abi.cfi.EhFrameHeader;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.isa.ExceptionAbi;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** .eh_frame, with and without its header, and the DWARF expressions in it. */
final class CfiTarget implements FuzzTarget {
  private static final long BIAS = 0x1000;

  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    return Excerpt.seeds(
        programs.stream()
            .filter(image -> image.isa().exceptionAbi() == ExceptionAbi.ITANIUM)
            .map(image -> Excerpt.ofSections(image, starts(image), ".eh_frame", ".eh_frame_hdr")));
  }

  /** The PLT of x86-64 has a long expression. */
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
  }
}
