/** The loop that runs a guest, which joins a CPU to a platform. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.machine;

import org.apiguardian.api.API;
