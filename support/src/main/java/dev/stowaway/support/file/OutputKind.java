package dev.stowaway.support.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** The kinds of file that Stowaway writes, each with a pattern that matches how it starts. */
public enum OutputKind {
  TRACE("a trace", "\\{[^\n]*\"format\"\\s*:\\s*\"stowaway-trace\""),
  PERFETTO("an exported trace", "\\{\\s*\"traceEvents\"\\s*:"),
  STATISTICS("a file of statistics", "\\{[^{]*\"threadLocalAccesses\"\\s*:"),
  PAGE("a step-through page", "<!DOCTYPE html>.*<title>Stowaway</title>"),
  COURSE("the front page of the course", "<!DOCTYPE html>.*<title>[^<]* · Stowaway</title>"),
  HTML_REPORT("an HTML report of check", "<!DOCTYPE html>.*<title>Stowaway check</title>"),
  JSON_REPORT("a JSON report of check", "\\{\\s*\"notes\"\\s*:\\s*\\[.*\"results\"\\s*:\\s*\\["),
  MARKDOWN_REPORT("a Markdown report of check", "# Stowaway check\\R"),
  RUNTIME(
      "a file of the native runtime",
      "(!<arch>|\177ELF).*stowaway_records|-Wl,[^\n]*libstowaway\\.a |// Stowaway's native runtime"),
  JUNIT_REPORT("a JUnit report of check", "<\\?xml[^>]*>\\s*<testsuites name=\"stowaway check\"");

  /** How many bytes of a file are looked at. A JSON report may have many notes first. */
  private static final int START_SIZE = 1 << 20;

  private final String description;
  private final Pattern start;

  OutputKind(String description, String start) {
    this.description = description;
    this.start = Pattern.compile("\uFEFF?\\s*" + start, Pattern.DOTALL);
  }

  /** Refuses a regular file that is neither empty nor of this kind. */
  void requireOf(Path file) {
    String text = startOf(file);
    if (text.isEmpty() || matches(text)) {
      return;
    }
    String actual =
        Stream.of(values())
            .filter(kind -> kind.matches(text))
            .map(kind -> kind.description + ", ")
            .findFirst()
            .orElse(ElfImage.isElf(file) ? "a program or a library, " : "");
    throw new StowawayException(
        "%s is %snot %s, and would be lost; write to another file"
            .formatted(file, actual, description));
  }

  private boolean matches(String text) {
    return start.matcher(text).lookingAt();
  }

  private static String startOf(Path file) {
    try {
      try (InputStream in = Files.newInputStream(file);
          InputStream unzipped = new GZIPInputStream(in)) {
        // One read, since the gzip stream of an interrupted recording has no proper end.
        byte[] bytes = new byte[START_SIZE];
        return new String(bytes, 0, Math.max(unzipped.read(bytes), 1), UTF_8);
      } catch (ZipException | EOFException notGzip) {
        try (InputStream in = Files.newInputStream(file)) {
          return new String(in.readNBytes(START_SIZE), UTF_8);
        }
      }
    } catch (IOException e) {
      throw new StowawayException(
          "cannot read %s to see what would be lost; write to another file".formatted(file), e);
    }
  }
}
