package dev.stowaway.simulator.run;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.emulator.MachineConfig;
import dev.stowaway.emulator.machine.Machine;
import dev.stowaway.simulator.interrupt.Interrupts;
import dev.stowaway.simulator.observe.AbiListener;
import dev.stowaway.unwinder.record.AccessListener;
import dev.stowaway.unwinder.record.Meter;
import dev.stowaway.unwinder.record.Observers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A machine joined with an exception runtime, for the length of one run. */
public record Run(
    RunSpec spec,
    ElfImage image,
    Machine machine,
    GuestRuntime runtime,
    Optional<Interrupts> interrupts) {
  private static final int BACKTRACE_DEPTH = 64;

  public static RunSummary execute(RunSpec spec, Streams streams, Instrument... instruments) {
    return execute(
        spec, ElfImage.read(spec.program(), spec.limits()), streams, List.of(instruments));
  }

  /** Runs a program that has been read already, so that many runs can share its tables. */
  public static RunSummary execute(
      RunSpec spec, ElfImage image, Streams streams, List<Instrument> watchers) {
    return execute(Machine::load, spec, image, streams, watchers);
  }

  public static RunSummary execute(
      Machine.Loader loader,
      RunSpec spec,
      ElfImage image,
      Streams streams,
      List<Instrument> watchers) {
    // A schedule comes first, so that the others see an access only when it is about to happen.
    List<Instrument> instruments = new ArrayList<>();
    spec.schedule().ifPresent(schedule -> instruments.addAll(schedule.follow(streams.warnings())));
    instruments.addAll(watchers);
    if (!spec.scheme().supports(image.isa())) {
      throw new StowawayException(
          "%s does not exist on %s; choose another scheme or ISA"
              .formatted(spec.scheme().name(), image.isa()));
    }

    Messages.unusedAccess(image.isa(), spec.access()).ifPresent(streams.warnings());
    EventSink events = eventsFor(instruments);
    try (Machine machine = loader.load(spec.program(), image, config(spec, streams), events)) {
      Observers observers =
          new Observers(
              events,
              new Meter(),
              accessesFor(instruments),
              blocked ->
                  streams
                      .warnings()
                      .accept(Messages.warning(blocked, machine.guest().code(), spec.scheme())),
              machine::markProgress);
      GuestRuntime runtime =
          spec.scheme()
              .factory()
              .<GuestRuntime>map(
                  schemes -> new JavaRuntime(machine.guest(), spec.limits(), schemes, observers))
              .orElseGet(() -> new StockRuntime(machine.guest(), machine::markProgress));
      if (runtime instanceof JavaRuntime) {
        Messages.runtimeWithoutTables(machine.guest().code()).ifPresent(streams.warnings());
        ReplacedRuntime.warning(machine.guest()).ifPresent(streams.warnings());
      }
      if (runtime instanceof StockRuntime && events.listening()) {
        // A runtime in the guest reports nothing itself, so its events are what can be seen of it.
        runtime
            .observer()
            .listen(
                new AbiListener() {
                  @Override
                  public void event(UnwindEvent event) {
                    events.accept(event);
                  }
                });
      }
      RuntimeUse use = new RuntimeUse(machine.guest(), spec.scheme());
      machine.backtraceWith(registers -> runtime.inspector().backtrace(registers, BACKTRACE_DEPTH));

      Run run =
          new Run(
              spec,
              image,
              machine,
              runtime,
              Interrupts.connect(
                  machine, runtime.inspector(), runtime::watchCleanups, spec.interrupts(), events));
      instruments.forEach(each -> each.started(run));
      Outcome outcome = machine.run();
      instruments.forEach(each -> each.ended(run, outcome));
      RunSummary summary = use.summary(outcome, runtime.statistics());
      summary.untested().filter(unused -> summary.missedRuntime()).ifPresent(streams.warnings());
      if (outcome.status() != 0 && !(outcome instanceof Outcome.Unsupported)) {
        machine.refusals().ifPresent(streams.warnings());
      }
      return summary;
    }
  }

  public Guest guest() {
    return machine.guest();
  }

  private static MachineConfig config(RunSpec spec, Streams streams) {
    return new MachineConfig(
        spec.argv(),
        streams.stdin(),
        streams.stdout(),
        streams.stderr(),
        spec.seed(),
        spec.access(),
        spec.limits());
  }

  private static EventSink eventsFor(List<Instrument> instruments) {
    return instruments.stream()
        .map(Instrument::events)
        .filter(EventSink::listening)
        .reduce(
            (first, second) ->
                event -> {
                  first.accept(event);
                  second.accept(event);
                })
        .orElse(EventSink.NONE);
  }

  private static AccessListener accessesFor(List<Instrument> instruments) {
    return instruments.stream()
        .map(Instrument::accesses)
        .filter(listener -> listener != AccessListener.NONE)
        .reduce(AccessListener::andThen)
        .orElse(AccessListener.NONE);
  }
}
