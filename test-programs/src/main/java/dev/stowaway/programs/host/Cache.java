package dev.stowaway.programs.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.programs.ProgramException;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Folders of build products, named by a hash of all that went into them. */
public record Cache(Path root) {
  private static final int KEY_BYTES = 12;
  private static final Duration KEPT_UNUSED = Duration.ofDays(30);

  /** Matches an entry's name, and that of a scratch folder which a killed command left behind. */
  private static final Pattern OWN_NAME =
      Pattern.compile("\\p{XDigit}{%d}|%s.*".formatted(2 * KEY_BYTES, Scratch.PREFIX));

  /** Writes an entry's files into an empty folder. */
  public interface Filler {
    void fill(Path folder) throws IOException;
  }

  /** {@code STOWAWAY_CACHE}, or else the place that the XDG base directory rules give. */
  public static Path defaultRoot(Map<String, String> environment) {
    Function<String, Optional<Path>> folder =
        name -> Optional.ofNullable(environment.get(name)).filter(v -> !v.isEmpty()).map(Path::of);
    Path userCache =
        folder.apply("XDG_CACHE_HOME").orElse(Path.of(System.getProperty("user.home"), ".cache"));
    return folder.apply("STOWAWAY_CACHE").orElse(userCache.resolve("stowaway"));
  }

  /** The entry for the inputs. It appears by one rename, so nobody sees it half written. */
  public Path entry(List<String> inputs, Filler filler) {
    Path programs = root.toAbsolutePath().resolve("programs");
    Path entry = programs.resolve(key(inputs));
    if (Files.isDirectory(entry)) {
      // This marks it as used. It fails, and no harm is done, in a cache that is read-only.
      entry.toFile().setLastModified(System.currentTimeMillis());
      return entry;
    }
    evictUnused(programs);
    try (Scratch scratch = Scratch.in(programs)) {
      filler.fill(scratch.folder());
      Files.move(scratch.folder(), entry, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      // The rename fails when another command has just built the same entry, which will do.
      if (!Files.isDirectory(entry)) {
        throw new ProgramException(
            "cannot write to the cache %s; set STOWAWAY_CACHE to a writable folder".formatted(root),
            e);
      }
    }
    return entry;
  }

  /** An entry that is one file with this content. */
  public Path file(String name, byte[] content) {
    return entry(
            List.of(name, HexFormat.of().formatHex(content)),
            folder -> Files.write(folder.resolve(name), content))
        .resolve(name);
  }

  private static void evictUnused(Path programs) {
    long oldest = System.currentTimeMillis() - KEPT_UNUSED.toMillis();
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(programs)) {
      for (Path folder : folders) {
        if (OWN_NAME.matcher(String.valueOf(folder.getFileName())).matches()
            && Files.getLastModifiedTime(folder).toMillis() < oldest) {
          Scratch.delete(folder);
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      // The cache is new or read-only, or another command is evicting. The next one tries again.
    }
  }

  private static String key(List<String> inputs) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      inputs.forEach(input -> digest.update((input.length() + ":" + input).getBytes(UTF_8)));
      return HexFormat.of().formatHex(digest.digest(), 0, KEY_BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java platform has SHA-256", e);
    }
  }
}
