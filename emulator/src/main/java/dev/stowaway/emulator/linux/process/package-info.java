/** The state that all system calls share: the threads, their scheduler and the clock. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux.process;

import org.apiguardian.api.API;
