/** All that a guest can reach on the host: the standard streams and shared libraries. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.host;

import org.apiguardian.api.API;
