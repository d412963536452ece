package dev.stowaway.simulator.proposal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.SchemeChoice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the scheme that a command line names: a built-in one, or a user's file. */
public final class Proposals {
  private static final int MAX_FILE_SIZE = 1 << 20;
  private static final String TOML = ".toml";
  private static final String JAVA = ".java";
  private static final String ARCHIVE = ".a";

  private Proposals() {}

  /**
   * Reads a scheme. A Java file is compiled and runs as the user's own code, so the name must come
   * from the user and never from a trace.
   *
   * @param given a built-in name, or the path of a .toml, .java, .cpp or .a file
   * @param settings these override a file's
   */
  public static SchemeChoice choose(String given, Map<String, String> settings) {
    String lowerCase = given.toLowerCase(Locale.ROOT);
    if (lowerCase.endsWith(TOML)) {
      Path file = Path.of(given);
      return TomlProposal.parse(file, read(file)).with(settings);
    }
    if (lowerCase.endsWith(JAVA)) {
      Path file = Path.of(given);
      return SchemeChoice.custom(nameOf(file), JavaProposal.compile(file, read(file)))
          .from(nameOf(file), file)
          .with(settings);
    }
    if (isNative(given)) {
      Path file = Path.of(given);
      NativeRuntime runtime =
          lowerCase.endsWith(ARCHIVE)
              ? NativeRuntime.ofArchive(file)
              : NativeRuntime.ofSource(TestProgram.readAlone(file));
      return SchemeChoice.linked(nameOf(file), Optional.of(runtime))
          .from(nameOf(file), file)
          .with(settings);
    }
    return SchemeChoice.builtin(given, settings);
  }

  /** Whether {@link #choose} would take this for the name of a file. */
  public static boolean isFile(String given) {
    String lowerCase = given.toLowerCase(Locale.ROOT);
    return lowerCase.endsWith(TOML) || lowerCase.endsWith(JAVA) || isNative(given);
  }

  private static boolean isNative(String given) {
    return given.toLowerCase(Locale.ROOT).endsWith(ARCHIVE)
        || (Program.isSource(given) && !Program.isBundled(given));
  }

  /**
   * Reads several schemes, or with no names the built-in ones that run any binary.
   *
   * @param settings each applies to the schemes that have it, and at least one must
   */
  public static List<SchemeChoice> chooseAll(List<String> given, Map<String, String> settings) {
    List<String> names = given.isEmpty() ? SchemeChoice.namesForAnyBinary() : given;
    List<SchemeChoice> schemes = names.stream().distinct().map(n -> choose(n, Map.of())).toList();
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      Predicate<SchemeChoice> hasIt = scheme -> scheme.keys().contains(setting.getKey());
      // If no scheme has the setting, the first one's error lists the settings that exist.
      Predicate<SchemeChoice> takesIt = schemes.stream().anyMatch(hasIt) ? hasIt : scheme -> true;
      Map<String, String> change = Map.ofEntries(setting);
      schemes = schemes.stream().map(s -> takesIt.test(s) ? s.with(change) : s).toList();
    }
    Set<String> seen = new HashSet<>();
    for (SchemeChoice scheme : schemes) {
      if (!seen.add(scheme.name())) {
        throw new StowawayException(
            "two schemes are named %s; rename one of their files".formatted(scheme.name()));
      }
    }
    return schemes;
  }

  /** The file's name, with its extension only if it would pass for a built-in scheme without. */
  static String nameOf(Path file) {
    String whole = file.getFileName().toString();
    String stem = whole.substring(0, whole.lastIndexOf('.'));
    return stem.isEmpty() || SchemeChoice.names().contains(stem) ? whole : stem;
  }

  private static String read(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new StowawayException(file + " is not a file; check the path");
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_FILE_SIZE + 1);
      if (bytes.length > MAX_FILE_SIZE) {
        throw new StowawayException(file + " is larger than 1 MiB; make it smaller");
      }
      String text = new String(bytes, UTF_8);
      if (text.indexOf('\0') >= 0) {
        throw new StowawayException(file + " is not UTF-8 text; save it in that encoding");
      }
      return text.replaceFirst("^\uFEFF", "");
    } catch (IOException e) {
      throw new StowawayException("cannot read " + file + "; check its permissions", e);
    }
  }
}
