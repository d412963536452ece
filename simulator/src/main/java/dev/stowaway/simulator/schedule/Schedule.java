package dev.stowaway.simulator.schedule;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.simulator.run.FixedSchedule;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A thread schedule, given as its deviations from the default. By default each thread runs until it
 * blocks, exits or yields, and then the next in turn does.
 *
 * @param injections those that were on offer, since they add steps
 */
public record Schedule(Set<Injection> injections, List<Deviation> deviations)
    implements FixedSchedule {
  private static final String VERSION = "v1";
  private static final char SWITCH = 't';
  private static final char TICK = 'k';
  private static final Pattern HEAD = Pattern.compile(VERSION + "([a-z]{0,8})");
  private static final Pattern DEVIATION =
      Pattern.compile("(\\d{1,9})\\.(\\d{1,9})([a-z])(\\d{1,9})");

  public Schedule {
    injections = Set.copyOf(injections);
    deviations = List.copyOf(deviations);
  }

  /** Reads a {@link #token}. */
  public static Schedule parse(String token) {
    List<String> parts = List.of(token.strip().split("-", -1));
    Set<Injection> injections =
        match(HEAD, parts.get(0))
            .group(1)
            .chars()
            .mapToObj(letter -> Injection.marked(letter).orElseThrow(Schedule::notAToken))
            .collect(Collectors.toSet());
    return new Schedule(injections, parts.stream().skip(1).map(Schedule::deviation).toList());
  }

  /** As in {@code v1s-2.41t3-3.7s0}: thread 2 gives way to 3, which then gets a signal. */
  @Override
  public String token() {
    StringBuilder token = new StringBuilder(VERSION);
    injections.stream().sorted().forEach(each -> token.append(each.letter));
    for (Deviation each : deviations) {
      token.append('-').append(each.thread()).append('.').append(each.step());
      if (each.choice() instanceof Choice.Switch to) {
        token.append(SWITCH).append(to.thread());
      } else if (each.choice() instanceof Choice.Tick tick) {
        token.append(TICK).append(tick.task());
      } else if (each.choice() instanceof Choice.Inject inject) {
        token.append(inject.injection().letter).append(inject.variant());
      }
    }
    return token.toString();
  }

  @Override
  public List<Instrument> follow(Consumer<String> warnings) {
    ScheduleDriver driver = new ScheduleDriver(Strategy.following(deviations), injections);
    List<Instrument> instruments = new ArrayList<>(driver.instruments());
    instruments.add(
        new Instrument() {
          @Override
          public void ended(Run run, Outcome outcome) {
            if (driver.taken().size() < deviations.size()) {
              warnings.accept(
                  "only %d of the schedule's %d choices could be made; use the program, scheme and options that explore was given"
                      .formatted(driver.taken().size(), deviations.size()));
            }
          }
        });
    return instruments;
  }

  private static Deviation deviation(String text) {
    Matcher fields = match(DEVIATION, text);
    char letter = fields.group(3).charAt(0);
    int argument = Integer.parseInt(fields.group(4));
    Choice choice =
        switch (letter) {
          case SWITCH -> new Choice.Switch(argument);
          case TICK -> new Choice.Tick(argument);
          default ->
              new Choice.Inject(
                  Injection.marked(letter).orElseThrow(Schedule::notAToken), argument);
        };
    return new Deviation(
        Integer.parseInt(fields.group(1)), Integer.parseInt(fields.group(2)), choice);
  }

  private static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw notAToken();
    }
    return matcher;
  }

  private static StowawayException notAToken() {
    return new StowawayException(
        "the schedule is not a token such as v1-2.41t3; copy it whole from the output of stowaway explore");
  }
}
