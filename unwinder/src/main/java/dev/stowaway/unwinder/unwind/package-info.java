/** The language-independent level of the ABI: the {@code _Unwind_*} functions. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.unwind;

import org.apiguardian.api.API;
