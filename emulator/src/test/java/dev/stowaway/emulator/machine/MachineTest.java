package dev.stowaway.emulator.machine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.Limits;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.Memory;
import dev.stowaway.emulator.MachineConfig;
import dev.stowaway.emulator.linux.abi.LinuxAbi;
import dev.stowaway.emulator.platform.InstructionBudget;
import dev.stowaway.emulator.platform.SchedulingPolicy;
import dev.stowaway.support.access.HostAccess;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;

class MachineTest {
  private static final byte[] INPUT = "a line\n".getBytes(UTF_8);
  private static final Result PASSED = new Result(new Outcome.Exited(0), "");

  @TempDir static Path root;

  private record Result(Outcome outcome, String output) {}

  @BeforeAll
  static void compile() throws Exception {
    for (Isa isa : EnumSet.complementOf(EnumSet.of(Isa.CORTEX_M))) {
      Files.createDirectory(folder(isa));
      compile(isa, "kernel.c", "kernel", "-static");
      compile(isa, "subject.c", "libplugin.so", "-shared", "-fPIC");
      compile(isa, "subject.c", "subject");
      compile(isa, "calls.c", "calls");
      compile(isa, "pages.c", "pages");
      compile(isa, "floats.c", "floats", "-fno-builtin", "-frounding-math", "-lm");
      Files.copy(folder(isa).resolve("libplugin.so"), folder(isa).resolve("libgone.so"));
      compile(isa, "subject.c", "needy", "-Wl,--no-as-needed", "-L" + folder(isa), "-lgone");
      Files.move(folder(isa).resolve("libgone.so"), root.resolve(isa + ".so"));
    }
  }

  private static LinuxAbi linux(Isa isa) {
    return MachineType.of(isa).linux().orElseThrow();
  }

  private static Path folder(Isa isa) {
    return root.resolve(isa.toString());
  }

  private static void compile(Isa isa, String source, String name, String... flags)
      throws Exception {
    List<String> command = new ArrayList<>(List.of(linux(isa).triplet() + "-gcc"));
    command.addAll(List.of("-O1", "-w", "src/test/resources/programs/" + source));
    command.addAll(List.of("-o", folder(isa).resolve(name).toString()));
    command.addAll(List.of(flags));
    assertThat(new ProcessBuilder(command).inheritIO().start().waitFor()).isZero();
  }

  private static Result run(Isa isa, long seed, Consumer<Machine> prepare, String... argv) {
    Path program = folder(isa).resolve(argv[0]);
    var out = new ByteArrayOutputStream();
    var limits = Limits.DEFAULT.withTimeout(Duration.ofMinutes(1)).with(Limit.MEMORY, 1L << 30);
    var config =
        new MachineConfig(
            List.of(argv),
            new ByteArrayInputStream(INPUT),
            out,
            out,
            seed,
            HostAccess.NONE,
            limits);
    try (Machine machine = Machine.load(program, ElfImage.read(program), config, EventSink.NONE)) {
      prepare.accept(machine);
      return new Result(machine.run(), out.toString(UTF_8));
    }
  }

  private static Result run(Isa isa, String... argv) {
    return run(isa, 0, machine -> {}, argv);
  }

  private static boolean runsHere(Isa isa) {
    return linux(isa).machine().equals(System.getProperty("os.arch").replace("amd64", "x86_64"));
  }

  /** Runs a program on the host's Linux, or else under qemu. */
  private static Result runOutside(Isa isa, String name) throws Exception {
    String runner = runsHere(isa) ? "env" : "qemu-" + linux(isa).machine().replace("v7l", "");
    Process oracle = new ProcessBuilder(runner, folder(isa).resolve(name).toString()).start();
    try (var in = oracle.getOutputStream()) {
      in.write(INPUT);
    }
    String output = new String(oracle.getInputStream().readAllBytes(), UTF_8);
    return new Result(new Outcome.Exited(oracle.waitFor()), output);
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void agreesWithLinuxOrQemu(Isa isa) throws Exception {
    assertThat(run(isa, "kernel")).isEqualTo(runOutside(isa, "kernel"));
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void systemCallsFollowTheirManPages(Isa isa) throws Exception {
    // qemu-user passes over many flags, so only the host's own kernel confirms the expectations.
    if (runsHere(isa)) {
      assertThat(runOutside(isa, "calls")).isEqualTo(PASSED);
    }
    assertThat(run(isa, "calls")).isEqualTo(PASSED);
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void floatingPointHasItsPrecisionAndFlags(Isa isa) throws Exception {
    assertThat(run(isa, "floats")).isEqualTo(PASSED);
    if (runsHere(isa)) {
      assertThat(runOutside(isa, "floats")).isEqualTo(PASSED);
    }
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void dataPagesCanBecomeCodeOrReadOnly(Isa isa) throws Exception {
    assertThat(run(isa, "pages")).isEqualTo(PASSED);
    if (runsHere(isa)) {
      assertThat(runOutside(isa, "pages")).isEqualTo(PASSED);
    }
  }

  @Test
  void floatingPointThatCannotBeRightEndsTheRun() {
    for (String unit : List.of("sse", "x87")) {
      Result result = run(Isa.X86_64, "floats", unit);
      assertThat(result.output).isEqualTo("not yet\n");
      assertThat(result.outcome)
          .isInstanceOf(Outcome.Unsupported.class)
          .asString()
          .contains("FE_DIVBYZERO");
    }
    assertThat(run(Isa.X86_64, "floats", "fsin").outcome.toString()).contains("lacks", "fsin");
    assertThat(run(Isa.ARM64, "floats", "trap")).isEqualTo(PASSED);
    assertThat(run(Isa.ARM, "floats", "trap")).isEqualTo(PASSED);
  }

  @Test
  void ordinaryFloatingPointDoesNotStopTheCpu() {
    // Only stops are charged here. Each of the 500 turns has two, for its system calls.
    Consumer<Machine> limit =
        machine -> machine.limitInstructions(1400 * InstructionBudget.TRAP_COST);
    assertThat(run(Isa.X86_64, 0, limit, "floats", "ordinary")).isEqualTo(PASSED);
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void aRobustMutexOutlivesItsOwner(Isa isa) {
    int ownerDead = 130;
    assertThat(run(isa, "subject", "robust").outcome).isEqualTo(new Outcome.Exited(ownerDead));
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void theSeedAloneDecidesScheduleAndTime(Isa isa) {
    Set<String> orders = new HashSet<>();
    for (int seed = 0; seed < 8; seed++) {
      orders.add(run(isa, seed, machine -> {}, "subject", "race").output);
    }
    assertThat(orders).hasSizeGreaterThan(2).contains(run(isa, "subject", "race").output);
    Result counter = run(isa, "subject", "counter");
    assertThat(counter.output).isNotEmpty().isEqualTo(run(isa, "subject", "counter").output);
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void explainsHowAGuestWentWrong(Isa isa) {
    assertThat(run(isa, "subject", "crash").outcome)
        .extracting("signal", "address", "function")
        .containsExactly(11, 0L, "crash");
    assertThat(((Outcome.Deadlocked) run(isa, "subject", "deadlock").outcome).threads())
        .extracting("waitsFor")
        .containsExactly("a signal", "thread 1 to exit");
    assertThat(run(isa, "subject", "scribble").outcome.toString()).contains("11", "=scribble");
    assertThat(run(isa, "subject", "hog").outcome.toString()).contains("limit of 1 GiB");
    assertThat(run(isa, "subject", "newer").outcome.toString()).contains("in main", "-march=");
    assertThat(run(isa, "needy").outcome.toString()).contains("libgone.so", "--library-path");
    Consumer<Machine> stopInMain =
        machine -> machine.guest().observe(address(machine.guest(), "main"), machine::stop);
    assertThat(run(isa, 0, stopInMain, "subject", "spin").outcome.toString())
        .contains("interrupted");
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void opensOnlyLibrariesInGrantedFolders(Isa isa) throws IOException {
    Path outside = root.resolve(isa + ".so");
    Files.createSymbolicLink(folder(isa).resolve("link.so"), outside);
    Files.writeString(folder(isa).resolve("text.so"), "private");
    assertThat(run(isa, "subject", "open", "libplugin.so").outcome.status()).isOne();
    for (String path : List.of("link.so", "text.so", "../" + isa + ".so", outside.toString())) {
      assertThat(run(isa, "subject", "open", path).outcome).isEqualTo(new Outcome.Exited(0));
    }
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void observesEachCallAndCountsInstructions(Isa isa) {
    List<Long> counts = new ArrayList<>();
    Consumer<Machine> prepare =
        machine -> {
          machine.countInstructions();
          machine
              .guest()
              .observe(
                  address(machine.guest(), "answer"), () -> counts.add(machine.instructionCount()));
        };
    assertThat(run(isa, 0, prepare, "subject", "answer").outcome.status()).isEqualTo(3);
    assertThat(counts).hasSize(2);
    // An add, a return and the next call; x86-64 also moves the result to the argument's register.
    assertThat(counts.get(1) - counts.get(0)).isEqualTo(isa == Isa.X86_64 ? 4 : 3);
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void aListenerHearsEachCallOnceThoughSlicesEndAtIt(Isa isa) {
    List<Long> offsets = new ArrayList<>();
    Consumer<Machine> prepare =
        machine -> {
          Guest guest = machine.guest();
          long letters = address(guest, "letters");
          guest.listenAt(letters, () -> offsets.add(guest.registers().pc() - letters));
          machine.scheduleWith(
              new SchedulingPolicy() {
                private int slices;

                @Override
                public int choose(
                    List<Integer> runnable, int previous, MachineEvent.SwitchReason reason) {
                  return runnable.get((runnable.indexOf(previous) + 1) % runnable.size());
                }

                @Override
                public long slice(int thread) {
                  // A store-exclusive needs a longer one now and then.
                  return ++slices % 101 == 0 ? 9 : 1;
                }
              });
        };

    assertThat(run(isa, 0, prepare, "subject", "race").output).hasSize(16);
    assertThat(offsets).containsExactly(0L, 0L);
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void anInterceptDiesWithItsMapping(Isa isa) {
    Set<String> seen = new HashSet<>();
    Consumer<Machine> prepare =
        machine ->
            machine
                .guest()
                .onLoad(
                    object -> {
                      if (object.name().equals("libplugin.so") && seen.add(object.name())) {
                        machine
                            .guest()
                            .intercept(
                                object.symbol("answer").orElseThrow().pointer(),
                                () -> returnValue(machine.guest(), 9));
                      }
                    });
    assertThat(run(isa, 0, prepare, "subject", "plugin").output).isEqualTo("92");
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void aBadJumpCanBeTurnedAside(Isa isa) {
    List<Long> targets = new ArrayList<>();
    long wild = isa == Isa.ARM ? 0x5555_1000L : 0x20_0555_0000_1000L;
    Consumer<Machine> prepare =
        machine -> {
          Guest guest = machine.guest();
          guest.intercept(
              guest.code().symbol("answer").orElseThrow().pointer(),
              () -> guest.registers().jump(wild));
          guest.onBadJump(
              target -> {
                returnValue(guest, 9);
                return targets.add(target);
              });
        };
    assertThat(run(isa, 0, prepare, "subject", "answer").outcome.status()).isEqualTo(9);
    assertThat(targets).containsExactly(wild, wild);
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void namesTheCrashingFunctionWhileOthersAreObserved(Isa isa) {
    Consumer<Machine> prepare =
        machine -> machine.guest().observe(address(machine.guest(), "main"), () -> {});
    assertThat(run(isa, 0, prepare, "subject", "crash").outcome)
        .extracting("function")
        .isEqualTo("crash");
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void aListenerToAStoreMayMapMemory(Isa isa) {
    Deque<Long> addresses = new ArrayDeque<>();
    Consumer<Machine> prepare =
        machine -> {
          Guest guest = machine.guest();
          addresses.add(
              guest.mapHandled(
                  new Memory() {
                    @Override
                    public long read(long address, int size) {
                      return guest.memory().read(address, size);
                    }

                    @Override
                    public void write(long address, int size, long value) {
                      addresses.add(guest.mapData(1));
                    }
                  }));
          guest.intercept(
              guest.code().symbol("address").orElseThrow().pointer(),
              () -> returnValue(guest, addresses.remove()));
        };
    assertThat(run(isa, 0, prepare, "subject", "stores").outcome).isEqualTo(new Outcome.Exited(7));
  }

  @ParameterizedTest
  @EnumSource(names = "CORTEX_M", mode = Mode.EXCLUDE)
  void scatteredPagesKeepTheirDataAndTheirHoles(Isa isa) {
    Result result = run(isa, "subject", "scatter");
    assertThat(result.output).isEqualTo("kept");
    assertThat(result.outcome).extracting("signal", "function").containsExactly(11, "scribble");
  }

  @Test
  void signsByKeyAndModifier() {
    List<Long> signed = new ArrayList<>();
    Consumer<Machine> sign =
        machine -> {
          for (long modifier = 0; modifier < 32; modifier += 16) {
            signed.add(machine.guest().sign(0x1234, modifier, SigningKey.A));
            signed.add(machine.guest().sign(0x1234, modifier, SigningKey.B));
          }
        };
    assertThat(run(Isa.ARM64, 0, sign, "subject", "answer").outcome.status()).isEqualTo(3);
    assertThat(signed)
        .doesNotHaveDuplicates()
        .allMatch(each -> Isa.ARM64.stripSignature(each) == 0x1234);
  }

  private static long address(Guest guest, String function) {
    return guest.code().symbol(function).orElseThrow().address();
  }

  private static void returnValue(Guest guest, long value) {
    var registers = guest.registers();
    registers.set(guest.isa().calls().result(), value);
    if (guest.isa().calls().linkRegister().isPresent()) {
      registers.jump(registers.get(guest.isa().calls().linkRegister().getAsInt()));
    } else {
      int sp = guest.isa().registers().stackPointer();
      registers.jump(guest.memory().read(registers.get(sp), Long.BYTES));
      registers.set(sp, registers.get(sp) + Long.BYTES);
    }
  }
}
