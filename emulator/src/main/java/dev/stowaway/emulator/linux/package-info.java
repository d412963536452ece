/** System calls, threads and signals. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux;

import org.apiguardian.api.API;
