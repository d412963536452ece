package dev.stowaway.emulator.linux.process;

import dev.stowaway.support.text.Text;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the guest asked for and was denied, so that a run that fails can say why it may have. */
public final class Refusals {
  private static final int KEPT = 200;
  private static final int SHOWN = 3;

  /** Libraries look at these in most programs, and do well without. */
  private static final List<String> ROUTINE =
      List.of("/sys/", "/proc/sys/", "/proc/stat", "/etc/localtime", "/usr/share/locale");

  private sealed interface Refusal {}

  private record File(String path, boolean writes) implements Refusal {}

  private record Other(String text) implements Refusal {}

  private final Set<Refusal> refusals = new LinkedHashSet<>();

  /** Notes a path that no grant covers. The host may have no such file either. */
  public void file(String hostPath, boolean writes) {
    if (writes || ROUTINE.stream().noneMatch(hostPath::startsWith)) {
      add(new File(hostPath, writes));
    }
  }

  /** Notes something that no option allows, in words that follow "was refused". */
  public void other(String what) {
    add(new Other(what));
  }

  /** Notes a call that the machine lacks. Its name may be empty. */
  void systemCall(long number, String name) {
    other(
        switch (name) {
          case "clone", "fork", "vfork", "execve" -> "a new process, which no option allows";
          case "socket", "socketpair" -> "a socket, which no option allows";
          case "" -> "system call %d, which the machine lacks".formatted(number);
          default ->
              "an operation of %s that the machine lacks".formatted(name.replace("_pair", ""));
        });
  }

  private void add(Refusal refusal) {
    refusals.remove(refusal);
    refusals.add(refusal);
    if (refusals.size() > KEPT) {
      refusals.remove(refusals.iterator().next());
    }
  }

  /** One line on the last few refusals of what the host has, each with its remedy. */
  public Optional<String> describe() {
    List<Refusal> lastFirst = new ArrayList<>(refusals);
    Collections.reverse(lastFirst);
    Map<String, String> byRemedy = new LinkedHashMap<>();
    for (Refusal refusal : lastFirst) {
      if (refusal instanceof Other other) {
        byRemedy.putIfAbsent(other.text, other.text);
      } else if (refusal instanceof File file && !isOnTheWayToAnother(file)) {
        onHost(file).ifPresent(path -> describe(file, path, byRemedy));
      }
    }
    return byRemedy.values().stream()
        .limit(SHOWN)
        .reduce((first, second) -> first + "; and " + second)
        .map(all -> Text.safe("the program failed, and had been refused " + all));
  }

  /** {@code realpath} looks at each folder of a path, and to grant those would give too much. */
  private boolean isOnTheWayToAnother(File folder) {
    return !folder.writes
        && refusals.stream()
            .anyMatch(
                other ->
                    other instanceof File file
                        && file.path.startsWith(folder.path + "/")
                        && onHost(file).filter(Files::exists).isPresent());
  }

  private static Optional<Path> onHost(File file) {
    try {
      return Optional.of(Path.of(file.path).normalize());
    } catch (InvalidPathException notOnTheHost) {
      return Optional.empty();
    }
  }

  private static void describe(File file, Path path, Map<String, String> byRemedy) {
    Path folder = Files.isDirectory(path) ? path : path.resolveSibling("");
    if (!Files.exists(file.writes ? folder : path)) {
      return;
    }
    String remedy =
        path.startsWith("/proc") || folder.toString().equals("/dev")
            ? "which no option allows"
            : "which needs %s %s"
                .formatted(
                    file.writes ? "--writable-dir" : "--dir", Text.shellWord(folder.toString()));
    byRemedy.putIfAbsent(remedy, "%s%s, %s".formatted(file.writes ? "writing " : "", path, remedy));
  }
}
