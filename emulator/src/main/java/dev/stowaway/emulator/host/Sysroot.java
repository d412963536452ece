package dev.stowaway.emulator.host;

import dev.stowaway.abi.StowawayException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A folder that holds a system's libraries under {@code lib} or {@code usr/lib}.
 *
 * @param triplet the name of the ISA's own folders, such as {@code aarch64-linux-gnu}
 */
public record Sysroot(Path root, String triplet) {
  private static final int MAX_LINKS = 40;

  /**
   * Looks for a loader in Debian's cross layout and in its native and multiarch one. If both have
   * it, the one with more of the needed libraries wins.
   */
  public static Optional<Sysroot> find(String triplet, String loader, List<String> needed) {
    return Stream.of(Path.of("/usr", triplet), Path.of("/"))
        .map(root -> new Sysroot(root, triplet))
        .filter(sysroot -> sysroot.has(loader))
        .max(Comparator.comparingLong(sysroot -> needed.stream().filter(sysroot::has).count()));
  }

  /** The library folders in the order of search, as the guest names them. */
  static List<String> guestFolders(String triplet) {
    return List.of(
        "/lib/" + triplet,
        "/usr/lib/" + triplet,
        "/lib64",
        "/usr/lib64",
        "/lib",
        "/usr/lib",
        "/usr/local/lib");
  }

  /** The folders that {@code ldconfig} would put in the loader's cache, and then the usual ones. */
  List<Path> folders() {
    List<String> all = new ArrayList<>();
    configure(inside("/etc/ld.so.conf"), all, new HashSet<>());
    all.addAll(guestFolders(triplet));
    return all.stream().map(this::inside).toList();
  }

  /** Reads a file in the format of ldconfig(8): folders, comments, and includes of a pattern. */
  private void configure(Path file, List<String> folders, Set<Path> seen) {
    try {
      if (!Files.isRegularFile(follow(file)) || !seen.add(follow(file).toRealPath())) {
        return;
      }
      for (String line :
          new String(Files.readAllBytes(follow(file)), StandardCharsets.UTF_8).lines().toList()) {
        String text = line.replaceFirst("#.*", "").strip();
        if (text.matches("include\\s.*")) {
          for (String pattern : text.replaceFirst("include\\s+", "").split("\\s+", -1)) {
            matches(pattern.startsWith("/") ? inside(pattern) : file.resolveSibling(pattern))
                .forEach(each -> configure(each, folders, seen));
          }
        } else if (text.startsWith("/")) {
          folders.add(text);
        }
      }
    } catch (IOException | IllegalArgumentException e) {
      throw new StowawayException(
          "cannot read %s (%s); mend it, or give another --sysroot".formatted(file, e.getMessage()),
          e);
    }
  }

  private static List<Path> matches(Path pattern) throws IOException {
    List<Path> files = new ArrayList<>();
    if (Files.isDirectory(pattern.resolveSibling(""))) {
      try (var entries =
          Files.newDirectoryStream(
              pattern.resolveSibling(""), String.valueOf(pattern.getFileName()))) {
        entries.forEach(files::add);
      }
    }
    return files.stream().sorted().toList();
  }

  /** The host's path for an absolute path of the system. */
  Path inside(String absolute) {
    return Path.of(root.toString(), absolute);
  }

  /** Follows links as if the sysroot were the root, as a copied system's absolute links need. */
  Path follow(Path path) {
    Path result = path;
    try {
      for (int links = 0; links < MAX_LINKS && Files.isSymbolicLink(result); links++) {
        Path target = Files.readSymbolicLink(result);
        boolean outside = target.isAbsolute() && !target.startsWith(root);
        result = outside ? inside(target.toString()) : result.resolveSibling(target);
      }
      return result;
    } catch (IOException e) {
      return path;
    }
  }

  private boolean has(String name) {
    return Libraries.isPath(name)
        && guestFolders(triplet).stream()
            .anyMatch(folder -> Files.isRegularFile(follow(inside(folder).resolve(name))));
  }
}
