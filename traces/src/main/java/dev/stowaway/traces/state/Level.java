package dev.stowaway.traces.state;

import dev.stowaway.traces.format.Note;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A function that an address lies in, perhaps as an inlined copy, and its line there.
 *
 * @param function mangled; empty if no symbol covers the address
 * @param library whether it is a library's, as far as its name and its file tell
 */
public record Level(String function, Note.@Nullable Source source, boolean library) {
  /** Names that C++ reserves for the implementation, plain or mangled (Itanium C++ ABI, 5.1). */
  private static final Pattern RESERVED =
      Pattern.compile("(_[^Z]|_ZZ?N?[KVRO]*(S[tabsiod]|\\d+__)|std::).*");

  private static final Pattern SYSTEM_HEADER =
      Pattern.compile("^/usr/(?!(local/)?src/).*\\binclude/|/include/c\\+\\+/");
  private static final String LESSON_SUPPORT = "support/";

  /** The innermost first. The last is the function that holds the code. */
  static List<Level> of(Note.Code code, boolean lesson) {
    List<Level> levels = new ArrayList<>();
    Note.Source source = code.source();
    for (Note.Inlined each : Objects.requireNonNullElse(code.inlined(), List.<Note.Inlined>of())) {
      levels.add(of(each.function(), source, lesson));
      source = each.call();
    }
    levels.add(of(code.function(), source, lesson));
    return List.copyOf(levels);
  }

  private static Level of(String function, Note.@Nullable Source source, boolean lesson) {
    String file = source == null ? "" : source.file();
    boolean library =
        isReserved(function)
            || SYSTEM_HEADER.matcher(file).find()
            || (lesson && file.contains(LESSON_SUPPORT));
    return new Level(function, source, library);
  }

  public static boolean isReserved(String function) {
    return RESERVED.matcher(function).matches();
  }

  /** Whether it is a line of the user's program. */
  public boolean isOwn() {
    return source != null && !library;
  }
}
