/** A CPU, whatever its instruction set. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.cpu;

import org.apiguardian.api.API;
