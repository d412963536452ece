package dev.stowaway.abi.lsda;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.cfi.PointerEncoding;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A function's language-specific data area in .gcc_except_table or .ARM.extab, as the personality
 * routines of C and C++ read it: a header, the call sites, the actions, and the types.
 */
public final class Lsda {
  private static final int MAX_CALL_SITE_BYTES = 4 << 20;

  /** A call site whose actions are not decoded yet. */
  private record Entry(AddressRange range, long landingPad, long action) {}

  private final long function;
  private final long landingPadBase;
  private final TypeTable types;
  private final PointerEncoding callSiteEncoding;
  private final Cursor callSites;
  private final Cursor actions;

  private Lsda(Isa isa, MemoryReader memory, Cursor in, long function) {
    this.function = function;
    PointerEncoding baseEncoding = PointerEncoding.read(in);
    landingPadBase =
        baseEncoding.omitted()
            ? function
            : baseEncoding.pointer(in, function).resolve(memory, in.wordSize());
    types = TypeTable.read(isa, memory, in, function);
    callSiteEncoding = PointerEncoding.read(in);
    callSites = in.take(in.uleb());
    actions = in;
    if (callSites.remaining() > MAX_CALL_SITE_BYTES) {
      throw in.malformed("its call-site table is over " + (MAX_CALL_SITE_BYTES >> 20) + " MiB");
    }
  }

  /** Reads the header for a frame, which must have an {@link FrameDescription#lsda}. */
  public static Lsda read(MemoryReader memory, Isa isa, FrameDescription frame) {
    long address = frame.lsda().orElseThrow().resolve(memory, isa.wordSize());
    Cursor in =
        Cursor.of("the exception table at " + hex(address), memory, isa.wordSize(), address);
    return new Lsda(isa, memory, in, frame.function().start());
  }

  /**
   * The entry for an instruction. Where there is none, C++ terminates and C goes on unwinding.
   *
   * @param pc inside the instruction, so one less than a return address
   */
  public Optional<CallSite> callSite(long pc) {
    Cursor in = callSites.copy();
    while (in.hasMore()) {
      Entry entry = entry(in);
      if (entry.range().contains(pc)) {
        return Optional.of(decode(entry, new ActionReader(actions, types)));
      }
    }
    return Optional.empty();
  }

  public List<CallSite> callSites() {
    ActionReader reader = new ActionReader(actions, types);
    List<CallSite> all = new ArrayList<>();
    Cursor in = callSites.copy();
    while (in.hasMore()) {
      all.add(decode(entry(in), reader));
    }
    return List.copyOf(all);
  }

  private Entry entry(Cursor in) {
    long start = function + callSiteEncoding.number(in);
    AddressRange range = new AddressRange(start, start + callSiteEncoding.number(in));
    long landingPad = callSiteEncoding.number(in);
    return new Entry(range, landingPad == 0 ? 0 : landingPadBase + landingPad, in.uleb());
  }

  private static CallSite decode(Entry entry, ActionReader reader) {
    return new CallSite(entry.range(), entry.landingPad(), reader.chain(entry.action()));
  }
}
