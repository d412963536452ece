/** The 32-bit ARM CPUs. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.arm;

import org.apiguardian.api.API;
