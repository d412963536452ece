package dev.stowaway.simulator.tables;

import static dev.stowaway.abi.Spelling.hex;
import static java.util.stream.Collectors.joining;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfSymbol;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.support.text.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Finds the functions that a user means, with their overloads and the parts split off them. */
final class FunctionFinder {
  private static final Pattern ADDRESS = Pattern.compile("0[xX]\\p{XDigit}{1,16}");
  private static final int MAX_MATCHES = 12;
  private static final int MAX_SUGGESTIONS = 5;
  private static final int MAX_SIZE = 4 << 20;

  private record Candidate(Symbol symbol, Spellings spellings) {}

  private final MappedElf elf;

  FunctionFinder(MappedElf elf) {
    this.elf = elf;
  }

  List<Symbol> find(String wanted) {
    List<Symbol> found =
        ADDRESS.matcher(wanted).matches()
            ? List.of(around(Long.parseUnsignedLong(wanted.substring(2), 16)))
            : named(wanted);
    if (found.stream().anyMatch(symbol -> Long.compareUnsigned(symbol.size(), MAX_SIZE) > 0)) {
      throw new StowawayException(
          "%s has over %s MiB of code, which is more than is listed; use objdump for it"
              .formatted(Text.quote(wanted), MAX_SIZE >> 20));
    }
    return found;
  }

  /** A stripped file still has an unwind entry for each function. */
  private Symbol around(long address) {
    Optional<Symbol> named =
        elf.symbolAt(address).map(this::sized).filter(symbol -> symbol.size() > 0);
    Optional<Symbol> described =
        elf.describe(address)
            .map(FrameDescription::function)
            .map(
                range ->
                    new Symbol(
                        hex(range.start()),
                        range.start(),
                        range.size(),
                        range.start() | elf.image().isa().modeBits()));
    return named
        .or(() -> described)
        .filter(symbol -> elf.text().stream().anyMatch(text -> text.contains(address)))
        .orElseThrow(
            () ->
                new StowawayException(
                    "%s has no function at %s; give an address as the file has it, before loading"
                        .formatted(elf.name(), hex(address))));
  }

  private List<Symbol> named(String wanted) {
    List<Candidate> all =
        elf.image().symbols().stream()
            .filter(symbol -> symbol.function() && symbol.defined())
            .map(this::candidate)
            .filter(candidate -> candidate.symbol().size() != 0)
            .toList();
    // Only the most exact matches count, so `f` does not also find `n::f`.
    Map<Integer, Map<Long, Candidate>> byExactness = new TreeMap<>();
    for (Candidate each : all) {
      each.spellings()
          .match(wanted)
          .ifPresent(
              rank ->
                  byExactness
                      .computeIfAbsent(rank, r -> new TreeMap<>())
                      .putIfAbsent(each.symbol().address(), each));
    }
    List<Candidate> best =
        List.copyOf(
            byExactness.values().stream()
                .findFirst()
                .orElseThrow(() -> unknown(wanted, all))
                .values());
    if (best.size() > MAX_MATCHES) {
      throw new StowawayException(
          "%s names %s functions; give one in full, such as %s"
              .formatted(Text.quote(wanted), best.size(), list(best)));
    }
    // A function's cold part may lie before it.
    return best.stream()
        .sorted(Comparator.comparing(each -> each.symbol().name()))
        .map(Candidate::symbol)
        .toList();
  }

  private Candidate candidate(ElfSymbol symbol) {
    return new Candidate(
        sized(
            new Symbol(
                symbol.name(), symbol.value(), symbol.size(), symbol.value() | symbol.modeBits())),
        Spellings.of(symbol.name()));
  }

  /** Assembly code often states no size, but its unwind entry does. */
  private Symbol sized(Symbol symbol) {
    return symbol.size() != 0
        ? symbol
        : elf.describe(symbol.address())
            .map(
                frame ->
                    new Symbol(
                        symbol.name(),
                        symbol.address(),
                        frame.function().end() - symbol.address(),
                        symbol.pointer()))
            .orElse(symbol);
  }

  private StowawayException unknown(String wanted, List<Candidate> all) {
    List<Candidate> near =
        all.stream()
            .map(each -> Map.entry(each.spellings().distance(wanted), each))
            .filter(each -> each.getKey() != Spellings.FAR)
            .sorted(
                Map.Entry.<Integer, Candidate>comparingByKey()
                    .thenComparing(each -> each.getValue().spellings().full().length()))
            .map(Map.Entry::getValue)
            .toList();
    String remedy = "it may have been inlined; an address, as in 0x401000, also works";
    if (elf.imports(wanted)) {
      remedy = "it comes from a shared library, so give that library as PROGRAM";
    } else if (!near.isEmpty()) {
      remedy = "did you mean " + list(near) + "?";
    } else if (elf.image().stripped()) {
      remedy = "the file is stripped, so give an address, as in 0x401000";
    }
    return new StowawayException(
        "%s has no function %s; %s".formatted(elf.name(), Text.quote(wanted), remedy));
  }

  private static String list(List<Candidate> candidates) {
    return candidates.stream()
        .map(each -> "'" + each.spellings().full() + "'")
        .distinct()
        .limit(MAX_SUGGESTIONS)
        .collect(joining(" or "));
  }
}
