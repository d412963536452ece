package dev.stowaway.support.access;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Optional;

/** Where a guest's files come from. A path is absolute, and only its last name may be a link. */
public interface FileSource {
  /**
   * What a guest may learn of a file without opening it.
   *
   * @param mode the type and permissions, as in {@code st_mode}
   * @param size of a regular file; otherwise 0
   * @param target of a symbolic link; otherwise empty
   */
  record Info(int mode, long size, String target) {}

  /** Looks at a file, without following a link. */
  Optional<Info> find(String path) throws IOException;

  /** The names in a folder, in any order. */
  List<String> list(String folder) throws IOException;

  /** Opens a regular file for reading. */
  FileChannel open(String path) throws IOException;
}
