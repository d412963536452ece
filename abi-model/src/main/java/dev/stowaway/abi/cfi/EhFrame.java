package dev.stowaway.abi.cfi;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.bytes.RangeIndex;
import dev.stowaway.abi.frame.EncodedPointer;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.isa.Isa;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The .eh_frame section: a sequence of CIEs and FDEs (Linux Standard Base, "Exception Frames"). */
public final class EhFrame {
  private static final long EXTENDED_LENGTH = 0xffffffffL;
  private static final long CIE_ID = 0;

  /** The code that an FDE covers, and the FDE's own address. */
  public record Located(AddressRange function, long entry) {}

  private final Isa isa;
  private final Cursor section;
  private final Optional<EhFrameHeader> header;
  private final Map<Long, Cie> cies = new ConcurrentHashMap<>();
  private final Lazy<RangeIndex<Located>> index = new Lazy<>(this::buildIndex);

  /**
   * Reads nothing yet.
   *
   * @param header without its search table, as in static programs, the first look-up makes an index
   */
  public EhFrame(Isa isa, Cursor section, Optional<EhFrameHeader> header) {
    this.isa = isa;
    this.section = section;
    this.header = header.filter(EhFrameHeader::searchable);
  }

  /**
   * Describes an instruction of a file that was loaded {@code bias} bytes above its own addresses.
   * The address and the result include the bias.
   */
  public Optional<FrameDescription> describe(long address, long bias) {
    return locate(address - bias).map(found -> describe(found, address - bias, bias));
  }

  /** The FDE for an address in the file. */
  public Optional<Located> locate(long inFile) {
    if (header.isEmpty()) {
      return index.get().find(inFile);
    }
    Optional<Located> listed =
        header.get().entryBefore(inFile).map(at -> new Located(fdeAt(at).function(), at));
    // A function with no code starts where the next does, and lld lists only the first of the two.
    return listed.filter(found -> found.function().size() == 0).isPresent()
        ? index.get().find(inFile)
        : listed.filter(found -> found.function().contains(inFile));
  }

  FrameDescription describe(Located found, long inFile, long bias) {
    Fde fde = fdeAt(found.entry());
    Cie.Augmentation augmentation = fde.cie().augmentation();
    return new FrameDescription(
        new AddressRange(fde.function().start() + bias, fde.function().end() + bias),
        new RowBuilder(isa, fde, bias).rowAt(inFile),
        augmentation.signalFrame(),
        moved(augmentation.personality(), bias),
        moved(fde.lsda(), bias));
  }

  private static Optional<EncodedPointer> moved(Optional<EncodedPointer> pointer, long bias) {
    return pointer.map(each -> new EncodedPointer(each.address() + bias, each.indirect()));
  }

  private RangeIndex<Located> buildIndex() {
    return new RangeIndex<>(entries(Integer.MAX_VALUE), Located::function);
  }

  /** The first FDEs that cover any code. */
  List<Located> entries(int limit) {
    List<Located> entries = new ArrayList<>();
    Cursor in = section.copy();
    while (in.hasMore() && entries.size() < limit) {
      long entry = in.position();
      Cursor body = body(in);
      if (!body.hasMore()) {
        break; // An empty entry ends the section.
      }
      if (body.copy().u32() != CIE_ID) {
        AddressRange function = Fde.readRange(cieOf(body), body);
        // Linkers leave a null start in the entry of a function that they dropped.
        if (function.start() != 0 && function.size() != 0) {
          entries.add(new Located(function, entry));
        }
      }
    }
    return entries;
  }

  private Fde fdeAt(long entry) {
    Cursor body = body(section.at(entry));
    return Fde.read(cieOf(body), body);
  }

  /** Reads an FDE's CIE pointer, which counts backwards from itself. */
  private Cie cieOf(Cursor fde) {
    long entry = fde.position() - fde.u32();
    Cie cie = cies.get(entry);
    if (cie == null) {
      Cursor body = body(section.at(entry));
      if (body.u32() != CIE_ID) {
        throw body.malformed("an FDE points to " + hex(entry) + ", which is no CIE");
      }
      cie = Cie.read(body);
      cies.put(entry, cie);
    }
    return cie;
  }

  /** Passes one entry, and gives what follows its length. */
  private static Cursor body(Cursor in) {
    long length = in.u32();
    return in.take(length == EXTENDED_LENGTH ? in.unsigned(Long.BYTES) : length);
  }
}
