package dev.stowaway.abi.elf;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.Limit;
import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.bytes.StringTable;
import dev.stowaway.abi.cfi.EhFrame;
import dev.stowaway.abi.cfi.EhFrameHeader;
import dev.stowaway.abi.ehabi.ExceptionIndex;
import dev.stowaway.abi.isa.Isa;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A program or shared library as it is on disk. Addresses are the file's own; {@link MappedElf}
 * gives those of a running guest. Headers are checked at once, and other tables when first used.
 */
public final class ElfImage {
  private static final int DT_NEEDED = 1;
  private static final int DT_STRTAB = 5;
  private static final int DT_RPATH = 15;
  private static final int DT_RUNPATH = 29;

  private final String name;
  private final byte[] bytes;
  private final ElfHeader header;
  private final Isa isa;
  private final Cursor file;
  private final List<Segment> segments;
  private final List<Section> sections;
  private final Map<String, Section> sectionsByName = new HashMap<>();
  private final Lazy<List<ElfSymbol>> symbols = new Lazy<>(this::readSymbols);
  private final Lazy<SymbolNames> names = new Lazy<>(() -> new SymbolNames(symbols()));
  private final Lazy<SymbolAddresses> addresses =
      new Lazy<>(() -> new SymbolAddresses(symbolsAndStubs(), sections()));
  private final Lazy<Optional<EhFrame>> ehFrame = new Lazy<>(this::findEhFrame);
  private final Lazy<Optional<ExceptionIndex>> exceptionIndex =
      new Lazy<>(this::findExceptionIndex);

  private final Lazy<FileMemory> memory = new Lazy<>(() -> new FileMemory(this));

  private ElfImage(String name, byte[] bytes) {
    this.name = name;
    this.bytes = bytes;
    header = ElfHeader.read(name, bytes);
    Isa named = header.isa(name);
    file = Cursor.of(name, bytes, header.wordSize());
    segments = header.segments(file);
    sections = header.sections(file);
    sections.forEach(section -> sectionsByName.putIfAbsent(section.name(), section));
    isa = named == Isa.ARM && isMicrocontroller() ? Isa.CORTEX_M : named;
  }

  private boolean isMicrocontroller() {
    return sectionOfType(ArmAttributes.SHT_ARM_ATTRIBUTES)
        .map(this::contents)
        .filter(ArmAttributes::isMicrocontroller)
        .isPresent();
  }

  public static ElfImage read(Path path) {
    return read(path, Limits.DEFAULT);
  }

  public static ElfImage read(Path path, Limits limits) {
    if (!Files.exists(path)) {
      throw new StowawayException(path + " does not exist; check the path");
    }
    if (!Files.isRegularFile(path)) {
      String kind = Files.isDirectory(path) ? "a folder" : "not a regular file";
      throw new StowawayException(path + " is " + kind + "; name a compiled program");
    }
    try {
      requireWithin(limits, path.toString(), Files.size(path));
      return parse(String.valueOf(path.getFileName()), Files.readAllBytes(path));
    } catch (IOException e) {
      throw new StowawayException(path + " cannot be read; check its permissions", e);
    }
  }

  /** Refuses a program or a library that is too large to be read. */
  public static void requireWithin(Limits limits, String name, long size) {
    if (size > limits.get(Limit.PROGRAM_SIZE)) {
      throw new LimitException(
          "%s is over the limit of %s; raise %s, or shrink it with strip --strip-debug"
              .formatted(name, limits.describe(Limit.PROGRAM_SIZE), Limit.PROGRAM_SIZE.option()));
    }
  }

  /** Whether a path names a file that can be read and that starts as an ELF file does. */
  public static boolean isElf(Path path) {
    if (!Files.isRegularFile(path)) {
      return false; // Looking into a pipe would use up its bytes.
    }
    try (InputStream in = Files.newInputStream(path)) {
      return Arrays.equals(in.readNBytes(ElfHeader.MAGIC.length), ElfHeader.MAGIC);
    } catch (IOException unreadable) {
      return false;
    }
  }

  /** Reads a file's bytes. They are kept, not copied, so the caller must not change them. */
  public static ElfImage parse(String name, byte[] bytes) {
    return new ElfImage(name, bytes);
  }

  /** The file's name, without its folder. */
  public String name() {
    return name;
  }

  public Isa isa() {
    return isa;
  }

  public long entry() {
    return header.entry();
  }

  /** Whether the file can be loaded at any address. */
  public boolean positionIndependent() {
    return header.type() == ElfHeader.ET_DYN;
  }

  /** The path of the dynamic loader that the program asks for. */
  public Optional<String> interpreter() {
    return segment(Segment.PT_INTERP).map(segment -> contents(segment).string());
  }

  /** The names of the libraries that the file depends on. */
  public List<String> needed() {
    return dynamicStrings(DT_NEEDED);
  }

  /** The folders in which it asks the loader to look for libraries, by RPATH or RUNPATH. */
  public List<String> runPath() {
    return Stream.concat(dynamicStrings(DT_RPATH).stream(), dynamicStrings(DT_RUNPATH).stream())
        .flatMap(folders -> Stream.of(folders.split(":", -1)))
        .toList();
  }

  private List<String> dynamicStrings(int tag) {
    List<Long> offsets = dynamic(tag);
    List<Long> strings = dynamic(DT_STRTAB);
    if (offsets.isEmpty() || strings.isEmpty()) {
      return List.of();
    }
    StringTable table = new StringTable(from(strings.get(0)));
    return offsets.stream().map(table::get).toList();
  }

  /** The values of the dynamic section's entries with one tag. */
  List<Long> dynamic(int tag) {
    List<Long> values = new ArrayList<>();
    Optional<Cursor> entries = segment(Segment.PT_DYNAMIC).map(this::contents);
    if (entries.isPresent()) {
      for (long next = entries.get().word(); next != 0; next = entries.get().word()) {
        long value = entries.get().word();
        if (next == tag) {
          values.add(value);
        }
      }
    }
    return values;
  }

  /** All program headers. Their bytes are known to lie within the file. */
  public List<Segment> segments() {
    return segments;
  }

  /** The first segment of a type. */
  public Optional<Segment> segment(int type) {
    return segments.stream().filter(segment -> segment.type() == type).findFirst();
  }

  /** From the lowest address that is loaded to the highest. */
  public AddressRange extent() {
    long start = Long.MAX_VALUE;
    long end = 0;
    for (Segment segment : segments) {
      if (segment.loadable()) {
        start = Math.min(start, segment.vaddr());
        end = Math.max(end, segment.range().end());
      }
    }
    return new AddressRange(start, end);
  }

  /** Where the program headers are loaded, for AT_PHDR; 0 if no segment holds them. */
  public long programHeaderAddress() {
    long offset = header.programHeaders().offset();
    for (Segment segment : segments) {
      long inside = offset - segment.offset();
      if (segment.loadable() && inside >= 0 && inside < segment.fileSize()) {
        return segment.vaddr() + inside;
      }
    }
    return 0;
  }

  /** The size of one program header. */
  public int programHeaderSize() {
    return header.programHeaders().entrySize();
  }

  public int programHeaderCount() {
    return segments.size();
  }

  public List<Section> sections() {
    return sections;
  }

  public Optional<Section> section(String sectionName) {
    return Optional.ofNullable(sectionsByName.get(sectionName));
  }

  Optional<Section> sectionOfType(int type) {
    return sections.stream().filter(section -> section.type() == type).findFirst();
  }

  /** The whole file, read-only. */
  public ByteBuffer bytes() {
    return ByteBuffer.wrap(bytes).asReadOnlyBuffer().order(ByteOrder.LITTLE_ENDIAN);
  }

  /** A copy of the part of a segment that is in the file. */
  public byte[] bytes(Segment segment) {
    return segment.fileSize() == 0
        ? new byte[0]
        : Arrays.copyOfRange(
            bytes, (int) segment.offset(), (int) (segment.offset() + segment.fileSize()));
  }

  /**
   * A section's bytes, unpacked. Positions are the file's addresses, or offsets if it is not
   * loaded.
   */
  public Cursor contents(Section section) {
    long size = section.type() == Section.SHT_NOBITS ? 0 : section.size();
    String table = name + ": " + printable(section.name());
    Cursor stored = file.named(table).at(section.offset()).take(size);
    // Compilers pack no others, and a small file could unpack to millions of symbols.
    if (section.compressed()
        && (section.type() != Section.SHT_PROGBITS || !section.name().startsWith(".debug_"))) {
      throw stored.malformed("it is compressed, which only debug information may be");
    }
    return section.compressed()
        ? CompressedSection.inflate(table, bytes, stored)
        : stored.movedTo(section.address());
  }

  private Cursor contents(Segment segment) {
    return file.at(segment.offset()).take(segment.fileSize()).movedTo(segment.vaddr());
  }

  /** The file's bytes from an address to the end of the segment that holds it. */
  Cursor from(long address) {
    for (Segment segment : segments) {
      if (segment.loadable() && segment.range().contains(address)) {
        return contents(segment).at(address);
      }
    }
    throw file.malformed("no segment holds address " + hex(address));
  }

  /** The file's memory with its data relocated. */
  public FileMemory memory() {
    return memory.get();
  }

  /** The entries of .symtab, then those of .dynsym. */
  public List<ElfSymbol> symbols() {
    return symbols.get();
  }

  /** Decodes the tables that nearly every run needs. Any thread may call it. */
  public void decodeIndexes() {
    symbolNames();
    ehFrame().ifPresent(table -> table.locate(entry()));
    symbolAddresses();
  }

  /** Whether the file has lost its .symtab. It may still have dynamic symbols. */
  public boolean stripped() {
    return sectionOfType(Section.SHT_SYMTAB).isEmpty();
  }

  private List<ElfSymbol> readSymbols() {
    List<ElfSymbol> all = new ArrayList<>(SymbolTable.read(this, Section.SHT_SYMTAB));
    all.addAll(SymbolTable.read(this, Section.SHT_DYNSYM));
    return Collections.unmodifiableList(all);
  }

  private List<ElfSymbol> symbolsAndStubs() {
    return Stream.concat(symbols().stream(), Plt.stubs(this).stream()).toList();
  }

  SymbolNames symbolNames() {
    return names.get();
  }

  SymbolAddresses symbolAddresses() {
    return addresses.get();
  }

  Optional<EhFrame> ehFrame() {
    return ehFrame.get();
  }

  /** A static program has only the section; a file without a section table, only the header. */
  private Optional<EhFrame> findEhFrame() {
    Optional<EhFrameHeader> index =
        segment(Segment.PT_GNU_EH_FRAME)
            .map(this::contents)
            .filter(Cursor::hasMore)
            .map(EhFrameHeader::new);
    return section(".eh_frame")
        .map(this::contents)
        .or(() -> index.map(found -> from(found.ehFrame())))
        .map(entries -> new EhFrame(isa, entries, index));
  }

  /** The unwind table of 32-bit ARM code. */
  public Optional<ExceptionIndex> exceptionIndex() {
    return exceptionIndex.get();
  }

  /** A linker script need not give the section a program header of its own. */
  private Optional<ExceptionIndex> findExceptionIndex() {
    long codeEnd =
        segments.stream()
            .filter(segment -> segment.loadable() && segment.executable())
            .mapToLong(segment -> segment.range().end())
            .max()
            .orElse(0);
    return sectionOfType(Section.SHT_ARM_EXIDX)
        .map(this::contents)
        .or(() -> segment(Segment.PT_ARM_EXIDX).map(this::contents))
        .map(index -> new ExceptionIndex(index, this::from, codeEnd));
  }

  private static String printable(String text) {
    return text.chars().anyMatch(Character::isISOControl) ? "a section" : text;
  }
}
