package dev.stowaway.simulator.trace;

import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.format.Note;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Identifies the files that a run maps, and embeds them in its trace. */
final class Binaries {
  private static final int PIECE_SIZE = 48 << 10;

  private Binaries() {}

  static String sha256(ByteBuffer bytes) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(bytes.duplicate());
      return HexFormat.of().formatHex(digest.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  /** Reports each shared library with its bytes, now and as more are loaded. */
  static void onLibrary(Run run, BiConsumer<Note.Library, ByteBuffer> listener) {
    run.guest()
        .onLoad(
            object -> {
              if (object instanceof MappedElf elf && elf.image() != run.image()) {
                ByteBuffer bytes = elf.image().bytes();
                listener.accept(
                    new Note.Library(run.machine().guestPath(elf), sha256(bytes)), bytes);
              }
            });
  }

  static void note(Run run, boolean embed, Consumer<Note> out) {
    if (embed) {
      embed(sha256(run.image().bytes()), run.image().bytes(), out);
    }
    Set<String> embedded = new HashSet<>();
    onLibrary(
        run,
        (library, bytes) -> {
          out.accept(library);
          if (embed && embedded.add(library.sha256())) {
            embed(library.sha256(), bytes, out);
          }
        });
  }

  private static void embed(String sha256, ByteBuffer file, Consumer<Note> out) {
    ByteBuffer rest = file.duplicate();
    while (rest.hasRemaining()) {
      byte[] piece = new byte[Math.min(PIECE_SIZE, rest.remaining())];
      rest.get(piece);
      out.accept(new Note.Embedded(sha256, Base64.getEncoder().encodeToString(piece)));
    }
  }
}
