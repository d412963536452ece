package dev.stowaway.traces;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * An old file, set aside while a new one is streamed to its name. Ctrl-C keeps the new one.
 *
 * @param place where it was, with links followed
 */
public record Backup(Path place, Path aside) {
  /** Empty if there is nothing to lose. A name such as /dev/stdout stands for an open file. */
  public static Optional<Backup> of(Path file) {
    try {
      if (!Files.isRegularFile(file) || Files.size(file) == 0 || namesADescriptor(file)) {
        return Optional.empty();
      }
      OutputFile.requireWritable(file);
      Path place = file.toRealPath();
      Path aside = OutputFile.temporaryBeside(place);
      Files.move(place, aside, StandardCopyOption.ATOMIC_MOVE);
      return Optional.of(new Backup(place, aside));
    } catch (IOException e) {
      throw FileErrors.cannotWrite(file.toString(), e);
    }
  }

  private static boolean namesADescriptor(Path file) {
    return file.toString().matches("/dev/(std(out|err)|fd/\\d+)|/proc/.*");
  }

  /** Puts it back, in place of the new file. */
  public void restore() {
    try {
      Files.move(aside, place, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw FileErrors.cannotWrite(place.toString(), e);
    }
  }

  public void discard() {
    try {
      Files.deleteIfExists(aside);
    } catch (IOException e) {
      throw FileErrors.cannotWrite(aside.toString(), e);
    }
  }
}
