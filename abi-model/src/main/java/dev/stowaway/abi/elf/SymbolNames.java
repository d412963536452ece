package dev.stowaway.abi.elf;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A file's symbols by name. */
final class SymbolNames {
  private final Map<String, ElfSymbol> defined = new HashMap<>();
  private final Set<String> imported = new HashSet<>();

  SymbolNames(List<ElfSymbol> symbols) {
    for (ElfSymbol symbol : symbols) {
      if (!symbol.defined()) {
        imported.add(symbol.name());
      } else if (symbol.namesAddress()) {
        ElfSymbol rival = defined.get(symbol.name());
        if (rival == null || rank(symbol) > rank(rival)) {
          defined.put(symbol.name(), symbol);
        }
      }
    }
  }

  /** A name means what a new link would bind it to: a global, in its default version. */
  private static int rank(ElfSymbol symbol) {
    if (symbol.binding() == ElfSymbol.STB_LOCAL) {
      return 0;
    }
    return symbol.defaultVersion() ? 2 : 1;
  }

  Optional<ElfSymbol> definition(String name) {
    return Optional.ofNullable(defined.get(name));
  }

  boolean imports(String name) {
    return imported.contains(name) && !defined.containsKey(name);
  }
}
