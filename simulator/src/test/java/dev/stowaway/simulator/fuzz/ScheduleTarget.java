package dev.stowaway.simulator.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.simulator.schedule.Schedule;
import java.util.List;
import java.util.stream.Stream;

/** A schedule token. One that is accepted must mean the same when it is written again. */
final class ScheduleTarget implements FuzzTarget {
  @Override
  public List<byte[]> seeds(List<ElfImage> programs) {
    return Stream.of("v1", "v1-1.25t3-3.18t2", "v1s-2.41t3-3.7s0", "v1si-1.12i1-1.999999999s1")
        .map(token -> token.getBytes(UTF_8))
        .toList();
  }

  @Override
  public void read(byte[] input, Judge judge) {
    Schedule schedule = Schedule.parse(new String(input, UTF_8));
    Judge.require(Schedule.parse(schedule.token()).equals(schedule), "the token changes meaning");
    schedule.follow(warning -> {});
  }
}
