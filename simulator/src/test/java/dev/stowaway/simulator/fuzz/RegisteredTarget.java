package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.cfi.RegisteredFrames;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.isa.ExceptionAbi;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * Tables in guest memory, as {@code __register_frame} and its relatives take them. The first piece
 * is registered as a list of FDEs and as one FDE, and the second as an array of lists.
 */
final class RegisteredTarget implements FuzzTarget {
  private static final long ARRAY = 0x100;

  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    return Excerpt.seeds(
        programs.stream()
            .filter(image -> image.isa().exceptionAbi() == ExceptionAbi.ITANIUM)
            .map(RegisteredTarget::seed));
  }

  private static Excerpt seed(ElfImage image) {
    Excerpt.Piece section = Excerpt.Piece.of(image, ".eh_frame");
    // A freestanding program's section lacks the empty entry at its end.
    byte[] ended = Arrays.copyOf(section.bytes(), section.bytes().length + Integer.BYTES);
    ByteBuffer array = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    return new Excerpt(
        image.isa(),
        SeedPrograms.functions(image, Excerpt.MAX_ADDRESSES),
        List.of(
            new Excerpt.Piece(section.address(), ended),
            new Excerpt.Piece(ARRAY, array.putLong(section.address()).array())));
  }

  @Override
  public void read(byte[] input, Judge judge) {
    Excerpt memory = Excerpt.decode(input);
    RegisteredFrames tables = new RegisteredFrames(memory.isa(), memory);
    long list = memory.section(0).position();
    long array = memory.section(1).position();
    judge.attempt(() -> tables.registerList(list, 0));
    judge.attempt(() -> tables.registerArray(array, 0));
    judge.attempt(() -> tables.registerFde(list, 0));
    for (long address : memory.addresses()) {
      judge.attempt(() -> Frames.rows(memory.isa(), tables::describe, address, judge));
    }
    List.of(list, array, list).forEach(tables::deregister);
    Judge.require(
        memory.addresses().stream().allMatch(address -> tables.locate(address).isEmpty()),
        "a table outlives its deregistration");
  }
}
