/** A function's call sites, actions and types. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.lsda;

import org.apiguardian.api.API;
