package dev.stowaway.traces;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Writes a file all or nothing, so that a command that fails leaves the old one as it was. */
public final class OutputFile {
  /** Produces a file's bytes. */
  @FunctionalInterface
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private OutputFile() {}

  /** Refuses an output that would destroy one of the command's inputs. */
  public static void requireOtherThan(Path file, Path input) {
    try {
      if (Files.exists(file) && Files.isSameFile(file, input)) {
        throw new StowawayException(file + " is an input of this command; write to another file");
      }
    } catch (IOException e) {
      throw FileErrors.cannotWrite(file.toString(), e);
    }
  }

  /** Refuses outputs that would overwrite each other. Several may go to one pipe or device. */
  public static void requireDistinct(List<Path> files) {
    Set<Path> seen = new HashSet<>();
    for (Path file : files) {
      try {
        if ((Files.isRegularFile(file) || !Files.exists(file)) && !seen.add(destination(file))) {
          throw new StowawayException(
              file + " is named for two outputs; give each a file of its own");
        }
      } catch (IOException e) {
        throw FileErrors.cannotWrite(file.toString(), e);
      }
    }
  }

  /** Which libraries a guest will load is not known beforehand, so no output replaces any. */
  public static void requireNoBinary(Path file) {
    if (ElfImage.isElf(file)) {
      throw new StowawayException(file + " is a program or a library; write to another file");
    }
  }

  public static void replace(Path file, Content content) {
    try {
      if (!Files.exists(file)) {
        writeAndRename(file, content);
      } else if (Files.isRegularFile(file)) {
        writeAndRename(file.toRealPath(), content);
      } else {
        write(file, content); // A pipe or device, such as /dev/stdout, must stay what it is.
      }
    } catch (IOException e) {
      throw FileErrors.cannotWrite(file.toString(), e);
    }
  }

  /** Refuses, before a long job, a file that plainly could not be written after it. */
  public static void requireWritable(Path file) {
    Path folder = file.toAbsolutePath().getParent();
    IOException problem = null;
    if (folder == null || Files.isDirectory(file)) {
      problem = new FileSystemException(file.toString(), null, "it is a folder");
    } else if (!Files.isDirectory(folder)) {
      problem = new NoSuchFileException(folder.toString());
    } else if (!Files.isWritable(Files.exists(file) ? file : folder)) {
      problem = new AccessDeniedException(file.toString());
    }
    if (problem != null) {
      throw FileErrors.cannotWrite(file.toString(), problem);
    }
  }

  /** Makes a folder and its parents, unless they exist. */
  public static void makeFolder(Path folder) {
    try {
      Files.createDirectories(folder);
    } catch (IOException e) {
      throw new StowawayException(
          "cannot make the folder %s; choose a place that you can write to and that is no file"
              .formatted(folder),
          e);
    }
  }

  /** A name in the same folder, whose file does not outlive Ctrl-C. */
  static Path temporaryBeside(Path file) {
    Path temporary =
        file.resolveSibling(
            ".stowaway-" + ProcessHandle.current().pid() + "-" + file.getFileName());
    temporary.toFile().deleteOnExit();
    return temporary;
  }

  /** Where writing to a name would leave a file. */
  private static Path destination(Path file) throws IOException {
    Path absolute = file.toAbsolutePath();
    return Files.exists(file)
        ? file.toRealPath()
        : absolute.resolveSibling("").toRealPath().resolve(absolute.getFileName());
  }

  private static void writeAndRename(Path file, Content content) throws IOException {
    Path draft = temporaryBeside(file);
    try {
      write(draft, content);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void write(Path file, Content content) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      content.writeTo(out);
    }
  }
}
