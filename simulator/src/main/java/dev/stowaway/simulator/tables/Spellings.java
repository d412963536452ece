package dev.stowaway.simulator.tables;

import dev.stowaway.support.text.Typos;
import dev.stowaway.traces.names.Names;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/**
 * The ways in which a user may write one function's name.
 *
 * @param full demangled, and without the suffix of a clone such as {@code .cold}
 * @param forms from the most exact to the least, without spaces
 */
record Spellings(String full, List<String> forms) {
  /** The distance of a name that is not worth suggesting. */
  static final int FAR = Integer.MAX_VALUE;

  private static final int MAX_EDITS = 3;
  private static final int MAX_COMPARED_LENGTH = 200;
  private static final Pattern ABI_TAG = Pattern.compile("\\[abi:\\w+]");
  private static final Pattern INNERMOST_ARGUMENTS = Pattern.compile("(?<!operator<?)<[^<>]*>");
  private static final Pattern RETURN_TYPE =
      Pattern.compile("^.*?(?<!operator|anonymous) (?=[^ ]*$|[^ ]*operator|\\(anonymous)");

  static Spellings of(String symbol) {
    String whole = symbol.replaceFirst("(?<=.)\\..*", "");
    String full = Names.function(whole);
    String signature = ABI_TAG.matcher(full).replaceAll("");
    String name = withoutParameters(signature);
    String plain = RETURN_TYPE.matcher(withoutArguments(name)).replaceFirst("");
    return new Spellings(
        full,
        List.of(
                whole.equals(symbol) ? "" : symbol,
                whole,
                full,
                signature,
                signature.substring(0, signature.lastIndexOf(')') + 1),
                name,
                plain)
            .stream()
            .map(Spellings::squeezed)
            .toList());
  }

  /** How exactly the user's words name this function, with 0 for the most; empty if they do not. */
  OptionalInt match(String wanted) {
    String words = squeezed(wanted);
    if (words.isEmpty()) {
      return OptionalInt.empty();
    } else if (forms.contains(words)) {
      return OptionalInt.of(0);
    }
    // Scopes, and a template's return type, may be left off the front.
    boolean fits =
        forms.stream().anyMatch(form -> form.endsWith("::" + words))
            || endsWithWords(full, wanted)
            || endsWithWords(withoutParameters(full), wanted);
    return fits ? OptionalInt.of(1) : OptionalInt.empty();
  }

  /** How far the user's words are from this function's name, by typing errors or by a part. */
  int distance(String wanted) {
    String plain = forms.get(forms.size() - 1).toLowerCase(Locale.ROOT);
    String words = squeezed(withoutArguments(withoutParameters(wanted))).toLowerCase(Locale.ROOT);
    if (Math.max(plain.length(), words.length()) > MAX_COMPARED_LENGTH) {
      return FAR;
    }
    int edits =
        Math.min(Typos.edits(words, plain), Typos.edits(unqualified(words), unqualified(plain)));
    if (edits <= Math.min(MAX_EDITS, 1 + unqualified(words).length() / 4)) {
      return edits;
    }
    return plain.contains(words) ? MAX_EDITS + 1 : FAR;
  }

  private static boolean endsWithWords(String name, String wanted) {
    return name.endsWith(" " + wanted.strip()) && !name.endsWith("operator " + wanted.strip());
  }

  private static String squeezed(String name) {
    return name.replace(" ", "");
  }

  private static String unqualified(String name) {
    return name.substring(name.lastIndexOf(':') + 1);
  }

  private static String withoutParameters(String signature) {
    int depth = 0;
    for (int i = signature.lastIndexOf(')'); i >= 0; i--) {
      depth += signature.charAt(i) == ')' ? 1 : signature.charAt(i) == '(' ? -1 : 0;
      if (depth == 0) {
        return signature.substring(0, i);
      }
    }
    return signature;
  }

  private static String withoutArguments(String name) {
    String shorter = INNERMOST_ARGUMENTS.matcher(name).replaceAll("");
    return shorter.equals(name) ? name : withoutArguments(shorter);
  }
}
