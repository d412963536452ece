package dev.stowaway.abi.elf;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.RangeIndex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A file's symbols by the addresses that they cover. */
final class SymbolAddresses {
  /** Of the aliases at one address, {@code write} comes before {@code __libc_write}. */
  private static final Comparator<ElfSymbol> BEST_KNOWN_FIRST =
      Comparator.comparing((ElfSymbol symbol) -> symbol.size() == 0)
          .thenComparing(symbol -> symbol.type() == ElfSymbol.STT_NOTYPE)
          .thenComparing(symbol -> symbol.binding() == ElfSymbol.STB_LOCAL)
          .thenComparing(symbol -> !symbol.defaultVersion())
          .thenComparing(symbol -> symbol.name().startsWith("_"))
          .thenComparingInt(symbol -> symbol.name().length())
          .thenComparing(ElfSymbol::name);

  private record Span(AddressRange range, ElfSymbol symbol) {}

  private final RangeIndex<Span> spans;

  SymbolAddresses(List<ElfSymbol> symbols, List<Section> sections) {
    List<ElfSymbol> kept = onePerAddress(symbols);
    List<Span> found = new ArrayList<>();
    for (int i = 0; i < kept.size(); i++) {
      ElfSymbol symbol = kept.get(i);
      long next = i + 1 < kept.size() ? kept.get(i + 1).value() : Long.MAX_VALUE;
      found.add(new Span(new AddressRange(symbol.value(), end(symbol, next, sections)), symbol));
    }
    spans = new RangeIndex<>(found, Span::range);
  }

  Optional<ElfSymbol> find(long address) {
    return spans.find(address).map(Span::symbol);
  }

  /** In address order, without aliases and without labels in the middle of something. */
  private static List<ElfSymbol> onePerAddress(List<ElfSymbol> symbols) {
    List<ElfSymbol> sorted = new ArrayList<>(symbols);
    sorted.removeIf(symbol -> !locates(symbol));
    sorted.sort(
        (a, b) ->
            a.value() == b.value()
                ? BEST_KNOWN_FIRST.compare(a, b)
                : Long.compare(a.value(), b.value()));
    List<ElfSymbol> kept = new ArrayList<>();
    ElfSymbol last = null;
    for (ElfSymbol symbol : sorted) {
      if (last == null
          || (symbol.value() != last.value()
              && symbol.value() + symbol.size() >= last.value() + last.size())) {
        kept.add(symbol);
        last = symbol;
      }
    }
    return kept;
  }

  /**
   * An import has a value when its PLT entry stands for it. Arm's $x and $d only mark code and
   * data.
   */
  private static boolean locates(ElfSymbol symbol) {
    boolean mapping = symbol.type() == ElfSymbol.STT_NOTYPE && symbol.name().startsWith("$");
    return symbol.namesAddress()
        && !symbol.absolute()
        && !mapping
        && (symbol.defined() || symbol.value() != 0);
  }

  /** Assembly code often states no size. It then reaches to the next symbol of its section. */
  private static long end(ElfSymbol symbol, long next, List<Section> sections) {
    if (symbol.size() != 0) {
      return symbol.value() + symbol.size();
    }
    long sectionEnd =
        symbol.section() < sections.size() && sections.get(symbol.section()).executable()
            ? sections.get(symbol.section()).range().end()
            : 0;
    return Math.max(symbol.value() + 1, Math.min(next, sectionEnd));
  }
}
