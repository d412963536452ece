/** The work of {@code execve}: mapping a program and building its first stack. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux.exec;

import org.apiguardian.api.API;
