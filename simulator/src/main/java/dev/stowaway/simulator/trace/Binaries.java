package dev.stowaway.simulator.trace;

import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.format.Note;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;

/** Identifies the files that a run maps or reads. */
final class Binaries {
  /** A buffer holds under 2 GiB. */
  private static final int MAPPED_PART = 1 << 30;

  private Binaries() {}

  /** A whole file, in order. */
  static List<ByteBuffer> parts(FileChannel file) throws IOException {
    List<ByteBuffer> parts = new ArrayList<>();
    for (long at = 0; at < file.size(); at += MAPPED_PART) {
      parts.add(
          file.map(FileChannel.MapMode.READ_ONLY, at, Math.min(MAPPED_PART, file.size() - at)));
    }
    return parts;
  }

  static String sha256(ByteBuffer bytes) {
    return sha256(List.of(bytes));
  }

  static String sha256(List<ByteBuffer> parts) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      parts.forEach(part -> digest.update(part.duplicate()));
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
}
