/** The system calls that start, end and synchronise threads. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux.thread;

import org.apiguardian.api.API;
