package dev.stowaway.emulator.host;

import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.support.access.HostAccess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The shared objects of its own ISA that a dynamically linked guest can read without a grant. Their
 * folders have fixed names in the guest, so that a run does not depend on where they are.
 */
public final class Libraries {
  /** The guest's name for the program's folder, unless that is granted. */
  public static final String PROGRAM_FOLDER = "/app";

  /** The guest knows the folders of the library path by this name and a number from 1. */
  public static final String LIBRARY_FOLDER = "/opt/lib";

  /** Bounds the cache of paths. A dynamic loader tries a few dozen for each library. */
  private static final int MAX_RESOLVED = 1000;

  /** A file of the host that a guest's path may stand for, and the folder that holds its name. */
  private record Candidate(Path file, Path folder) {}

  private final ElfImage program;
  private final Path programFolder;
  private final Sysroot sysroot;
  private final Limits limits;
  private final Optional<Path> boundary;
  private final Map<String, Path> mounts = new LinkedHashMap<>();
  private final List<Path> searched;
  private final List<Path> granted;
  private final Map<String, List<Candidate>> resolved = new HashMap<>();
  private final Map<String, List<Path>> resolvedRunPaths = new HashMap<>();
  private final Set<Path> runPath = new HashSet<>();
  private final Map<Path, Long> inodes = new HashMap<>();

  /**
   * Finds the folders.
   *
   * @param guestFolder the guest's name for the program's folder
   */
  public Libraries(
      ElfImage program,
      Path programFolder,
      String guestFolder,
      Sysroot sysroot,
      HostAccess access,
      Limits limits) {
    this.program = program;
    this.programFolder = programFolder;
    this.limits = limits;
    this.sysroot = sysroot;
    boundary = access.embedded().flatMap(unused -> realPath(sysroot.root()));
    access
        .libraryPath()
        .forEach(folder -> mounts.put(LIBRARY_FOLDER + (mounts.size() + 1), folder));
    mounts.putIfAbsent(guestFolder, programFolder);
    // The program's folder comes last, so that it never hides a library that Linux would load.
    searched = realPaths(Stream.concat(sysroot.folders().stream(), Stream.of(programFolder)));
    granted = realPaths(Stream.concat(mounts.values().stream(), searched.stream()));
  }

  public Optional<SharedObject> open(String guestPath) {
    for (Path file : resolve(guestPath)) {
      try {
        Path absolute = absolute(guestPath);
        ElfImage image = SharedObject.read(file, String.valueOf(absolute.getFileName()), limits);
        if (image.positionIndependent() && image.isa() == program.isa()) {
          followRunPath(image, file.resolveSibling(""));
          long inode = inodes.computeIfAbsent(file, unused -> inodes.size() + 1L);
          return Optional.of(new SharedObject(absolute.toString(), inode, image));
        }
      } catch (LimitException tooLarge) {
        throw tooLarge;
      } catch (IOException | StowawayException notALibrary) {
        // The guest is not told about this file, and a later candidate may be a library.
      }
    }
    return Optional.empty();
  }

  /** Folders must be visible, because the loader skips one that it is told does not exist. */
  public boolean isFolder(String guestPath) {
    return isPath(guestPath)
        && (systemFolders().contains(absolute(guestPath).toString())
            || resolve(guestPath).stream().anyMatch(Files::isDirectory));
  }

  static boolean isPath(String text) {
    try {
      return !Path.of(text).toString().isEmpty();
    } catch (InvalidPathException e) {
      return false;
    }
  }

  /** Forgets which files an earlier run opened. */
  void startRun() {
    inodes.clear();
    runPath.clear();
    followRunPath(program, programFolder);
  }

  /** Opens the folders that an object names for its own libraries (ld.so(8), "Rpath tokens"). */
  private void followRunPath(ElfImage image, Path origin) {
    for (String entry : image.runPath()) {
      String folder = entry.replace("${ORIGIN}", "$ORIGIN").replace("$ORIGIN", origin.toString());
      if (isPath(folder)) {
        runPath.addAll(
            resolvedRunPaths.computeIfAbsent(
                folder, text -> realPaths(Stream.of(sysroot.inside(text), Path.of(text)))));
      }
    }
  }

  /** The host paths that a guest's path may stand for and that it may read, best first. */
  private List<Path> resolve(String guestPath) {
    if (resolved.size() > MAX_RESOLVED) {
      resolved.clear();
    }
    return resolved.computeIfAbsent(guestPath, this::candidates).stream()
        .filter(this::isAllowed)
        .map(Candidate::file)
        .toList();
  }

  private boolean isAllowed(Candidate candidate) {
    Path file = candidate.file;
    return boundary.map(file::startsWith).orElse(true)
        && (granted.stream().anyMatch(file::startsWith)
            || runPath.contains(file)
            || (runPath.contains(candidate.folder) && runPath.contains(file.getParent())));
  }

  private List<Candidate> candidates(String guestPath) {
    if (!isPath(guestPath)) {
      return List.of();
    }
    // Not normalised, because "/app/.." is the folder above the program's.
    Path path = Path.of(PROGRAM_FOLDER).resolve(guestPath);
    if (path.startsWith("/proc")) {
      // The host's describes Java.
      return List.of();
    }
    List<Path> paths = new ArrayList<>();
    mounts.forEach((name, folder) -> below(name, path).map(folder::resolve).ifPresent(paths::add));
    Path literal = sysroot.inside((boundary.isPresent() ? path.normalize() : path).toString());
    // Loaders try /lib first, which therefore stands for the whole search. A run path that names a
    // folder under /usr means that one.
    if (path.startsWith("/usr") || boundary.isPresent()) {
      paths.add(literal);
    }
    // The loader has no ld.so.cache, and its own list of folders may differ from the sysroot's.
    systemFolders().stream()
        .flatMap(folder -> below(folder, path).stream())
        .findFirst()
        .ifPresent(rest -> searched.forEach(folder -> paths.add(folder.resolve(rest))));
    paths.add(literal);
    // A run path or an argument may name a folder as the host does.
    paths.add(Path.of(guestPath).toAbsolutePath());
    List<Candidate> found = new ArrayList<>();
    for (Path each : paths.stream().distinct().toList()) {
      realPath(each.startsWith(sysroot.root()) ? sysroot.follow(each) : each)
          .flatMap(file -> realPath(each.resolveSibling("")).map(in -> new Candidate(file, in)))
          .ifPresent(found::add);
    }
    return found;
  }

  private static Optional<String> below(String folder, Path path) {
    int names = Path.of(folder).getNameCount();
    if (!path.startsWith(folder)) {
      return Optional.empty();
    }
    return Optional.of(
        names == path.getNameCount() ? "" : path.subpath(names, path.getNameCount()).toString());
  }

  private List<String> systemFolders() {
    return Sysroot.guestFolders(sysroot.triplet());
  }

  private static Path absolute(String guestPath) {
    return Path.of(PROGRAM_FOLDER).resolve(guestPath).normalize();
  }

  private static List<Path> realPaths(Stream<Path> paths) {
    return paths.flatMap(path -> realPath(path).stream()).distinct().toList();
  }

  private static Optional<Path> realPath(Path path) {
    try {
      return Optional.of(path.toRealPath());
    } catch (IOException missing) {
      return Optional.empty();
    }
  }
}
