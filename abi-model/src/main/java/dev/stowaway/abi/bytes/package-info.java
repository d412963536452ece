/** Bounded reading of binary data. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.bytes;

import org.apiguardian.api.API;
