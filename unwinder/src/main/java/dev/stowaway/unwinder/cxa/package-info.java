/** The C++ level of the ABI: the {@code __cxa_*} functions and their relatives in {@code std}. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.cxa;

import org.apiguardian.api.API;
