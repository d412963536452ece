package dev.stowaway.abi.elf;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.cfi.EhFrame;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An ELF file at the place where it was loaded. */
public final class MappedElf implements LoadedObject {
  private final ElfImage image;
  private final long bias;
  private final AddressRange extent;

  /**
   * Places a file.
   *
   * @param bias what is added to the file's addresses; 0 unless it is position-independent
   */
  public MappedElf(ElfImage image, long bias) {
    this.image = image;
    this.bias = bias;
    this.extent = mapped(image.extent());
  }

  /** The file that is mapped at an address. A runtime's own code is none. */
  public static Optional<MappedElf> at(CodeMap code, long address) {
    return code.objectAt(address).filter(MappedElf.class::isInstance).map(MappedElf.class::cast);
  }

  public ElfImage image() {
    return image;
  }

  public long bias() {
    return bias;
  }

  @Override
  public String name() {
    return image.name();
  }

  @Override
  public AddressRange extent() {
    return extent;
  }

  @Override
  public List<AddressRange> text() {
    Stream<AddressRange> code =
        image.sections().isEmpty()
            ? image.segments().stream()
                .filter(segment -> segment.loadable() && segment.executable())
                .map(Segment::range)
            : image.sections().stream().filter(Section::executable).map(Section::range);
    return code.map(this::mapped).toList();
  }

  @Override
  public Optional<AddressRange> section(String name) {
    return image.section(name).filter(Section::allocated).map(section -> mapped(section.range()));
  }

  @Override
  public Optional<Symbol> symbol(String name) {
    return image.symbolNames().definition(name).map(this::mapped);
  }

  @Override
  public boolean imports(String name) {
    return image.symbolNames().imports(name);
  }

  @Override
  public Optional<Symbol> symbolAt(long address) {
    return image.symbolAddresses().find(address - bias).map(this::mapped);
  }

  @Override
  public Optional<FrameDescription> describe(long address) {
    return switch (image.isa().exceptionAbi()) {
      case ITANIUM -> image.ehFrame().flatMap(table -> table.describe(address, bias));
      case EHABI -> describeByIndex(address);
    };
  }

  /** The FDE for an address, where the file is mapped. */
  public Optional<EhFrame.Located> locateFde(long address) {
    return image
        .ehFrame()
        .flatMap(table -> table.locate(address - bias))
        .map(found -> new EhFrame.Located(mapped(found.function()), found.entry() + bias));
  }

  /**
   * The code around an address, from where it can be disassembled. Without a symbol it is what the
   * unwind entry covers, has no name, and on 32-bit ARM is taken for Thumb code.
   */
  public Optional<Symbol> functionAt(long address) {
    return symbolAt(address)
        .filter(symbol -> address < symbol.address() + symbol.size())
        .or(
            () ->
                describe(address)
                    .map(FrameDescription::function)
                    .map(
                        code ->
                            new Symbol(
                                "",
                                code.start(),
                                code.size(),
                                code.start() | image.isa().modeBits())));
  }

  /** EHABI describes only a function's body. Its first instruction needs no table, though. */
  private Optional<FrameDescription> describeByIndex(long address) {
    Optional<FrameDescription> body =
        image.exceptionIndex().flatMap(table -> table.describe(address, bias));
    return image
        .symbolAddresses()
        .find(address - bias)
        .filter(symbol -> symbol.function() && symbol.value() == address - bias)
        .map(symbol -> FrameDescription.atEntry(image.isa(), address, symbol.size()))
        .map(entry -> body.map(known -> known.withRow(entry.row())).orElse(entry))
        .or(() -> body);
  }

  private AddressRange mapped(AddressRange range) {
    return new AddressRange(range.start() + bias, range.end() + bias);
  }

  private Symbol mapped(ElfSymbol symbol) {
    long address = symbol.absolute() ? symbol.value() : symbol.value() + bias;
    return new Symbol(symbol.name(), address, symbol.size(), address | symbol.modeBits());
  }
}
