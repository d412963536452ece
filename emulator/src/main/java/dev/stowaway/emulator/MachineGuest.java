package dev.stowaway.emulator;

import dev.stowaway.abi.AddressTable;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Memory;
import dev.stowaway.abi.guest.MemoryFault;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.loader.LoadedObjects;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/** The machine as a runtime written in Java sees it. */
final class MachineGuest implements Guest {
  private final Cpu cpu;
  private final AddressSpace space;
  private final LoadedObjects objects;
  private final Supervisor kernel;
  private final AddressTable<Runnable> intercepts = new AddressTable<>();
  private final AddressTable<Runnable> observers = new AddressTable<>();
  private final List<LongPredicate> badJumpHandlers = new ArrayList<>();

  MachineGuest(Cpu cpu, AddressSpace space, LoadedObjects objects, Supervisor kernel) {
    this.cpu = cpu;
    this.space = space;
    this.objects = objects;
    this.kernel = kernel;
    space.onUnmap(intercepts::removeIn);
    space.onUnmap(observers::removeIn);
  }

  /** Runs the handler that a stop is meant for, and returns whether there was one. */
  boolean handle(Stop stop) {
    if (stop == Stop.TRAP) {
      Runnable handler = intercepts.get(cpu.registers().pc());
      if (handler != null) {
        handler.run();
        return true;
      }
    } else if (stop == Stop.BAD_JUMP) {
      long target = cpu.registers().pc();
      return badJumpHandlers.stream().anyMatch(handler -> handler.test(target));
    }
    return false;
  }

  void runObservers() {
    Runnable observer = observers.get(cpu.registers().pc());
    if (observer != null) {
      observer.run();
    }
    cpu.passWatch();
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
    kernel.onThreadStart(handler);
  }

  @Override
  public long mapData(long size) {
    return space.mapForRuntime(size, Pages.DATA);
  }

  @Override
  public long mapCode(long size) {
    return space.mapForRuntime(size, Pages.CODE);
  }

  @Override
  public void intercept(long pointer, Runnable handler) {
    long address = cpu.isa().instructionAddress(pointer);
    byte[] trap = cpu.trapInstruction(pointer);
    long stored = kernel.loadAddress(address);
    space.memory().require(stored, trap.length, Pages.READ);
    space.memory().load(stored, ByteBuffer.wrap(trap));
    intercepts.put(address, handler);
  }

  @Override
  public void observe(long address, Runnable handler) {
    Runnable earlier = observers.get(address);
    observers.put(address, earlier == null ? handler : inTurn(earlier, handler));
    cpu.watch(address);
  }

  private static Runnable inTurn(Runnable first, Runnable second) {
    return () -> {
      first.run();
      second.run();
    };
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
    return kernel.threadId();
  }

  @Override
  public long threadStorage() {
    return kernel.threadStorage();
  }

  @Override
  public long mappingEnd(long address) {
    return space.mappingAt(address).orElseThrow(() -> new MemoryFault(address)).end();
  }
}
