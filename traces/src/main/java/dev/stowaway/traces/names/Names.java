package dev.stowaway.traces.names;

import com.github.zhkl0228.demumble.DemanglerFactory;
import com.github.zhkl0228.demumble.GccDemangler;
import dev.stowaway.support.text.Text;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Demangles names for display. The results are {@linkplain Text#safe safe to print}.
 *
 * <p>The demangler is native code that recurses and has no limits, and a name can double its own
 * expansion every few characters. A name that might be too much for it stays mangled.
 */
public final class Names {
  private static final int MAX_MANGLED_LENGTH = 1024;
  private static final double MAX_EXPANSION = 1 << 24;
  private static final int MAX_SHOWN_LENGTH = 2000;
  private static final int MAX_CACHED = 4096;

  private static final Pattern MANGLED = Pattern.compile("_Z[\\w.$]+");
  private static final Pattern SYMBOL_IN_TEXT = Pattern.compile("(?<!\\S)" + MANGLED);

  /** A substitution or template parameter (Itanium C++ ABI, 5.1), or text that looks like one. */
  private static final Pattern BACK_REFERENCE = Pattern.compile("(?=([ST][0-9A-Z]*_))");

  private static final Pattern PACK_EXPANSION = Pattern.compile("Dp|sp|sZ|f[lrLR]");
  private static final String TYPE_NAME_SYMBOL = "_ZTS";
  private static final String TYPE_NAME_WORDS = "typeinfo name for ";

  private static final GccDemangler DEMANGLER = DemanglerFactory.createDemangler();
  private static final Map<String, String> CACHE = new ConcurrentHashMap<>();

  private Names() {}

  /** A symbol, such as {@code parse(int)} for {@code _Z5parsei}. */
  public static String function(String symbol) {
    if (CACHE.size() > MAX_CACHED) {
      CACHE.clear();
    }
    return symbol.length() > MAX_MANGLED_LENGTH
        ? display(symbol)
        : CACHE.computeIfAbsent(symbol, each -> display(demangle(each)));
  }

  /** A message with each symbol in it demangled. */
  public static String within(String message) {
    return SYMBOL_IN_TEXT
        .matcher(Text.safe(message))
        .replaceAll(symbol -> Matcher.quoteReplacement(function(symbol.group())));
  }

  /** A type as {@code type_info::name()} spells it, such as {@code int} for {@code i}. */
  public static String type(String mangled) {
    // g++ marks the names of types with internal linkage by a star.
    String name = function(TYPE_NAME_SYMBOL + mangled.substring(mangled.startsWith("*") ? 1 : 0));
    return name.startsWith(TYPE_NAME_WORDS)
        ? name.substring(TYPE_NAME_WORDS.length())
        : display(mangled);
  }

  private static String demangle(String symbol) {
    if (!MANGLED.matcher(symbol).matches() || expansionBound(symbol) > MAX_EXPANSION) {
      return symbol;
    }
    try {
      String name = DEMANGLER.demangle(symbol);
      return name == null || name.isEmpty() ? symbol : name;
    } catch (RuntimeException malformed) {
      return symbol; // Where there is no native demangler, the Java one throws on a bad name.
    }
  }

  /**
   * A part that is referred to n times is printed at most n + 1 times as often, and an expansion
   * repeats its pattern once for each element of a pack, which begins with J.
   */
  private static double expansionBound(String symbol) {
    Map<String, Integer> references = new HashMap<>();
    for (Matcher found = BACK_REFERENCE.matcher(symbol); found.find(); ) {
      references.merge(found.group(1), 1, Integer::sum);
    }
    double bound = symbol.length();
    for (int count : references.values()) {
      bound *= count + 1;
    }
    int pack = symbol.indexOf('J');
    long expansions = PACK_EXPANSION.matcher(symbol).results().count();
    return pack < 0 ? bound : bound * Math.pow(symbol.length() - pack, (double) expansions);
  }

  private static String display(String name) {
    return Text.safe(name, MAX_SHOWN_LENGTH);
  }
}
