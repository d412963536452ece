package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.FileMemory;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.line.LineTable;
import dev.stowaway.abi.lsda.Lsda;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A whole file: headers, symbols, the PLT, relocations, and the way to each other table. */
final class ElfTarget implements FuzzTarget {
  private static final int MAX_SEED_BYTES = 20_000;
  private static final int FUNCTIONS = 4;
  private static final long BIAS = 0x5500_0000;

  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    // The lessons are much alike, and would crowd out the dynamic programs.
    return programs.stream()
        .filter(image -> image.interpreter().isPresent() || image.name().equals("stash.elf"))
        .map(ElfImage::bytes)
        .filter(file -> file.remaining() < MAX_SEED_BYTES)
        .map(ElfTarget::array)
        .toList();
  }

  private static byte[] array(ByteBuffer file) {
    byte[] bytes = new byte[file.remaining()];
    file.get(bytes);
    return bytes;
  }

  @Override
  public void read(byte[] input, Judge judge) {
    ElfImage image = ElfImage.parse("input", input);
    MappedElf elf = new MappedElf(image, image.positionIndependent() ? BIAS : 0);
    image.segments().forEach(image::bytes);
    image.programHeaderAddress();
    image.stripped();
    elf.section(".text");
    judge.attempt(image::interpreter);
    judge.attempt(image::needed);
    judge.attempt(() -> elf.imports("__cxa_throw"));
    judge.attempt(() -> elf.symbol("main"));
    LineTable lines = LineTable.of(image);
    CodeMap code = new CodeMap(List.of(elf));
    for (long address : places(elf, judge)) {
      judge.attempt(() -> code.nameAt(address));
      judge.attempt(() -> elf.functionAt(address));
      judge.attempt(() -> lines.lineAt(address - elf.bias()));
      judge.attempt(() -> Frames.rows(image.isa(), elf::describe, address, judge));
    }
    judge.attempt(() -> handlers(image, judge));
  }

  /** The entry point, and the middle of the first pieces of code and of some functions. */
  private static List<Long> places(MappedElf elf, Judge judge) {
    List<Long> places = new ArrayList<>(List.of(elf.image().entry() + elf.bias()));
    elf.text().stream()
        .limit(FUNCTIONS)
        .forEach(text -> places.add(text.start() + text.size() / 2));
    judge.attempt(
        () ->
            SeedPrograms.functions(elf.image(), FUNCTIONS)
                .forEach(address -> places.add(address + elf.bias())));
    return places;
  }

  /** What {@code tables} reads through the relocated memory. */
  private static void handlers(ElfImage image, Judge judge) {
    FileMemory memory = image.memory();
    for (FrameDescription frame : LsdaTarget.framesWithTables(image, FUNCTIONS)) {
      frame
          .personality()
          .ifPresent(at -> memory.importAt(at.resolve(memory, image.isa().wordSize())));
      LsdaTarget.types(Lsda.read(memory, image.isa(), frame))
          .distinct()
          .forEach(type -> judge.attempt(() -> memory.typeName(type)));
    }
  }
}
