package dev.stowaway.simulator.trace;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.emulator.host.HostFiles;
import dev.stowaway.emulator.host.InputListener;
import dev.stowaway.support.access.FileSource;
import dev.stowaway.support.access.HostAccess;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Note;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The input files of a recorded run, as its notes describe them. They are compared with the host's,
 * or, if they are embedded, take their place.
 */
final class RecordedFiles implements FileSource {
  private final Function<String, Optional<Path>> embedded;
  private final Map<String, Info> files = new LinkedHashMap<>();
  private final Map<String, String> hashes = new LinkedHashMap<>();
  private final HostFiles host = new HostFiles();
  private final List<String> added = new ArrayList<>();

  /** Takes a function that finds an embedded file by its hash. */
  RecordedFiles(Function<String, Optional<Path>> embedded) {
    this.embedded = embedded;
  }

  void add(Note note) {
    if (note instanceof Note.File file) {
      files.put(file.path(), new Info(file.mode(), file.size(), file.target()));
    } else if (note instanceof Note.Contents contents) {
      hashes.put(contents.path(), contents.sha256());
    }
  }

  @Override
  public Optional<Info> find(String path) {
    return Optional.ofNullable(files.get(path));
  }

  @Override
  public List<String> list(String folder) {
    String prefix = folder.endsWith("/") ? folder : folder + "/";
    return files.keySet().stream()
        .filter(path -> path.startsWith(prefix) && path.indexOf('/', prefix.length()) < 0)
        .map(path -> path.substring(prefix.length()))
        .toList();
  }

  @Override
  public FileChannel open(String path) throws IOException {
    return FileChannel.open(
        Optional.ofNullable(hashes.get(path))
            .flatMap(embedded)
            .orElseThrow(() -> new IOException("the trace does not have its contents")));
  }

  /** Refuses a run whose input would differ. Nothing outside the grants is looked at. */
  void requireSameContents(HostAccess access) {
    hashes.forEach(
        (path, recorded) -> {
          if (!hashOnHost(access, path).equals(Optional.of(recorded))) {
            throw new StowawayException(
                "the input file %s has changed or gone since the run read it; put it back as it was, or record with --embed"
                    .formatted(Text.safe(path)));
          }
        });
  }

  private Optional<String> hashOnHost(HostAccess access, String path) {
    if (!access.covers(Path.of(path)) || !Files.isRegularFile(Path.of(path))) {
      return Optional.empty();
    }
    try (FileChannel file = host.open(path)) {
      return Optional.of(Binaries.sha256(Binaries.parts(file)));
    } catch (IOException unreadable) {
      return Optional.empty();
    }
  }

  /** Remembers the files that a new run finds, and that the recorded one did not. */
  InputListener comparing() {
    return new InputListener() {
      @Override
      public void found(String path, Info info) {
        if (!files.containsKey(path)) {
          added.add(path);
        }
      }
    };
  }

  /**
   * A line on a file that is not as it was. That alone is no reason to refuse a run, because the
   * recorded one may have made the file itself.
   */
  Optional<String> difference(HostAccess access) {
    return Stream.concat(
            added.stream().map(path -> path + " was not there when the run was recorded"),
            files.keySet().stream()
                .filter(path -> access.covers(Path.of(path).resolveSibling("")) && hasChanged(path))
                .map(path -> path + " has changed or gone since the run was recorded"))
        .limit(3)
        .reduce((first, second) -> first + ", and " + second)
        .map(all -> all + "; put the files back as they were, or record with --embed");
  }

  private boolean hasChanged(String path) {
    try {
      return !host.find(path).equals(find(path));
    } catch (IOException unreadable) {
      return true;
    }
  }
}
