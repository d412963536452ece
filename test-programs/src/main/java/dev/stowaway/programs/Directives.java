package dev.stowaway.programs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the {@code // KEY: VALUE} comments before a program's first declaration ask for. An empty
 * list of targets, compilers or libraries means any.
 *
 * @param exclusions the targets that it cannot be run on, each with the reason
 * @param stockDiffers whether the program's own runtime gives the wrong answer
 * @param limit why {@code ra-slot} is known to give the wrong answer
 * @param linked shared libraries of the program's own that it is linked with
 * @param loaded shared libraries of the program's own that it opens with {@code dlopen}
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
    List<String> loaded) {
  private static final Pattern DIRECTIVE =
      Pattern.compile(
          "//\\s*(flags|isa|except|compiler|library|stock|limit|link|dlopen):\\s*(\\S.*)");
  private static final Pattern FOR_SOME_TARGETS =
      Pattern.compile("//\\s*on ([\\w -]+):\\s*((?:stock|limit):.*)");
  private static final Pattern LIBRARY_NAME = Pattern.compile("\\w+");

  /** Reads them. Those that begin {@code on ISA:} count only if that target is given. */
  static Directives parse(String fileName, String source, Optional<Target> target) {
    Map<String, List<String>> words = new HashMap<>();
    Map<Target, String> exclusions = new HashMap<>();
    List<String> lines = source.lines().map(String::strip).toList();
    boolean inBlockComment = false;
    for (int i = 0; i < lines.size(); i++) {
      String line = resolve(lines.get(i), target);
      Matcher directive = DIRECTIVE.matcher(line);
      if (inBlockComment || line.startsWith("/*")) {
        inBlockComment = !line.contains("*/");
      } else if (directive.matches()) {
        String key = directive.group(1);
        List<String> values = List.of(directive.group(2).split("\\s+", -1));
        try {
          values.forEach(value -> check(key, value));
          if (key.equals("except")) {
            exclusions.put(Target.named(values.get(0)), reason(values));
          }
        } catch (ProgramException e) {
          throw new ProgramException("%s:%d: %s".formatted(fileName, i + 1, e.getMessage()), e);
        }
        words.computeIfAbsent(key, unused -> new ArrayList<>()).addAll(values);
      } else if (!line.isEmpty() && !line.startsWith("//") && !line.startsWith("#")) {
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
        all.apply("dlopen"));
  }

  private static String resolve(String line, Optional<Target> target) {
    Matcher some = FOR_SOME_TARGETS.matcher(line);
    boolean applies =
        some.matches()
            && target.isPresent()
            && List.of(some.group(1).split(" ", -1)).contains(target.get().id());
    return applies ? "// " + some.group(2) : line;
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
      case "flags" -> Flags.checked(List.of(value));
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

  /** The optimisation level that the program insists on. */
  Optional<String> optimisation() {
    return flags.stream().filter(Flags::isOptimisation).reduce((first, last) -> last);
  }

  boolean needsSharedLibraries() {
    return !linked.isEmpty() || !loaded.isEmpty();
  }

  boolean allow(Build build) {
    return allows(targets, build.target())
        && !exclusions.containsKey(build.target())
        && allows(compilers, build.toolchain().family())
        && allows(libraries, build.toolchain().library())
        && (build.linkage() == Linkage.DYNAMIC || !needsSharedLibraries());
  }

  private static <T> boolean allows(List<T> choices, T value) {
    return choices.isEmpty() || choices.contains(value);
  }
}
