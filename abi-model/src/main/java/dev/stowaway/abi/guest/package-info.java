/** The interfaces to a running program. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.guest;

import org.apiguardian.api.API;
