package dev.stowaway.emulator;

import dev.stowaway.abi.Limits;
import dev.stowaway.support.access.HostAccess;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/**
 * Everything from outside that a run depends on.
 *
 * @param arguments the guest's argv, with argv[0]
 * @param seed decides the thread schedule and all random bytes
 */
public record MachineConfig(
    List<String> arguments,
    InputStream stdin,
    OutputStream stdout,
    OutputStream stderr,
    long seed,
    HostAccess access,
    Limits limits) {}
