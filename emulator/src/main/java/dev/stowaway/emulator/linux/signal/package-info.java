/** The delivery of signals, and their system calls. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux.signal;

import org.apiguardian.api.API;
