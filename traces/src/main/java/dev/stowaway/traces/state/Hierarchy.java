package dev.stowaway.traces.state;

import dev.stowaway.traces.format.Note;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The bases of the classes that have been thrown. Types are mangled. */
public final class Hierarchy {
  private static final int MAX_VISITED = 256;
  private static final Pattern POINTER = Pattern.compile("^PV?K?");

  private final Map<String, List<Note.Base>> bases = new HashMap<>();

  Hierarchy() {}

  void add(Note.Bases note) {
    bases.put(note.type(), note.bases());
  }

  /**
   * The shortest way from a class to one of its bases, which is its last item. For two pointers it
   * is that between the classes they point to. Empty if there is none.
   */
  public List<String> path(String from, String to, boolean publicOnly) {
    if (POINTER.matcher(from).find() != POINTER.matcher(to).find()) {
      return List.of();
    }
    String wanted = pointee(to);
    Set<String> seen = new HashSet<>();
    Deque<List<String>> pending = new ArrayDeque<>(List.of(List.of(pointee(from))));
    while (!pending.isEmpty()) {
      List<String> path = pending.remove();
      String last = path.get(path.size() - 1);
      if (last.equals(wanted)) {
        return path.subList(1, path.size());
      }
      for (Note.Base base : bases.getOrDefault(last, List.of())) {
        if (!(publicOnly && base.hidden()) && seen.size() < MAX_VISITED && seen.add(base.type())) {
          pending.add(Stream.concat(path.stream(), Stream.of(base.type())).toList());
        }
      }
    }
    return List.of();
  }

  private static String pointee(String type) {
    return POINTER.matcher(type).replaceFirst("");
  }
}
