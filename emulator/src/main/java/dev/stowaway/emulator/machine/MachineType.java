package dev.stowaway.emulator.machine;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.arm.CortexACpu;
import dev.stowaway.emulator.arm.CortexMCpu;
import dev.stowaway.emulator.arm64.Arm64Cpu;
import dev.stowaway.emulator.cortexm.Board;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.linux.Kernel;
import dev.stowaway.emulator.linux.abi.LinuxAbi;
import dev.stowaway.emulator.linux.arch.Arm64Linux;
import dev.stowaway.emulator.linux.arch.ArmLinux;
import dev.stowaway.emulator.linux.arch.X64Linux;
import dev.stowaway.emulator.memory.AddressLayout;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.unicorn.ArmEngine;
import dev.stowaway.emulator.unicorn.BindingEngine;
import dev.stowaway.emulator.unicorn.CortexMEngine;
import dev.stowaway.emulator.unicorn.Engine;
import dev.stowaway.emulator.unicorn.SystemEngine;
import dev.stowaway.emulator.x64.X64Cpu;
import dev.stowaway.emulator.x64.X64Features;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** A CPU and the platform that runs on it. Each {@link Isa} has one such pair. */
record MachineType(
    Supplier<Engine> engine,
    BiFunction<Engine, AddressSpace, Cpu> cpu,
    AddressLayout layout,
    Function<Platform.Parts, Platform> platform,
    Optional<LinuxAbi> linux) {

  static MachineType of(Isa isa) {
    return switch (isa) {
      case ARM64 -> linux(BindingEngine::arm64, Arm64Cpu::new, Arm64Linux.ABI);
      case X86_64 ->
          linux(
              X64Features::openEngine,
              (engine, space) -> new X64Cpu((SystemEngine) engine, space),
              X64Linux.ABI);
      case ARM -> linux(ArmEngine::cortexA, CortexACpu::new, ArmLinux.ABI);
      case CORTEX_M ->
          new MachineType(
              CortexMEngine::new, CortexMCpu::new, Board.LAYOUT, Board::new, Optional.empty());
    };
  }

  private static MachineType linux(
      Supplier<Engine> engine, BiFunction<Engine, AddressSpace, Cpu> cpu, LinuxAbi abi) {
    return new MachineType(
        engine, cpu, abi.layout(), parts -> new Kernel(abi, parts), Optional.of(abi));
  }
}
