package dev.stowaway.abi.ehabi;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.frame.EncodedPointer;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.isa.Arm;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * The .ARM.exidx section: pairs of words, sorted by address (EHABI, "The binary searched index
 * table"). The second word holds an entry that is short enough, or points into .ARM.extab.
 */
public final class ExceptionIndex {
  private static final int WORD = Integer.BYTES;
  private static final int ENTRY_SIZE = 2 * WORD;
  private static final long EXIDX_CANTUNWIND = 1;
  private static final long COMPACT = 1L << 31;
  private static final int PREL31_BITS = 31;
  private static final int TOP_BYTE = 24;
  private static final int LAST_COMPACT_INDEX = 2;

  private final Cursor index;
  private final LongFunction<Cursor> file;
  private final long codeEnd;

  /**
   * Reads nothing yet.
   *
   * @param file gives the file's bytes from an address on
   * @param codeEnd how far the last entry reaches
   */
  public ExceptionIndex(Cursor index, LongFunction<Cursor> file, long codeEnd) {
    this.index = index;
    this.file = file;
    this.codeEnd = codeEnd;
  }

  public int size() {
    return (int) (index.remaining() / ENTRY_SIZE);
  }

  /**
   * Describes the body of a function, in a file that was loaded {@code bias} bytes above its own
   * addresses. The address and the result include the bias.
   */
  public Optional<FrameDescription> describe(long address, long bias) {
    int low = 0;
    int high = size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (start(middle) <= address - bias) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low == 0 || address - bias >= codeEnd
        ? Optional.empty()
        : describe(entry(low - 1), bias);
  }

  private static Optional<FrameDescription> describe(IndexEntry entry, long bias) {
    if (entry.model() instanceof IndexEntry.CantUnwind) {
      return Optional.empty();
    }
    AddressRange code = new AddressRange(entry.code().start() + bias, entry.code().end() + bias);
    Optional<IndexEntry.Generic> generic =
        entry.model() instanceof IndexEntry.Generic model ? Optional.of(model) : Optional.empty();
    return VirtualStack.row(code, entry.opcodes())
        .map(
            row ->
                new FrameDescription(
                    code,
                    row,
                    // Only a frame that was interrupted has an lr worth keeping beside its pc.
                    row.rules().keySet().containsAll(List.of(Arm.LR, Arm.PC)),
                    generic.map(model -> new EncodedPointer(model.personality() + bias, false)),
                    generic.map(model -> new EncodedPointer(model.lsda() + bias, false))));
  }

  public IndexEntry entry(int number) {
    long end = number + 1 < size() ? start(number + 1) : codeEnd;
    AddressRange code = new AddressRange(start(number), end);
    Cursor content = at(number);
    content.skip(WORD);
    long word = content.copy().u32();
    if (word == EXIDX_CANTUNWIND) {
      return new IndexEntry(code, new IndexEntry.CantUnwind(), List.of());
    }
    if ((word & COMPACT) != 0) {
      return compact(code, content);
    }
    Cursor table = file.apply(prel31(content));
    if ((table.copy().u32() & COMPACT) == 0) {
      return generic(code, table);
    }
    IndexEntry entry = compact(code, table);
    if (table.hasMore() && table.u32() != 0) {
      throw new StowawayException(
          "the function at %s has the exception descriptors of Arm's own compiler; compile it with g++ or clang++, or use --scheme stock"
              .formatted(hex(code.start())));
    }
    return entry;
  }

  /** The top byte has the routine's index. For 1 and 2, the next counts the further words. */
  private static IndexEntry compact(AddressRange code, Cursor in) {
    long word = in.copy().u32();
    int routine = (int) ((word & ~COMPACT) >>> TOP_BYTE);
    if (routine > LAST_COMPACT_INDEX) {
      throw in.malformed("personality routine index " + routine + " is reserved");
    }
    List<Opcode> opcodes =
        routine == 0
            ? opcodes(in, 0, 1)
            : opcodes(in, (int) (word >>> (TOP_BYTE - Byte.SIZE)) & 0xff, 2);
    return new IndexEntry(code, new IndexEntry.Compact(routine), opcodes);
  }

  /** After the routine's address, the top byte counts the further words. */
  private static IndexEntry generic(AddressRange code, Cursor in) {
    long personality = prel31(in);
    List<Opcode> opcodes = opcodes(in, (int) (in.copy().u32() >>> TOP_BYTE), 1);
    return new IndexEntry(code, new IndexEntry.Generic(personality, in.position()), opcodes);
  }

  /** Instructions fill each word from its most significant byte down. */
  private static List<Opcode> opcodes(Cursor in, int furtherWords, int headerBytes) {
    String name = "the unwind entry at " + hex(in.position());
    ByteBuffer bytes = ByteBuffer.allocate((1 + furtherWords) * WORD);
    while (bytes.hasRemaining()) {
      bytes.putInt((int) in.u32());
    }
    byte[] instructions = Arrays.copyOfRange(bytes.array(), headerBytes, bytes.capacity());
    return OpcodeReader.readAll(Cursor.of(name, instructions, WORD));
  }

  private long start(int number) {
    return prel31(at(number)) & ~Arm.THUMB_BIT;
  }

  private Cursor at(int number) {
    return index.at(index.position() + (long) number * ENTRY_SIZE).take(ENTRY_SIZE);
  }

  /** R_ARM_PREL31: an offset of 31 bits from the word's own address. */
  private static long prel31(Cursor in) {
    return in.wrap(in.position() + Cursor.signExtend(in.u32(), PREL31_BITS));
  }
}
