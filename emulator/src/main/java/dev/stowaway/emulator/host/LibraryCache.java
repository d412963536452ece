package dev.stowaway.emulator.host;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one {@link Libraries} for all the runs of a program. Asking the host about each path that
 * the dynamic loader tries would take a third of a short run.
 */
public final class LibraryCache {
  private @Nullable Libraries view;

  /** The view for a run that is about to start. Only the first run makes it. */
  public Libraries forNewRun(Supplier<Libraries> maker) {
    if (view == null) {
      view = maker.get();
    }
    view.startRun();
    return view;
  }
}
