package dev.stowaway.programs.source;

import dev.stowaway.programs.Choices;
import dev.stowaway.programs.ProgramException;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.programs.toolchain.Flags;
import dev.stowaway.programs.toolchain.LinkOptions;
import dev.stowaway.programs.toolchain.LinkageKind;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.programs.toolchain.Toolchain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the {@code // KEY: VALUE} comments before a program's first declaration ask for. An empty
 * list of targets, compilers or libraries means any.
 *
 * @param exclusions the targets that it cannot be run on, each with the reason
 * @param stockDiffers whether the program's own runtime gives the wrong answer
 * @param limit why {@code ra-slot} is known to give the wrong answer
 * @param linked shared libraries of the program's own that it is linked with
 * @param loaded shared libraries of the program's own that it opens with {@code dlopen}
 * @param linkOptions as the compiler takes them
 * @param programFlags in a native runtime: compiler options for the programs that it is linked into
 */
public record Directives(
    List<String> flags,
    List<Target> targets,
    Map<Target, String> exclusions,
    List<String> compilers,
    List<String> libraries,
    boolean stockDiffers,
    Optional<String> limit,
    List<String> linked,
    List<String> loaded,
    List<String> linkOptions,
    List<String> programFlags) {
  private static final Pattern DIRECTIVE =
      Pattern.compile(
          "(?iU)//[/!]?\\s*(?:on\\s+(?<targets>[\\w ,-]+):\\s*)?"
              + "(?<key>flags|isa|except|compiler|library|stock|limit|link|dlopen"
              + "|link-options|program-flags)\\s*:\\s*(?<values>\\S.*)");
  private static final Pattern LIBRARY_NAME = Pattern.compile("\\w+");

  /** Reads them. Those that begin {@code on ISA:} count only if that target is given. */
  static Directives parse(String fileName, String source, Optional<Target> target) {
    Map<String, List<String>> words = new HashMap<>();
    Map<Target, String> exclusions = new HashMap<>();
    List<String> lines = source.lines().map(String::strip).toList();
    boolean inBlockComment = false;
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      Matcher directive = DIRECTIVE.matcher(line);
      boolean continuesMacro = i > 0 && lines.get(i - 1).endsWith("\\");
      if (inBlockComment || line.startsWith("/*")) {
        inBlockComment = !line.contains("*/");
      } else if (directive.matches()) {
        String key = directive.group("key").toLowerCase(Locale.ROOT);
        try {
          List<String> values = values(key, directive.group("values"));
          if (key.equals("except")) {
            exclusions.put(Target.named(values.get(0).toLowerCase(Locale.ROOT)), reason(values));
          }
          if (appliesTo(target, directive.group("targets"), key)) {
            words.computeIfAbsent(key, unused -> new ArrayList<>()).addAll(values);
          }
        } catch (ProgramException e) {
          if (!mayBeProse(line, key, directive.group("values"))) {
            throw new ProgramException("%s:%d: %s".formatted(fileName, i + 1, e.getMessage()), e);
          }
        }
      } else if (!line.isEmpty()
          && !line.startsWith("//")
          && !line.startsWith("#")
          && !continuesMacro) {
        break;
      }
    }
    Function<String, List<String>> all = key -> List.copyOf(words.getOrDefault(key, List.of()));
    return new Directives(
        all.apply("flags"),
        all.apply("isa").stream().map(Target::named).toList(),
        Map.copyOf(exclusions),
        all.apply("compiler"),
        all.apply("library"),
        words.containsKey("stock"),
        Optional.ofNullable(words.get("limit")).map(reason -> String.join(" ", reason)),
        all.apply("link"),
        all.apply("dlopen"),
        LinkOptions.forCompiler(all.apply("link-options")),
        all.apply("program-flags"));
  }

  private static List<String> values(String key, String text) {
    boolean anyCase = List.of("isa", "compiler", "library", "stock").contains(key);
    List<String> values =
        List.of(
            (anyCase ? text.toLowerCase(Locale.ROOT) : text)
                .replaceFirst("(?U)\\s+$", "")
                .split("(?U)\\s+", -1));
    values.forEach(value -> check(key, value));
    return values;
  }

  private static boolean appliesTo(Optional<Target> target, @Nullable String targets, String key) {
    if (targets == null) {
      return true;
    }
    List<Target> named =
        Pattern.compile("[ ,]+")
            .splitAsStream(targets.toLowerCase(Locale.ROOT))
            .map(Target::named)
            .toList();
    if (!List.of("stock", "limit", "link-options", "program-flags").contains(key)) {
      throw new ProgramException(
          "only 'stock', 'limit', 'link-options' and 'program-flags' can be given for some ISAs; remove 'on %s:'"
              .formatted(targets));
    }
    return target.filter(named::contains).isPresent();
  }

  /**
   * Whether a line with a wrong value is an ordinary comment, such as "// Link: https://..." or "//
   * Compiler: GCC 12". With its key in lower case it never is.
   */
  private static boolean mayBeProse(String line, String key, String values) {
    return !line.matches("//\\s*(on [a-z0-9 -]+:\\s*)?" + key + ":.*")
        && !key.equals("isa")
        && !((key.endsWith("flags") || key.equals("link-options")) && values.startsWith("-"));
  }

  private static String reason(List<String> exclusion) {
    if (exclusion.size() == 1) {
      throw new ProgramException(
          "an exclusion needs its reason; write, say, 'except: cortex-m has no threads'");
    }
    return String.join(" ", exclusion.subList(1, exclusion.size()));
  }

  private static void check(String key, String value) {
    switch (key) {
      case "flags", "program-flags" -> Flags.checked(List.of(value));
      case "link-options" -> LinkOptions.forCompiler(List.of(value));
      case "isa" -> Target.named(value);
      case "compiler" -> Choices.find(ofToolchains(Toolchain::family), key, value);
      case "library" -> Choices.find(ofToolchains(Toolchain::library), key, value);
      case "stock" -> Choices.find(List.of("differs"), "stock verdict", value);
      case "link", "dlopen" -> {
        if (!LIBRARY_NAME.matcher(value).matches()) {
          throw new ProgramException(
              "'%s' is not a library name; write NAME for the source lib/NAME.cpp"
                  .formatted(value));
        }
      }
      default -> {} // A reason is free text.
    }
  }

  private static List<String> ofToolchains(Function<Toolchain, String> property) {
    return Arrays.stream(Toolchain.values()).map(property).distinct().toList();
  }

  /** The optimisation level in the program's own flags, which overrides the build's. */
  Optional<String> optimisation() {
    return flags.stream().filter(Flags::isOptimisation).reduce((first, last) -> last);
  }

  public boolean needsSharedLibraries() {
    return !linked.isEmpty() || !loaded.isEmpty();
  }

  boolean allow(Build build) {
    return allows(targets, build.target())
        && !exclusions.containsKey(build.target())
        && allows(compilers, build.toolchain().family())
        && allows(libraries, build.toolchain().library())
        && (build.linkage() == LinkageKind.DYNAMIC || !needsSharedLibraries());
  }

  private static <T> boolean allows(List<T> choices, T value) {
    return choices.isEmpty() || choices.contains(value);
  }
}
