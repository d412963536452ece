package dev.stowaway.simulator.trace;

import dev.stowaway.emulator.host.InputListener;
import dev.stowaway.emulator.host.Libraries;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.support.access.FileSource;
import dev.stowaway.traces.format.Note;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Notes the files that a run depends on in its trace, and embeds them if asked to. */
final class FileNotes implements InputListener {
  private static final int PIECE_SIZE = 48 << 10;

  private final boolean embeds;
  private final Consumer<Note> out;
  private final Set<String> embedded = new HashSet<>();
  private final Set<String> libraryFolders = new HashSet<>();

  FileNotes(boolean embeds, Consumer<Note> out) {
    this.embeds = embeds;
    this.out = out;
  }

  void listenTo(Run run) {
    if (embeds) {
      embed(Binaries.sha256(run.image().bytes()), List.of(run.image().bytes()));
    }
    Binaries.onLibrary(
        run,
        (library, bytes) -> {
          out.accept(library);
          embed(library.sha256(), List.of(bytes));
        });
    run.machine().listenToInputs(this);
  }

  @Override
  public void found(String path, FileSource.Info info) {
    out.accept(new Note.File(path, info.mode(), info.size(), info.target()));
  }

  @Override
  public void opened(String path, FileChannel contents) throws IOException {
    List<ByteBuffer> parts = Binaries.parts(contents);
    String sha256 = Binaries.sha256(parts);
    out.accept(new Note.Contents(path, sha256));
    embed(sha256, parts);
  }

  @Override
  public void foundLibraryFolder(String guestPath) {
    String path = Path.of(Libraries.PROGRAM_FOLDER).resolve(guestPath).normalize().toString();
    if (embeds && libraryFolders.add(path)) {
      out.accept(new Note.LibraryFolder(path));
    }
  }

  private void embed(String sha256, List<ByteBuffer> parts) {
    if (!embeds || !embedded.add(sha256)) {
      return;
    }
    // An empty file is one empty piece.
    for (ByteBuffer part : parts.isEmpty() ? List.of(ByteBuffer.allocate(0)) : parts) {
      ByteBuffer rest = part.duplicate();
      do {
        byte[] piece = new byte[Math.min(PIECE_SIZE, rest.remaining())];
        rest.get(piece);
        out.accept(new Note.Embedded(sha256, Base64.getEncoder().encodeToString(piece)));
      } while (rest.hasRemaining());
    }
  }
}
