/** The parts of Linux that differ by ISA, like the kernel's own {@code arch} folder. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux.arch;

import org.apiguardian.api.API;
