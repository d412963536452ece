package dev.stowaway.support.access;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.support.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a guest may have of the host, besides its standard streams.
 *
 * @param sysroot where the system's libraries are; empty to search the usual places
 * @param libraryPath further folders of shared libraries
 * @param workingFolder the absolute path at which the guest starts, if it has any grants
 * @param changesHost whether writes reach the host's files; if not, they go to a private copy
 * @param programPath the guest's name for its own file, if that is not to be worked out
 * @param embedded files that take the place of the host's. Libraries then come from the sysroot
 *     alone.
 */
public record HostAccess(
    Optional<Path> sysroot,
    List<Path> libraryPath,
    List<Grant> grants,
    Map<String, String> environment,
    Path workingFolder,
    boolean changesHost,
    Optional<String> programPath,
    Optional<FileSource> embedded) {

  /** No folder and no variable. */
  public static final HostAccess NONE = of(Optional.empty(), List.of(), List.of(), Map.of());

  /** A folder that the guest may use, by the absolute path that it has on the host. */
  public record Grant(Path folder, boolean writable) {
    public Grant {
      folder = folder.toAbsolutePath();
      // After a link, ".." does not undo the name before it.
      folder = (folder + "/").contains("/../") ? folder : folder.normalize();
    }

    public String option() {
      return writable ? "--writable-dir" : "--dir";
    }
  }

  public HostAccess {
    libraryPath = List.copyOf(libraryPath);
    grants = List.copyOf(grants);
    environment = Collections.unmodifiableMap(new TreeMap<>(environment));
    environment.forEach(HostAccess::requireVariable);
  }

  /**
   * Access from the current folder, with a private copy of whatever is written.
   *
   * @throws StowawayException if a folder does not exist
   */
  public static HostAccess of(
      Optional<Path> sysroot,
      List<Path> libraryPath,
      List<Grant> grants,
      Map<String, String> environment) {
    sysroot.ifPresent(folder -> requireFolder(folder, "--sysroot"));
    libraryPath.forEach(folder -> requireFolder(folder, "--library-path"));
    grants.forEach(grant -> requireFolder(grant.folder, grant.option()));
    return new HostAccess(
        sysroot,
        libraryPath,
        grants,
        environment,
        Path.of("").toAbsolutePath(),
        false,
        Optional.empty(),
        Optional.empty());
  }

  /** The same, but what the guest writes stays on the host. */
  public HostAccess changingHost() {
    return new HostAccess(
        sysroot, libraryPath, grants, environment, workingFolder, true, programPath, embedded);
  }

  /** Whether a path of the host, with all links followed, lies in a granted folder. */
  public boolean covers(Path path) {
    try {
      Path real = path.toRealPath();
      for (Grant grant : grants) {
        if (real.startsWith(grant.folder.toRealPath())) {
          return true;
        }
      }
      return false;
    } catch (IOException missing) {
      return false;
    }
  }

  /** The options that give this access. */
  public List<String> arguments() {
    List<String> words = new ArrayList<>();
    sysroot.ifPresent(folder -> words.add("--sysroot=" + folder));
    libraryPath.forEach(folder -> words.add("--library-path=" + folder));
    grants.forEach(grant -> words.add(grant.option() + "=" + grant.folder));
    environment.forEach((name, value) -> words.add("--env=" + name + "=" + value));
    return words;
  }

  private static void requireFolder(Path folder, String option) {
    if (!Files.isDirectory(folder)) {
      throw new StowawayException(folder + " is not a folder; check " + option);
    }
  }

  private static void requireVariable(String name, String value) {
    if (name.isEmpty() || name.contains("=") || (name + value).contains("\0")) {
      throw new StowawayException(
          "%s cannot be an environment variable; give --env NAME or --env NAME=VALUE"
              .formatted(Text.quote(name + "=" + value)));
    }
  }
}
