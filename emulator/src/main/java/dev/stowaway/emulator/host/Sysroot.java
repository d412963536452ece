package dev.stowaway.emulator.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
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

  List<Path> folders() {
    return guestFolders(triplet).stream().map(this::inside).toList();
  }

  /** Where a library of this name could be. */
  List<Path> candidates(String name) {
    return folders().stream().map(folder -> follow(folder.resolve(name))).toList();
  }

  /** The host's path for an absolute path of the system. */
  Path inside(String absolute) {
    return root.resolve(absolute.substring(1));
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
    return FileView.isPath(name) && candidates(name).stream().anyMatch(Files::isRegularFile);
  }
}
