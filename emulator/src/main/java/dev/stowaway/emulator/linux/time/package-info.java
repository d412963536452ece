/** The system calls for clocks, sleeping and timers. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux.time;

import org.apiguardian.api.API;
