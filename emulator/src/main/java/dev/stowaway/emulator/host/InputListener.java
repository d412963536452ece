package dev.stowaway.emulator.host;

import dev.stowaway.support.access.FileSource;
import java.io.IOException;
import java.nio.channels.FileChannel;

/** Is told what a run learns of the host's files. A path is the one that the file had at first. */
public interface InputListener {
  InputListener NONE = new InputListener() {};

  /** The guest, or the kernel on the way to a granted folder, has come upon a file. */
  default void found(String path, FileSource.Info info) {}

  /** The guest is about to use a regular file's contents, for the first time. */
  default void opened(String path, FileChannel contents) throws IOException {}

  /** The guest has seen a folder of libraries, by its own name for it. */
  default void foundLibraryFolder(String guestPath) {}
}
