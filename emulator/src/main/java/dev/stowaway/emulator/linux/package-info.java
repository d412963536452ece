/** The Linux platform. {@link Kernel} passes each system call to the class for its topic. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux;

import org.apiguardian.api.API;
