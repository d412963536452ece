/** Guest memory, as the parsers and the runtime reach it. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.memory;

import org.apiguardian.api.API;
