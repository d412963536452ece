package dev.stowaway.traces.names;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names as a programmer writes them: {@code std::string}, with no default template arguments, no
 * inline namespaces and no mark of the optimiser's copies. They are safe to print.
 */
public final class SourceNames {
  private static final int MAX_CACHED = 4096;
  private static final String ANONYMOUS = "(anonymous namespace)";
  private static final Map<String, String> CACHE = new ConcurrentHashMap<>();

  /** Such as {@code .isra.0}, {@code .constprop.1} and {@code .cold}. */
  private static final Pattern CLONE = Pattern.compile("(?<=\\w)\\.[a-z_].*");

  private static final Pattern HIDDEN = Pattern.compile("(?<=::)__(cxx11|1)::|\\[abi:\\w+]");
  private static final Pattern DEFAULT_ARGUMENT =
      Pattern.compile(", std::(allocator|char_traits|default_delete|less|hash|equal_to)<");
  private static final Pattern BASIC =
      Pattern.compile("std::basic_(string(?:_view)?|\\w*stream|\\w+buf)<(char|wchar_t)>");
  private static final Pattern LAST_WORD = Pattern.compile("(~?\\w++)\\W*+$");
  private static final Pattern QUALIFIER = Pattern.compile("\\b(const|volatile)\\b");

  private SourceNames() {}

  /** A function, by its symbol or by the plain name that debug information gives it. */
  public static String function(String symbol) {
    if (CACHE.size() > MAX_CACHED) {
      CACHE.clear();
    }
    return CACHE.computeIfAbsent(
        symbol, each -> withoutResult(simplify(Names.function(withoutClone(each)))));
  }

  /** A type as {@code type_info::name()} spells it. */
  public static String type(String mangled) {
    return simplify(Names.type(mangled));
  }

  /** A function's own name, with no scope, template arguments or parameters. */
  public static String identifier(String symbol) {
    return lastWord(function(symbol));
  }

  /** The same for a type, or for what it points to. */
  public static String typeIdentifier(String mangled) {
    return lastWord(type(mangled));
  }

  public static boolean isDestructor(String symbol) {
    return identifier(symbol).startsWith("~");
  }

  private static String withoutClone(String symbol) {
    return symbol.matches("[\\w.$]+") ? CLONE.matcher(symbol).replaceFirst("") : symbol;
  }

  private static String simplify(String name) {
    StringBuilder text = new StringBuilder(HIDDEN.matcher(name).replaceAll(""));
    // A default argument comes last in its list, or becomes the last once the next has gone.
    List<MatchResult> found = DEFAULT_ARGUMENT.matcher(text.toString()).results().toList();
    for (int i = found.size() - 1; i >= 0; i--) {
      int end = afterBrackets(text, found.get(i).end());
      if (text.substring(end).stripLeading().startsWith(">")) {
        text.delete(found.get(i).start(), end);
      }
    }
    return BASIC
        .matcher(text.toString().replaceAll(" +>", ">"))
        .replaceAll(basic -> "std::" + (basic.group(2).equals("char") ? "" : "w") + basic.group(1))
        .replaceAll("(std::(w?)(\\w+)::~?)basic_\\3\\b", "$1$2$3");
  }

  /** Only a template's symbol has the type of its result, which ends at a space before its name. */
  private static String withoutResult(String function) {
    String outside = outsideBrackets(function.replace(ANONYMOUS, "_".repeat(ANONYMOUS.length())));
    int parameters = outside.indexOf(">(");
    return parameters < 0
            || parameters + 1 != outside.indexOf('(')
            || outside.lastIndexOf("operator", parameters) >= 0
        ? function
        : function.substring(outside.lastIndexOf(' ', parameters) + 1);
  }

  /** A name with dots for what lies between its brackets. */
  private static String outsideBrackets(String name) {
    StringBuilder outside = new StringBuilder();
    int depth = 0;
    for (int i = 0; i < name.length(); i++) {
      char next = name.charAt(i);
      depth -= depth > 0 && (next == '>' || next == ')') ? 1 : 0;
      outside.append(depth == 0 ? next : '.');
      depth += next == '<' || next == '(' ? 1 : 0;
    }
    return outside.toString();
  }

  /** The index after the {@code >} that closes the list in which {@code start} lies. */
  private static int afterBrackets(CharSequence text, int start) {
    int at = start;
    for (int depth = 1; depth > 0 && at < text.length(); at++) {
      depth += text.charAt(at) == '<' ? 1 : text.charAt(at) == '>' ? -1 : 0;
    }
    return at;
  }

  private static String lastWord(String name) {
    Matcher word = LAST_WORD.matcher(outsideBrackets(QUALIFIER.matcher(name).replaceAll("")));
    return word.find() ? word.group(1) : "";
  }
}
