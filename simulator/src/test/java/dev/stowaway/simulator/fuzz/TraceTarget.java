package dev.stowaway.simulator.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.elf.ElfImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;

/** The bytes of a trace, plain or gzip. */
final class TraceTarget implements FuzzTarget {
  private static final Pattern NUMBER = Pattern.compile("(?<=\"n\":)\\d+");

  /** Each kind of line once, among the header, its neighbour and the outcome of its trace. */
  @Override
  public List<byte[]> seeds(List<ElfImage> programs) throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    Set<String> kinds = new HashSet<>();
    for (Path reference : TraceUses.referenceTraces()) {
      List<String> lines = Files.readAllLines(reference);
      for (int i = 2; i < lines.size() - 2; i++) {
        String kind = lines.get(i).replaceFirst(".*?\"(event|note)\":\"(.*?)\".*", "$2");
        if (kinds.add(kind)) {
          List<String> kept =
              List.of(
                  lines.get(0),
                  lines.get(1),
                  lines.get(i),
                  lines.get(i + 1),
                  lines.get(lines.size() - 1));
          seeds.add(renumbered(String.join("\n", kept) + "\n").getBytes(UTF_8));
        }
      }
    }
    seeds.add(gzip(seeds.get(0)));
    return seeds;
  }

  private static String renumbered(String trace) {
    AtomicInteger events = new AtomicInteger();
    return NUMBER
        .matcher(trace)
        .replaceAll(number -> Integer.toString(events.incrementAndGet()))
        .replaceFirst("\"events\":\\d+", "\"events\":" + events);
  }

  private static byte[] gzip(byte[] plain) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(plain);
    }
    return packed.toByteArray();
  }

  @Override
  public void read(byte[] input, Judge judge) throws IOException {
    try (ScratchFile file = ScratchFile.of(".jsonl", input)) {
      TraceUses.one(file.path(), judge);
      TraceUses.two(file.path(), file.path(), judge);
    }
  }
}
