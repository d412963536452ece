package dev.stowaway.abi.elf;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.MalformedException;
import dev.stowaway.abi.bytes.RangeIndex;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.abi.memory.MemoryReader;
import dev.stowaway.abi.rtti.TypeInfoReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A file's memory as if it were loaded alone with a bias of 0, for reading its tables without
 * running it. Each symbol that it expects from another file is given an address above the file,
 * where nothing can be read but {@link #importAt} has its name.
 */
public final class FileMemory implements MemoryReader {
  /** Room for an addend, such as the 16 bytes from a vtable's symbol to its first function. */
  private static final int IMPORT_SPACING = 4096;

  private static final String TYPE_INFO_PREFIX = "_ZTI";

  private record Import(AddressRange range, String name) {}

  private final ElfImage image;
  private final ByteBuffer bytes;
  private final RangeIndex<Segment> segments;
  private final NavigableMap<Long, Long> relocated = new TreeMap<>();
  private final RangeIndex<Import> imports;

  FileMemory(ElfImage image) {
    this.image = image;
    bytes = image.bytes();
    List<Segment> loadable = image.segments().stream().filter(Segment::loadable).toList();
    segments = new RangeIndex<>(loadable, Segment::range);
    List<ElfSymbol> symbols = SymbolTable.read(image, Section.SHT_DYNSYM);
    List<Import> found = new ArrayList<>();
    for (Relocation relocation : Relocation.readAll(image)) {
      if (relocation.kind() == Relocation.Kind.RELATIVE) {
        relocated.put(relocation.address(), relocation.addend());
      } else if (relocation.kind() != Relocation.Kind.OTHER && !symbols.isEmpty()) {
        bind(relocation, symbols).ifPresent(found::add);
      }
    }
    imports = new RangeIndex<>(found, Import::range);
  }

  private Optional<Import> bind(Relocation relocation, List<ElfSymbol> symbols) {
    if (relocation.symbol() >= symbols.size()) {
      throw new MalformedException(image.name(), "a relocation names a symbol that is not there");
    }
    ElfSymbol symbol = symbols.get((int) relocation.symbol());
    if (relocation.kind() == Relocation.Kind.COPY) {
      return imported(symbol, relocation.address(), symbol.size());
    }
    long address =
        symbol.defined()
            ? symbol.value() | symbol.modeBits()
            : (image.extent().end() / IMPORT_SPACING + 2 + relocation.symbol()) * IMPORT_SPACING;
    relocated.put(relocation.address(), address + relocation.addend());
    return symbol.defined() ? Optional.empty() : imported(symbol, address, IMPORT_SPACING);
  }

  private static Optional<Import> imported(ElfSymbol symbol, long address, long size) {
    return Optional.of(new Import(new AddressRange(address, address + size), symbol.name()));
  }

  /** The symbol at an address, if its bytes are in another file. */
  public Optional<String> importAt(long address) {
    return imports.find(address).map(Import::name);
  }

  /** The mangled type of the type_info at an address, whether it is this file's or an import. */
  public String typeName(long typeInfo) {
    return importAt(typeInfo)
        .filter(symbol -> symbol.startsWith(TYPE_INFO_PREFIX))
        .map(symbol -> symbol.substring(TYPE_INFO_PREFIX.length()))
        .orElseGet(() -> new TypeInfoReader(this, image.isa()).name(typeInfo));
  }

  @Override
  public long read(long address, int size) {
    long value = 0;
    for (int i = 0; i < size; i++) {
      value |= (byteAt(address + i) & 0xff) << (i * Byte.SIZE);
    }
    return value;
  }

  private long byteAt(long address) {
    Segment segment = segments.find(address).orElseThrow(() -> new MemoryFault(address));
    Map.Entry<Long, Long> word = relocated.floorEntry(address);
    if (word != null && address < word.getKey() + image.isa().wordSize()) {
      return word.getValue() >>> ((address - word.getKey()) * Byte.SIZE);
    }
    long inside = address - segment.vaddr();
    return inside < segment.fileSize() ? bytes.get((int) (segment.offset() + inside)) : 0;
  }
}
