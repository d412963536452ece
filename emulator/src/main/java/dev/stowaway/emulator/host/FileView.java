package dev.stowaway.emulator.host;

import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.isa.Isa;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The host files that a dynamically linked guest can read: shared objects of its own ISA that, with
 * all links followed, lie under a granted folder. The folders have fixed names in the guest, so
 * that a run does not depend on where they are.
 */
public final class FileView {
  /** The guest's name for the program's folder, which is also its working directory. */
  public static final String PROGRAM_FOLDER = "/app";

  /** The guest knows the folders of the library path by this name and a number from 1. */
  public static final String LIBRARY_FOLDER = "/opt/lib";

  /** Bounds the cache of paths. A dynamic loader tries a few dozen for each library. */
  private static final int MAX_RESOLVED = 1000;

  private final Isa isa;
  private final Sysroot sysroot;
  private final Limits limits;
  private final Map<String, Path> mounts = new LinkedHashMap<>();
  private final List<Path> granted;
  private final Map<Path, Long> inodes = new HashMap<>();
  private final Map<String, List<Path>> resolved = new HashMap<>();

  public FileView(
      Isa isa, Sysroot sysroot, Path programFolder, List<Path> libraryPath, Limits limits) {
    this.isa = isa;
    this.limits = limits;
    this.sysroot = sysroot;
    mounts.put(PROGRAM_FOLDER, programFolder);
    libraryPath.forEach(folder -> mounts.put(LIBRARY_FOLDER + mounts.size(), folder));
    granted =
        Stream.concat(mounts.values().stream(), sysroot.folders().stream())
            .flatMap(folder -> realPath(folder).stream())
            .toList();
  }

  /** The value of LD_LIBRARY_PATH that finds the user's libraries without an rpath. */
  public String searchPath() {
    return String.join(":", mounts.keySet());
  }

  public Optional<SharedObject> open(String guestPath) {
    for (Path file : resolve(guestPath)) {
      try {
        Path absolute = absolute(guestPath);
        ElfImage image = SharedObject.read(file, String.valueOf(absolute.getFileName()), limits);
        if (image.positionIndependent() && image.isa() == isa) {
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
        && (isSystemFolder(absolute(guestPath))
            || resolve(guestPath).stream().anyMatch(Files::isDirectory));
  }

  /** The working directory and the root exist for a static program too. */
  public static boolean isFixedFolder(String guestPath) {
    return isPath(guestPath) && Path.of(PROGRAM_FOLDER).startsWith(absolute(guestPath));
  }

  static boolean isPath(String text) {
    try {
      return !Path.of(text).toString().isEmpty();
    } catch (InvalidPathException e) {
      return false;
    }
  }

  /** Files are numbered in the order in which one run opens them. */
  void resetInodes() {
    inodes.clear();
  }

  private List<Path> resolve(String guestPath) {
    if (resolved.size() > MAX_RESOLVED) {
      resolved.clear();
    }
    return resolved.computeIfAbsent(guestPath, this::resolveOnHost);
  }

  /** The granted host paths that a guest's path may stand for, best first. */
  private List<Path> resolveOnHost(String guestPath) {
    if (!isPath(guestPath)) {
      return List.of();
    }
    Path path = absolute(guestPath);
    List<Path> candidates = new ArrayList<>();
    mounts.forEach(
        (name, folder) -> {
          if (path.startsWith(name)) {
            candidates.add(folder.resolve(Path.of(name).relativize(path)));
          }
        });
    Path parent = path.getParent();
    if (parent != null && isSystemFolder(parent)) {
      // The loader's built-in list of these folders may differ from the sysroot's layout.
      candidates.addAll(sysroot.candidates(String.valueOf(path.getFileName())));
    }
    candidates.add(sysroot.follow(sysroot.inside(path.toString())));
    // An rpath or an argument may name a granted folder as the host does.
    candidates.add(Path.of(guestPath));
    return candidates.stream()
        .flatMap(candidate -> realPath(candidate).stream())
        .filter(real -> granted.stream().anyMatch(real::startsWith))
        .toList();
  }

  private boolean isSystemFolder(Path guestPath) {
    return Sysroot.guestFolders(sysroot.triplet()).contains(guestPath.toString());
  }

  private static Path absolute(String guestPath) {
    return Path.of(PROGRAM_FOLDER).resolve(guestPath).normalize();
  }

  private static Optional<Path> realPath(Path path) {
    try {
      return Optional.of(path.toRealPath());
    } catch (IOException missing) {
      return Optional.empty();
    }
  }
}
