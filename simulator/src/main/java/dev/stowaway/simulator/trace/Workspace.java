package dev.stowaway.simulator.trace;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.programs.host.Scratch;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Header;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A temporary folder for one replay. The files that a trace embeds are laid out in it as the guest
 * saw them, so that it serves as the guest's whole file system.
 */
final class Workspace implements AutoCloseable {
  /** A small gzip file can hold a great deal of Base64. Each file is written twice. */
  private static final int ROOM_IN_PROGRAMS = 4;

  private final Scratch scratch;
  private final Limits limits;
  private final Map<String, String> libraryHashes = new HashMap<>();
  private final Map<String, Path> embedded = new HashMap<>();
  private final Set<String> libraryFolders = new HashSet<>();
  private final RecordedFiles inputs = new RecordedFiles(this::embeddedFile);
  private long written;
  private boolean hasFiberSwitches;

  Workspace(Limits limits) {
    this.limits = limits;
    try {
      scratch = Scratch.create();
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /** Reads a whole trace, so that any damage is found before anything runs. */
  Header unpack(Path file) {
    try (TraceReader trace = TraceReader.open(file, limits)) {
      for (Entry entry = trace.next(); entry != null; entry = trace.next()) {
        if (entry instanceof Note.Library library) {
          libraryHashes.put(library.path(), library.sha256());
        } else if (entry instanceof Note.Embedded piece) {
          append(piece);
        } else if (entry instanceof Step step) {
          hasFiberSwitches |= step.event() instanceof MachineEvent.FiberSwitch;
        } else if (entry instanceof Note.LibraryFolder folder) {
          libraryFolders.add(folder.path());
        } else if (entry instanceof Note note) {
          inputs.add(note);
        }
      }
      libraryHashes.forEach((path, hash) -> place(hash, path));
      for (String path : embedded.isEmpty() ? Set.<String>of() : libraryFolders) {
        count(0);
        folder(path);
      }
      return trace.header();
    } catch (IllegalArgumentException e) {
      throw new StowawayException(
          file + " embeds a file with a bad name or bad Base64; copy or record the trace again", e);
    }
  }

  RecordedFiles inputs() {
    return inputs;
  }

  private Optional<Path> embeddedFile(String sha256) {
    return Optional.ofNullable(embedded.get(sha256));
  }

  boolean hasFiberSwitches() {
    return hasFiberSwitches;
  }

  /** The hash of the library that the recorded run had at a path. */
  Optional<String> libraryHash(String guestPath) {
    return Optional.ofNullable(libraryHashes.get(guestPath));
  }

  /** Puts an embedded file at a path of the guest, if the trace has it. */
  Optional<Path> place(String sha256, String guestPath) {
    Path source = embedded.get(sha256);
    if (source == null) {
      return Optional.empty();
    }
    Path target = inRoot(guestPath);
    try {
      count(Files.size(source));
      Files.createDirectories(target.resolveSibling(""));
      return Optional.of(Files.copy(source, target, StandardCopyOption.REPLACE_EXISTING));
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /** The folder that stands for one of the guest's. */
  Path folder(String guestPath) {
    try {
      return Files.createDirectories(inRoot(guestPath));
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /** A file of the replay's own, which the guest cannot see. */
  Path scratch(String name) {
    return scratch.folder().resolve(name);
  }

  @Override
  public void close() {
    try {
      scratch.close();
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  private Path inRoot(String guestPath) {
    Path root = scratch.folder().resolve("root");
    Path path = root.resolve("./" + guestPath).normalize();
    if (!path.startsWith(root)) {
      throw new StowawayException(
          "the trace puts a file at %s, outside the guest's folders; record it again"
              .formatted(Text.quote(guestPath)));
    }
    return path;
  }

  private void append(Note.Embedded piece) {
    byte[] bytes = Base64.getDecoder().decode(piece.data());
    count(bytes.length);
    Path file = embedded.computeIfAbsent(piece.sha256(), hash -> scratch("file" + embedded.size()));
    try {
      Files.write(file, bytes, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /** Even an empty file takes a block. */
  private void count(long bytes) {
    written += Math.max(bytes, 1 << 16);
    long room =
        ROOM_IN_PROGRAMS * Math.max(limits.get(Limit.PROGRAM_SIZE), Limit.PROGRAM_SIZE.usual());
    if (written > room) {
      throw new StowawayException(
          "the trace's files need more than %s to unpack; raise %s, or record it without --embed"
              .formatted(Limit.PROGRAM_SIZE.describe(room), Limit.PROGRAM_SIZE.option()));
    }
  }

  private static StowawayException unwritable(IOException cause) {
    return new StowawayException(Scratch.problem(cause), cause);
  }
}
