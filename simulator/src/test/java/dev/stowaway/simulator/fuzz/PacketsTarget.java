package dev.stowaway.simulator.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.simulator.debug.PacketReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What gdb sends. Each line is also tried in a good frame, since few changes keep a checksum. */
final class PacketsTarget implements FuzzTarget {
  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    return Stream.of(
            "qSupported:swbreak+;hwbreak+ QStartNoAckMode qXfer:features:read:target.xml:0,1000",
            "? Hg1 Hc-1 g P1f=00fcefffff070000 m400ac0,40 M7fffffefc88,2:beef qfThreadInfo T2",
            "Z0,400d54,4 z2,4c0000,8 vCont;s:2;C1e:1;c bs bc qRcmd,736c6f7473 qGetTLSAddr:2,10,0",
            "vFile:open:2f617070,0,1c0 vFile:pread:1,1000,0 vFile:close:1 D vKill;a410")
        .map(packets -> Stream.of(packets.split(" ")).map(PacketReader::frame))
        .map(frames -> frames.collect(Collectors.joining("+\3")).getBytes(ISO_8859_1))
        .toList();
  }

  @Override
  public void read(byte[] input, Judge judge) {
    judge.attempt(() -> readAll(input));
    for (String piece : new String(input, ISO_8859_1).split("#..[^$]*", 100)) {
      String frame = PacketReader.frame(piece.replace("$", "").replace("#", ""));
      judge.attempt(() -> readAll(frame.getBytes(ISO_8859_1)));
    }
  }

  private static void readAll(byte[] input) throws IOException {
    PacketReader reader = new PacketReader(new ByteArrayInputStream(input), () -> {});
    for (byte each : input) {
      if (each == '$') {
        reader.next();
      }
    }
  }
}
