package dev.stowaway.simulator.run;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.ElfSymbol;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.line.LineTable;
import dev.stowaway.traces.names.Names;
import dev.stowaway.unwinder.hooks.RuntimeHooks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the parts of a runtime that a user wrote, and that a Java scheme keeps from running. */
final class ReplacedRuntime {
  /** The folders of the toolchains' runtimes and headers, as their line tables name them. */
  private static final Pattern TOOLCHAIN =
      Pattern.compile(
          "libsupc\\+\\+|libstdc\\+\\+|libgcc|libcxx|libunwind|include/c\\+\\+|gcc/include/|lib/(gcc|clang)/");

  /**
   * The files in which libstdc++ and libc++abi define a function, and one that they always link.
   */
  private static final Map<AbiFunction, Pattern> LIBRARY_FILES =
      Map.of(
          AbiFunction.GET_GLOBALS, Pattern.compile("(eh_globals|cxa_exception_storage)\\..*"),
          AbiFunction.THROW, Pattern.compile("(eh_throw|cxa_exception)\\..*"));

  private static final Pattern PERSONALITY_FILE = Pattern.compile("(eh|cxa)_personality\\..*");

  private static final int NAMED = 3;

  /** A search runs one image thousands of times, and reading its line table is slow. */
  private static final Map<ElfImage, List<String>> KNOWN =
      Collections.synchronizedMap(new WeakHashMap<>());

  private ReplacedRuntime() {}

  static Optional<String> warning(Guest guest) {
    if (!(guest.code().objects().get(0) instanceof MappedElf program)
        || StockRuntime.isFreestanding(program)) {
      return Optional.empty();
    }
    List<String> own = KNOWN.computeIfAbsent(program.image(), unused -> find(program, guest.isa()));
    String more = own.size() > NAMED ? " and %d more".formatted(own.size() - NAMED) : "";
    return own.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "the scheme has replaced the program's own %s%s; to test that code, use --scheme stock"
                .formatted(
                    own.stream()
                        .limit(NAMED)
                        .map(Names::function)
                        .collect(Collectors.joining(", ")),
                    more));
  }

  private static List<String> find(MappedElf program, Isa isa) {
    Set<AbiFunction.Level> levels = AbiFunction.Level.in(program, isa);
    LineTable lines = LineTable.of(program.image());
    List<String> own = new ArrayList<>();
    for (AbiFunction function : AbiFunction.values()) {
      boolean intercepted = levels.contains(function.level()) && RuntimeHooks.replaces(function);
      // The library's callers of the block are replaced, so its definition is idle wherever it is.
      boolean isBlock = function == AbiFunction.GET_GLOBALS;
      for (String name : function.symbols()) {
        Optional<Symbol> symbol = program.symbol(name);
        if (isBlock && program.symbol(RuntimeUse.WRAP + name).isPresent()) {
          own.add(RuntimeUse.WRAP + name);
        } else if (symbol.isPresent()
            && (intercepted
                ? isUsers(lines, symbol.get().address() - program.bias())
                    || lacksLibraryFile(program.image(), function)
                : isBlock)) {
          own.add(name);
        }
      }
    }
    return List.copyOf(own);
  }

  /** With no line table, the symbols still name the files that a static link has taken. */
  private static boolean lacksLibraryFile(ElfImage image, AbiFunction function) {
    Pattern file = LIBRARY_FILES.get(function);
    return file != null && namesFile(image, PERSONALITY_FILE) && !namesFile(image, file);
  }

  private static boolean namesFile(ElfImage image, Pattern file) {
    return image.symbols().stream()
        .anyMatch(each -> each.type() == ElfSymbol.STT_FILE && file.matcher(each.name()).matches());
  }

  private static boolean isUsers(LineTable lines, long address) {
    try {
      return lines
          .lineAt(address)
          .filter(line -> !TOOLCHAIN.matcher(line.file()).find())
          .isPresent();
    } catch (StowawayException damaged) {
      // The program runs just as well without its line table.
      return false;
    }
  }
}
