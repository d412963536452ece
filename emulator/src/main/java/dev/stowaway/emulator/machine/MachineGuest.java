package dev.stowaway.emulator.machine;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.AddressTable;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.Memory;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.emulator.platform.LoadedObjects;
import dev.stowaway.emulator.platform.Platform;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** The view of the machine that an exception runtime written in Java gets. */
final class MachineGuest implements Guest {
  private final Cpu cpu;
  private final AddressSpace space;
  private final LoadedObjects objects;
  private final Platform platform;
  private final AddressTable<Runnable> intercepts = new AddressTable<>();
  private final AddressTable<List<Runnable>> observers = new AddressTable<>();
  private final AddressTable<List<Runnable>> listeners = new AddressTable<>();
  private final List<LongPredicate> badJumpHandlers = new ArrayList<>();

  MachineGuest(Cpu cpu, AddressSpace space, LoadedObjects objects, Platform platform) {
    this.cpu = cpu;
    this.space = space;
    this.objects = objects;
    this.platform = platform;
    space.onUnmap(intercepts::removeIn);
    space.onUnmap(observers::removeIn);
    space.onUnmap(listeners::removeIn);
  }

  /** Runs the handler that a stop is meant for, and returns whether there was one. */
  boolean handle(Stop stop) {
    if (stop == Stop.TRAP) {
      Runnable handler = intercepts.get(cpu.registers().pc());
      if (handler != null) {
        runListeners(cpu.registers().pc());
        handler.run();
        return true;
      }
    } else if (stop == Stop.BAD_JUMP) {
      long target = cpu.registers().pc();
      return badJumpHandlers.stream().anyMatch(handler -> handler.test(target));
    }
    return false;
  }

  boolean isIntercepted(long address) {
    return intercepts.get(address) != null;
  }

  void runObservers() {
    observersAt(cpu.registers().pc()).forEach(Runnable::run);
    cpu.stepOverWatch();
  }

  private List<Runnable> observersAt(long address) {
    return Objects.requireNonNullElse(observers.get(address), List.of());
  }

  @Override
  public Isa isa() {
    return cpu.isa();
  }

  @Override
  public Memory memory() {
    return space.memory();
  }

  @Override
  public Registers registers() {
    return cpu.registers();
  }

  @Override
  public CodeMap code() {
    return objects.code();
  }

  @Override
  public void onLoad(Consumer<LoadedObject> listener) {
    objects.onLoad(listener);
  }

  @Override
  public void onThreadStart(Runnable handler) {
    platform.scheduler().ifPresent(scheduler -> scheduler.onThreadStart(handler));
  }

  @Override
  public long mapData(long size) {
    return space.mapForRuntime(size, Pages.DATA);
  }

  @Override
  public long mapHandled(Memory handler) {
    long page = mapData(Pages.SIZE);
    cpu.listenOn(
        new AddressRange(page, page + Pages.SIZE),
        true,
        (address, size, stored) ->
            stored.ifPresentOrElse(
                value -> handler.write(address, size, value),
                () -> space.memory().write(address, size, handler.read(address, size))));
    return page;
  }

  @Override
  public Runnable listenAt(long address, Runnable listener) {
    List<Runnable> present = listenersAt(address);
    // An intercepted instruction stops the CPU anyway.
    if (present.isEmpty() && intercepts.get(address) == null) {
      cpu.jumpListeners().add(address, () -> runListeners(address));
    }
    listeners.put(address, Stream.concat(present.stream(), Stream.of(listener)).toList());
    return () -> {
      List<Runnable> others =
          listenersAt(address).stream().filter(each -> !each.equals(listener)).toList();
      listeners.put(address, others);
      if (others.isEmpty()) {
        cpu.jumpListeners().remove(address);
      }
    };
  }

  private void runListeners(long address) {
    listenersAt(address).forEach(Runnable::run);
  }

  private List<Runnable> listenersAt(long address) {
    return Objects.requireNonNullElse(listeners.get(address), List.of());
  }

  @Override
  public boolean isExecutable(long address) {
    return space
        .mappingAt(address)
        .filter(each -> (each.protection() & Pages.EXECUTE) != 0)
        .isPresent();
  }

  @Override
  public long mapCode(long size) {
    return space.mapForRuntime(size, Pages.CODE);
  }

  @Override
  public void intercept(long pointer, Runnable handler) {
    long address = cpu.isa().instructionAddress(pointer);
    byte[] trap = cpu.trapInstruction(pointer);
    long stored = platform.loadAddress(address);
    space.memory().require(stored, trap.length, Pages.READ);
    space.memory().load(stored, ByteBuffer.wrap(trap));
    intercepts.put(address, handler);
  }

  @Override
  public void observe(long address, Runnable handler) {
    List<Runnable> all = new ArrayList<>(observersAt(address));
    all.add(handler);
    observers.put(address, all);
    cpu.watch(address);
  }

  @Override
  public void onBadJump(LongPredicate handler) {
    badJumpHandlers.add(handler);
  }

  @Override
  public long sign(long pointer, long modifier, SigningKey key) {
    return cpu.sign(pointer, modifier, key);
  }

  @Override
  public int threadId() {
    return platform.threadId();
  }

  @Override
  public ExecutionContext context() {
    return new ExecutionContext(platform.threadId(), platform.taskId());
  }

  @Override
  public long threadStorage() {
    return platform.threadStorage();
  }

  @Override
  public long mappingEnd(long address) {
    return space.mappingAt(address).orElseThrow(() -> new MemoryFault(address)).end();
  }
}
