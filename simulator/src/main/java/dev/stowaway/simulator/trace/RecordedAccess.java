package dev.stowaway.simulator.trace;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.emulator.host.Libraries;
import dev.stowaway.support.access.FileSource;
import dev.stowaway.support.access.HostAccess;
import dev.stowaway.support.access.HostAccess.Grant;
import dev.stowaway.traces.format.Header;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a recorded run had of the host, as options in its trace's header. Only the command line
 * opens a folder to the guest.
 *
 * @param given what the command line of the replay allows
 */
record RecordedAccess(Header header, HostAccess given) {
  private static final String SYSROOT = "sysroot";
  private static final String LIBRARY_PATH = "library-path";
  private static final String WORKING_FOLDER = "working-dir";
  private static final String PROGRAM_PATH = "program-path";

  // These options can be repeated, so a key ends in a number or in the variable's name.
  private static final String READABLE = "dir.";
  private static final String WRITABLE = "writable-dir.";
  private static final String VARIABLE = "env.";

  static Map<String, String> options(HostAccess access, String programPath) {
    Map<String, String> options = new HashMap<>();
    access.sysroot().ifPresent(sysroot -> options.put(SYSROOT, sysroot.toString()));
    if (!access.libraryPath().isEmpty()) {
      options.put(
          LIBRARY_PATH,
          access.libraryPath().stream().map(Path::toString).collect(Collectors.joining(":")));
    }
    int number = 0;
    for (Grant grant : access.grants()) {
      options.put((grant.writable() ? WRITABLE : READABLE) + ++number, grant.folder().toString());
    }
    if (number > 0) {
      options.put(WORKING_FOLDER, access.workingFolder().toString());
      options.put(PROGRAM_PATH, programPath);
    }
    access.environment().forEach((name, value) -> options.put(VARIABLE + name, value));
    return options;
  }

  /** The guest's name for its own file. */
  static String programPath(Header header) {
    return header
        .options()
        .getOrDefault(PROGRAM_PATH, Libraries.PROGRAM_FOLDER + "/" + header.arguments().get(0));
  }

  /** The same access, to the trace's own files and none of the host's. */
  HostAccess embeddedIn(Workspace workspace) {
    int folders = option(LIBRARY_PATH).map(all -> all.split(":", -1).length).orElse(0);
    return access(
        Optional.of(workspace.folder("/")),
        IntStream.rangeClosed(1, folders)
            .mapToObj(number -> workspace.folder(Libraries.LIBRARY_FOLDER + number))
            .toList(),
        Optional.of(workspace.inputs()));
  }

  /** The same access to the host, if the user has given it again. */
  HostAccess onHost(boolean dynamic) {
    if (dynamic) {
      option(SYSROOT)
          .ifPresent(folder -> require(given.sysroot().isPresent(), "--" + SYSROOT, folder));
      option(LIBRARY_PATH)
          .ifPresent(
              folders -> require(!given.libraryPath().isEmpty(), "--" + LIBRARY_PATH, folders));
    }
    for (Grant grant : grants()) {
      require(given.covers(grant.folder()), grant.option(), grant.folder().toString());
    }
    return access(given.sysroot(), given.libraryPath(), Optional.empty());
  }

  private HostAccess access(
      Optional<Path> sysroot, List<Path> libraryPath, Optional<FileSource> files) {
    Map<String, String> environment = withPrefix(VARIABLE);
    environment.putAll(given.environment());
    return new HostAccess(
        sysroot,
        libraryPath,
        grants(),
        environment,
        option(WORKING_FOLDER).map(Path::of).orElse(given.workingFolder()),
        false,
        Optional.of(programPath(header)),
        files);
  }

  private List<Grant> grants() {
    return Stream.of(READABLE, WRITABLE)
        .flatMap(
            kind ->
                withPrefix(kind).values().stream()
                    .map(folder -> new Grant(Path.of(folder), kind.equals(WRITABLE))))
        .toList();
  }

  private static void require(boolean isGiven, String option, String value) {
    if (!isGiven) {
      throw new StowawayException(
          "the run was recorded with %s %s, and a trace cannot grant a folder; give %s again"
              .formatted(option, value, option));
    }
  }

  private Map<String, String> withPrefix(String prefix) {
    Map<String, String> found = new TreeMap<>();
    header
        .options()
        .forEach(
            (key, value) -> {
              if (key.startsWith(prefix)) {
                found.put(key.substring(prefix.length()), value);
              }
            });
    return found;
  }

  private Optional<String> option(String key) {
    return Optional.ofNullable(header.options().get(key));
  }
}
