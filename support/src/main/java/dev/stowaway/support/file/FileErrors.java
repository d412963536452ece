package dev.stowaway.support.file;

import dev.stowaway.abi.StowawayException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** One-line messages for files that cannot be read or written. */
public final class FileErrors {
  private FileErrors() {}

  public static StowawayException cannotWrite(String file, IOException cause) {
    return new StowawayException(
        "cannot write %s: %s; choose a writable place with free space"
            .formatted(file, reason(cause)),
        cause);
  }

  public static String reason(IOException cause) {
    if (cause instanceof NoSuchFileException) {
      return "no such file or folder";
    }
    if (cause instanceof AccessDeniedException) {
      return "permission denied";
    }
    return String.valueOf(
        cause instanceof FileSystemException named ? named.getReason() : cause.getMessage());
  }
}
