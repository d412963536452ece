package dev.stowaway.emulator;

import dev.stowaway.abi.Limits;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Everything from outside that a run depends on.
 *
 * @param arguments the guest's argv, with argv[0]
 * @param seed decides the thread schedule and all random bytes
 * @param sysroot where the system's libraries are; empty to search the usual places
 * @param libraryPath further folders of shared libraries
 */
public record MachineConfig(
    List<String> arguments,
    InputStream stdin,
    OutputStream stdout,
    OutputStream stderr,
    long seed,
    Optional<Path> sysroot,
    List<Path> libraryPath,
    Limits limits) {}
